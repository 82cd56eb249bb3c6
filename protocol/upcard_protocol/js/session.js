// Exactly once, from the client's side.
//
// Commands, and the requests that enter a table, wait in one line. One request at a time is
// *awaited*: on each new connection first `hello`, then a `join` that resumes the table, then the
// head of the line. That stays at the head, byte for byte, until a reply settles it. Queries go
// beside the line, and are matched by `id`.

import { randomHex } from "./bytes.js";
import { Call } from "./calls.js";
import {
  BAD_TOKEN,
  badToken,
  closed,
  mayReconnect,
  notAtTable,
  Refusal,
  SEAT_TAKEN,
} from "./codes.js";
import { backoff, Link } from "./link.js";
import { signal } from "./signals.js";

/** @import * as wire from "./types.js" */
/** @import { Signal } from "./signals.js" */
/** @import { Witness } from "./shuffle.js" */

/** @typedef {"connecting" | "online" | "reconnecting" | "seat_taken" | "bad_token" | "closed"} Status */

/**
 * To carry on an earlier session, as a reloaded tab does, pass its `token`, `clientId` and `table`.
 * @typedef {object} Options
 * @property {string | null} [token]
 * @property {string | null} [name]
 * @property {string | null} [clientId]
 * @property {string | null} [table]
 * @property {new (url: string, protocol: string) => any} [WebSocket] For Node before 22.
 */

export class Session {
  /** @type {Status} */ status = "closed";
  /** @type {wire.Welcome | null} */ welcome = null;
  /** @type {wire.State | null} */ state = null;
  /** @type {wire.TableInfo | null} */ info = null;
  /** @type {Witness | null} Of the latest accepted bet. */ witness = null;

  /** @type {Signal<wire.State>} */ onState = signal();
  /** @type {Signal<wire.ChatLine>} */ onChat = signal();
  /** @type {Signal<wire.Left>} Only where no `leave` asked for it. */ onLeft = signal();
  /** @type {Signal<Status>} */ onStatus = signal();
  /** @type {Signal<wire.Error>} Only those that no call rejects with. */ onError = signal();
  /** @type {Signal<{ sent: boolean, data: string }>} */ onFrame = signal();

  /** @type {Signal<void>} */ #changed = signal();
  /** @type {Link | null} */ #link = null;
  /** @type {string | null} */ #takenTable = null;
  /** @type {Call | null} */ #awaited = null;
  /** @type {Call[]} */ #line = [];
  /** @type {Map<number, Call>} */ #queries = new Map();
  #ending = closed();
  #greeted = false;
  #joined = false;
  #lastId = 0;
  #name;
  #attempt = Date.now(); // So it rises past an inherited id's count too.
  #dial;

  /**
   * @param {string} url
   * @param {Options} options
   */
  constructor(url, { token, name, clientId, table, WebSocket = globalThis.WebSocket } = {}) {
    this.url = url;
    this.token = token || null;
    this.clientId = clientId || randomHex(12);
    this.table = table || null;
    this.#name = name || null;
    this.#dial = () => new WebSocket(url, "upcard.v1.json");
  }

  /** Say hello and resume any table. It keeps trying until `close`. */
  async connect() {
    this.#start();
    return this.#waitFor(() => this.status === "online" && this.welcome);
  }

  /** Disconnect. The balance and any hand stay at the table. */
  close() {
    this.#end("closed", closed());
  }

  /** Cut the connection as a network fault would. The client then reconnects. */
  drop() {
    this.#link?.drop();
  }

  /**
   * Take the seat back, after the status `seat_taken`.
   * @returns {Promise<wire.State>}
   */
  async reclaim() {
    if (this.#takenTable === null) throw notAtTable();
    this.#start();
    return this.enqueue({ type: "join", table: this.#takenTable });
  }

  /**
   * The current state or the next one that meets a condition, at the current table.
   * @param {(state: wire.State) => unknown} condition
   */
  until(condition) {
    const { table } = this;
    return this.#waitFor(() => {
      if (table === null || this.table !== table) throw notAtTable();
      return this.state && condition(this.state) ? this.state : null;
    });
  }

  /**
   * Sent at most once. The line comes back to `onChat`, or its refusal to `onError`.
   * @param {string} text
   */
  chat(text) {
    const call = new Call({ type: "chat", text });
    if (this.status !== "online") throw new Refusal("offline", "Chat needs a connection.");
    const refusal = call.seal();
    if (refusal) throw refusal;
    this.#send(call);
  }

  /**
   * Become that player, on a new connection and at no table.
   * @param {string} login
   * @param {string} password
   */
  async logIn(login, password) {
    const { token } = await this.ask({ type: "log_in", login, password });
    this.#forgetTable();
    this.token = token;
    this.#end("connecting", closed());
    return this.connect();
  }

  // What the client asks.

  /**
   * @protected
   * @param {wire.Request} request
   * @param {Witness | null} witness
   */
  async enqueue(request, witness = null) {
    this.requireLink();
    const call = Object.assign(new Call(request, this.table), { witness });
    const result = call.result();
    this.#line.push(call);
    this.#advance();
    return result;
  }

  /**
   * @protected
   * @param {wire.Request} query
   */
  async ask(query) {
    this.requireLink();
    const id = ++this.#lastId;
    const call = new Call(Object.assign(query, { id }));
    const refusal = call.seal();
    if (refusal) throw refusal;
    this.#queries.set(id, call);
    if (this.status === "online") this.#send(call);
    return call.result();
  }

  /** @protected */
  requireLink() {
    if (!this.#link) throw this.#ending;
  }

  #start() {
    if (this.#link) return;
    this.#link = new Link(this.#dial, {
      opened: () => this.#opened(),
      received: (frame) => this.#received(frame),
      lost: (code, reason) => this.#lost(code, reason),
    });
    this.#setStatus("connecting");
  }

  /**
   * The first true value of `look`, which is tried after each change.
   * @template T
   * @param {() => T | false | null} look
   * @returns {Promise<T>}
   */
  #waitFor(look) {
    return new Promise((resolve, reject) => {
      const check = () => {
        try {
          this.requireLink();
          const value = look();
          if (!value) return;
          resolve(value);
        } catch (error) {
          reject(error);
        }
        remove();
      };
      const remove = this.#changed(check);
      check();
    });
  }

  /** Send what comes next, unless a reply is awaited. */
  #advance() {
    if (!this.#link || !this.#greeted || this.#awaited) return;
    while (this.table === null || this.#joined || this.#line[0]?.isCommand === false) {
      const [head] = this.#line;
      const refusal = head && this.#prepare(head);
      if (refusal) {
        this.#settle(head, refusal);
        continue;
      }
      if (head) this.#await(head);
      else this.#link.failures = 0;
      return this.#goOnline();
    }
    this.#await(new Call({ type: "join", table: this.table, resume: true }));
  }

  #goOnline() {
    if (this.status === "online") return;
    for (const query of this.#queries.values()) this.#send(query);
    this.#setStatus("online");
  }

  /**
   * Number and encode the head of the line, or say why not.
   * @param {Call} call
   */
  #prepare(call) {
    if (call.frame !== null) return null;
    if (!("seq" in call.request)) call.table = this.table;
    else if (this.state && call.table === this.table) call.request.seq = this.state.you.seq + 1;
    else return notAtTable();
    return call.seal();
  }

  /** @param {Call} call */
  #await(call) {
    const refusal = call.frame === null && call.seal();
    if (refusal) return this.#end("closed", refusal);
    this.#awaited = call;
    this.#send(call);
  }

  /** @param {Call} call */
  #send({ frame }) {
    if (frame === null) return;
    this.#link?.send(frame);
    this.onFrame.emit({ sent: true, data: frame });
  }

  /**
   * @param {Call} call
   * @param {unknown} outcome
   */
  #settle(call, outcome) {
    if (call === this.#awaited) this.#awaited = null;
    this.#line = this.#line.filter((other) => other !== call);
    call.finish(outcome);
  }

  // What the server says.

  /** @param {string} frame */
  #received(frame) {
    this.onFrame.emit({ sent: false, data: frame });
    /** @type {wire.Reply} */
    const reply = JSON.parse(frame);
    if (reply.type === "state") this.#takeState(reply);
    else if (reply.type === "welcome") this.#takeWelcome(reply);
    else if (reply.type === "left") this.#takeLeft(reply, notAtTable());
    else if (reply.type === "error") this.#takeError(reply);
    else if (reply.type === "chat") this.onChat.emit(reply);
    else if (reply.type === "logged_out") this.#end("bad_token", badToken());
    else if ("id" in reply && typeof reply.id === "number") this.#takeAnswer(reply.id, reply);
    this.#advance();
    this.#changed.emit();
  }

  /** @param {wire.Welcome} welcome */
  #takeWelcome(welcome) {
    if (!this.#awaited || this.#greeted) return;
    this.welcome = welcome;
    this.token = welcome.token;
    this.#greeted = true;
    this.#name = null; // Sent again, it would undo a `rename`.
    this.#link?.expectHeartbeats(welcome.house.heartbeat_ms);
    this.#settle(this.#awaited, welcome);
  }

  /** @param {wire.State} state */
  #takeState(state) {
    const entry = this.#awaited;
    if (entry && !entry.isCommand && entry.isAnsweredBy(state, this.info)) {
      this.table = state.table;
      this.#joined = true;
      this.#settle(entry, state);
    }
    if (state.table !== this.table) return;
    const [head] = this.#line;
    if (head?.isCommand && head.isAnsweredBy(state, this.info)) {
      this.witness = head.witness ?? this.witness;
      this.#settle(head, state);
    }
    this.state = state;
    this.info = state.info ?? this.info;
    this.onState.emit(state);
  }

  /**
   * @param {wire.Left} left
   * @param {Refusal} refusal
   */
  #takeLeft(left, refusal) {
    if (left.table !== this.table) return;
    this.#forgetTable();
    if (this.#awaited && !this.#line.includes(this.#awaited)) this.#settle(this.#awaited, left);
    let asked = false;
    for (const call of this.#line.filter((call) => call.isCommand)) {
      const leaving = call.request.type === "leave" && call.table === left.table;
      asked ||= leaving;
      this.#settle(call, leaving ? left : refusal);
    }
    if (!asked) this.onLeft.emit(left);
  }

  /**
   * @param {number} id
   * @param {unknown} outcome
   */
  #takeAnswer(id, outcome) {
    this.#queries.get(id)?.finish(outcome);
    this.#queries.delete(id);
  }

  /** @param {wire.Error} error */
  #takeError(error) {
    const call = this.#refusedCall(error);
    const refusal = new Refusal(error.code, error.message);
    if (!call) {
      this.onError.emit(error);
    } else if (call.outlasts(error.code)) {
      call.timer = setTimeout(() => this.#send(call), backoff(call.pauses++));
      this.onError.emit(error);
    } else if (typeof error.id === "number") {
      this.#takeAnswer(error.id, refusal);
    } else if (call.request.type === "hello") {
      this.#end(error.code === "bad_token" ? "bad_token" : "closed", refusal);
    } else if (!this.#line.includes(call) && this.table && this.welcome) {
      const { account } = this.welcome;
      this.#takeLeft({ type: "left", table: this.table, seq: null, account }, refusal);
      this.onError.emit(error);
    } else {
      // After a refused entry, resume the old table: the server may have let go of it.
      this.#joined &&= call.isCommand;
      this.#settle(call, refusal);
    }
  }

  /** @param {wire.Error} error */
  #refusedCall({ id, seq, request: type }) {
    if (typeof id === "number") return this.#queries.get(id);
    const request = this.#awaited?.request;
    if (!request || (type && type !== request.type)) return null;
    const named = seq === null ? type : "seq" in request && request.seq === seq;
    return named ? this.#awaited : null;
  }

  // What the link does.

  #opened() {
    this.#attempt++;
    const { token, clientId: client } = this;
    this.#await(
      new Call({ type: "hello", token, name: this.#name, client, attempt: this.#attempt }),
    );
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #lost(code, reason) {
    if (code === SEAT_TAKEN) {
      this.#takenTable = this.table;
      this.#forgetTable();
      this.#end("seat_taken", new Refusal("seat_taken", "Another connection has taken the seat."));
    } else if (code === BAD_TOKEN) {
      this.#end("bad_token", badToken());
    } else if (!mayReconnect(code)) {
      this.#end("closed", new Refusal("closed", `The server closed with ${code}: ${reason}`));
    } else {
      this.#forgetConnection();
      if (this.status === "online") this.#setStatus("reconnecting");
    }
  }

  /**
   * Stop reconnecting, and fail every call that is waiting.
   * @param {Status} status
   * @param {Refusal} refusal
   */
  #end(status, refusal) {
    this.#link?.stop();
    this.#link = null;
    this.#ending = refusal;
    this.#forgetConnection();
    const revoked = status === "bad_token";
    if (revoked) {
      this.token = null;
      this.#forgetTable();
    }
    for (const call of [...this.#line, ...this.#queries.values()]) {
      call.finish(revoked && call.request.type === "log_out" ? { type: "logged_out" } : refusal);
    }
    this.#line = [];
    this.#queries.clear();
    this.#setStatus(status);
  }

  #forgetConnection() {
    for (const call of [this.#awaited, ...this.#queries.values()]) call?.cancelResend();
    this.#awaited = null;
    this.#greeted = this.#joined = false;
  }

  #forgetTable() {
    this.table = this.state = this.info = null;
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#changed.emit();
    this.onStatus.emit(status);
  }
}
