// A request that waits for its reply.

import { Refusal } from "./codes.js";

/** @import { Request, State, TableInfo } from "./types.js" */

const MAX_FRAME_BYTES = 4096;

export class Call {
  /** @type {string | null} Fixed at the first send, so that each resend is identical. */
  frame = null;
  /** @type {import("./shuffle.js").Witness | null} */
  witness = null;
  pauses = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  timer;
  /** @type {(outcome: unknown) => void} */
  #deliver = () => {};

  /**
   * @param {Request} request
   * @param {string | null} table Where the client was when the call was made.
   */
  constructor(request, table = null) {
    this.request = request;
    this.table = table;
  }

  get isCommand() {
    return "seq" in this.request;
  }

  /** @returns {Promise<any>} */
  result() {
    return new Promise((resolve, reject) => {
      this.#deliver = (outcome) => (outcome instanceof Refusal ? reject : resolve)(outcome);
    });
  }

  /** Encode it, or say why not: an oversized frame would close each connection it was sent on. */
  seal() {
    const frame = JSON.stringify(this.request);
    if (new TextEncoder().encode(frame).length > MAX_FRAME_BYTES) {
      return new Refusal("bad_message", `A message is at most ${MAX_FRAME_BYTES} bytes.`);
    }
    this.frame = frame;
    return null;
  }

  /**
   * @param {State} state
   * @param {TableInfo | null} known The `info` of the table that the client is at.
   */
  isAnsweredBy(state, known) {
    const { request } = this;
    if (this.frame === null || request.type === "leave") return false;
    if ("seq" in request) return state.table === this.table && state.you.seq >= request.seq;
    if (!state.info) return false;
    if (request.type === "join") return state.table === request.table;
    if (request.type !== "open" && request.type !== "quick_seat") return false;
    // The table being left also sends `info`, if its terms change.
    return state.table !== this.table || JSON.stringify(state.info) === JSON.stringify(known);
  }

  /**
   * Whether to send it again after this error. A limit on logins can last an hour.
   * @param {string} code
   */
  outlasts(code) {
    if (code === "rate_limited") return !["log_in", "register"].includes(this.request.type);
    return code === "unavailable";
  }

  cancelResend() {
    clearTimeout(this.timer);
  }

  /** @param {unknown} outcome */
  finish(outcome) {
    this.cancelResend();
    this.#deliver(outcome);
  }
}
