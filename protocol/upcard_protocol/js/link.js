// A WebSocket that comes back by itself. It knows nothing of what its frames mean.

import { mayReconnect, TRY_LATER } from "./codes.js";
import { Probe } from "./probe.js";
import { Watchdog } from "./watchdog.js";

const OPEN_MS = 10_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
const ABNORMAL_CLOSE = 1006;
const PING = JSON.stringify({ type: "ping" });

/**
 * The pause after so many earlier failures. Jitter spreads out a crowd that was cut at once.
 * @param {number} failures
 */
export function backoff(failures) {
  const ceiling = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return (ceiling * (1 + Math.random())) / 2;
}

/**
 * The events after which a socket may be dead, or a server may be within reach again.
 * @returns {[Partial<EventTarget> | undefined, string][]}
 */
function wakingEvents() {
  const { document, navigator } = /** @type {any} */ (globalThis);
  return [
    [globalThis, "online"],
    [globalThis, "offline"],
    [globalThis, "pageshow"],
    [document, "visibilitychange"],
    [document, "resume"],
    [navigator?.connection, "change"],
  ];
}

/** @typedef {new (url: string, protocol: string) => any} SocketClass */

/**
 * @typedef {object} Owner
 * @property {() => void} opened
 * @property {(frame: string) => void} received
 * @property {() => number | null} patience See `Watched`.
 * @property {(stalled: boolean) => void} stalled
 * @property {(code: number, reason: string) => void} lost
 */

/** Connects at once, and again after each loss, until `stop` or a final close code. */
export class Link {
  /** The owner resets this when a connection has proved itself. */
  failures = 0;

  #dial;
  #owner;
  #probe;
  /** @type {WebSocket | null} */
  #socket = null;
  #isOpen = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} Ends a pause, or a handshake that hangs. */
  #timer;
  #attempt = 0; // A probe's answer counts only if no later attempt has begun.

  /**
   * @param {string} url
   * @param {SocketClass} Socket
   * @param {Owner} owner
   */
  constructor(url, Socket, owner) {
    this.#dial = () => new Socket(url, "upcard.v1.json");
    this.#owner = owner;
    this.#probe = new Probe(url);
    this.watchdog = new Watchdog({
      patience: owner.patience,
      ping: () => this.send(PING),
      stalled: owner.stalled,
      dead: () => this.drop(),
    });
    this.#connect();
    for (const [target, event] of wakingEvents()) target?.addEventListener?.(event, this.#wake);
  }

  /** @param {string} frame */
  send(frame) {
    if (!this.#isOpen) return;
    this.#socket?.send(frame);
    this.watchdog.asked();
  }

  drop() {
    if (this.#socket) this.#lose(ABNORMAL_CLOSE, "");
  }

  /** No callback follows this. */
  stop() {
    for (const [target, event] of wakingEvents()) target?.removeEventListener?.(event, this.#wake);
    this.#abandon();
    this.watchdog.stop();
  }

  /** The first tries after a loss are short, since a move's clock may be running. */
  get #attemptMs() {
    return this.failures ? Math.min((2 + this.failures) * 1000, OPEN_MS) : OPEN_MS;
  }

  #connect() {
    const socket = (this.#socket = this.#dial());
    this.#timer = setTimeout(() => this.drop(), this.#attemptMs);
    socket.onopen = () => {
      clearTimeout(this.#timer);
      this.#isOpen = true;
      this.#probe.calibrate(OPEN_MS);
      this.#owner.opened();
    };
    socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
      this.#owner.received(data);
      if (this.#socket === socket) this.watchdog.heard();
    };
    socket.onclose = (/** @type {CloseEvent} */ { code, reason }) => this.#lose(code, reason);
    // Node's own WebSocket may send no `close` after a failed handshake.
    socket.onerror = () => this.#socket === socket && !this.#isOpen && this.drop();
  }

  async #probeThenConnect() {
    this.#abandon();
    const attempt = this.#attempt;
    const isWorthIt = await this.#probe.isWorthDialling(this.failures, this.#attemptMs);
    if (attempt !== this.#attempt) return;
    if (isWorthIt) this.#connect();
    else this.#afterPause(() => this.#probeThenConnect());
  }

  /** @param {() => unknown} retry */
  #afterPause(retry) {
    this.#timer = setTimeout(retry, backoff(this.failures++));
  }

  /** Give up the socket, pause or probe. A dead socket can take minutes to close: nothing waits. */
  #abandon() {
    const socket = this.#socket;
    clearTimeout(this.#timer);
    this.#attempt++;
    this.#socket = null;
    this.#isOpen = false;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #lose(code, reason) {
    const retry = this.#isOpen ? () => this.#connect() : () => this.#probeThenConnect();
    this.#abandon();
    if (code === TRY_LATER) this.failures = Math.max(this.failures, 4);
    if (mayReconnect(code)) this.#afterPause(retry);
    this.#owner.lost(code, reason);
    this.watchdog.stop();
  }

  /**
   * A hidden tab's timers may have been held for a minute, so don't wait for them.
   * @param {Event} event
   */
  #wake = ({ type }) => {
    const isNewNetwork = type === "online" || type === "offline";
    if (this.#isOpen) {
      this.watchdog.suspect();
      if (isNewNetwork && this.#isOpen) this.#owner.stalled(true);
    } else if (!this.#socket || isNewNetwork) {
      this.#probeThenConnect();
    }
  };
}
