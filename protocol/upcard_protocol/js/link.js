// A WebSocket that comes back by itself. It knows nothing of what its frames mean.

import { mayReconnect, TRY_LATER } from "./codes.js";

const OPEN_MS = 10_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
const WATCH_MS = 1_000;
const ABNORMAL_CLOSE = 1006;
const WAKING_EVENTS = ["online", "pageshow", "visibilitychange"];

/**
 * The pause after so many earlier failures. Jitter spreads out a crowd that was cut at once.
 * @param {number} failures
 */
export function backoff(failures) {
  const ceiling = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return (ceiling * (1 + Math.random())) / 2;
}

/**
 * @typedef {object} Owner
 * @property {() => void} opened
 * @property {(frame: string) => void} received
 * @property {(code: number, reason: string) => void} lost
 */

/** Connects at once, and again after each loss, until `stop` or a final close code. */
export class Link {
  /** The owner resets this when a connection has proved itself. */
  failures = 0;

  #dial;
  #owner;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  #watchdog;
  #heard = 0;
  #patience = OPEN_MS;

  /**
   * @param {() => WebSocket} dial
   * @param {Owner} owner
   */
  constructor(dial, owner) {
    this.#dial = dial;
    this.#owner = owner;
    this.#connect();
    this.#watchdog = setInterval(() => this.#watch(), WATCH_MS);
    for (const event of WAKING_EVENTS) globalThis.addEventListener?.(event, this.#wake);
  }

  /** @param {string} frame */
  send(frame) {
    this.#socket?.send(frame);
  }

  /** @param {number} ms */
  expectHeartbeats(ms) {
    this.#patience = ms + Math.max(ms / 4, 2_000);
  }

  drop() {
    if (this.#socket) this.#lose(ABNORMAL_CLOSE, "");
  }

  /** No callback follows this. */
  stop() {
    clearTimeout(this.#pause);
    clearInterval(this.#watchdog);
    for (const event of WAKING_EVENTS) globalThis.removeEventListener?.(event, this.#wake);
    this.#abandon();
  }

  #connect() {
    clearTimeout(this.#pause);
    const socket = (this.#socket = this.#dial());
    this.#heard = Date.now();
    this.#patience = OPEN_MS;
    socket.onopen = () => {
      this.#heard = Date.now();
      this.#owner.opened();
    };
    socket.onmessage = ({ data }) => {
      this.#heard = Date.now();
      this.#owner.received(data);
    };
    socket.onclose = ({ code, reason }) => this.#lose(code, reason);
    socket.onerror = () => {}; // `close` follows. Without a listener, Node's `ws` throws.
  }

  /** A dead socket can take minutes to close, so nothing waits for that. */
  #abandon() {
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #lose(code, reason) {
    this.#abandon();
    if (code === TRY_LATER) this.failures = Math.max(this.failures, 4);
    if (mayReconnect(code)) {
      this.#pause = setTimeout(() => this.#connect(), backoff(this.failures++));
    }
    this.#owner.lost(code, reason);
  }

  /** By the time of day, which goes on while a device sleeps, but can also be set back. */
  #watch() {
    if (Math.abs(Date.now() - this.#heard) > this.#patience) this.drop();
  }

  /** A hidden tab's timers may have been held for a minute, so don't wait for them. */
  #wake = () => {
    if (this.#socket) this.#watch();
    else this.#connect();
  };
}
