// Staying signed in: `hello` on each new socket, the status, and queries.
//
// A query is matched to its answer by `id`, and is sent again on each new socket until it has one.
// session.js adds the table, through the methods that it overrides.

import { randomHex } from "./bytes.js";
import { Call } from "./calls.js";
import { BAD_ORIGIN, BAD_TOKEN, badToken, closed, mayReconnect, Refusal } from "./codes.js";
import { Link } from "./link.js";
import { signal } from "./signals.js";
import { REPLY_MS } from "./watchdog.js";

/** @import * as wire from "./types.js" */
/** @import { Signal } from "./signals.js" */

/** @typedef {"connecting" | "online" | "reconnecting" | "seat_taken" | "bad_token" | "closed"} Status */
/** @typedef {() => Promise<string | null> | string | null} JwtSource */

/**
 * To carry on an earlier session, as a reloaded tab does, pass its `token`, `clientId` and `table`.
 * @typedef {object} Options
 * @property {string | null} [token]
 * @property {JwtSource | null} [jwt] Gives a fresh JWT from the host site, whenever there is no token.
 * @property {string | null} [device] A secret that this device keeps, and sends with passwords.
 * @property {string | null} [name]
 * @property {string | null} [clientId]
 * @property {string | null} [table]
 * @property {new (url: string, protocol: string) => any} [WebSocket] For Node before 22.
 */

export class Connection {
  /** @type {Status} */ status = "closed";
  /** The socket is open, but a ping is unanswered. */ stalled = false;
  /** Why the client last stopped connecting. */ ending = closed();
  /** @type {wire.Welcome | null} */ welcome = null;

  /** @type {Signal<Status>} */ onStatus = signal();
  /** @type {Signal<boolean>} */ onStalled = signal();
  /** @type {Signal<wire.Error>} Only those that no call rejects with. */ onError = signal();
  /** @type {Signal<wire.AccountChanged>} */ onAccountChanged = signal();
  /** @type {Signal<{ sent: boolean, data: string }>} */ onFrame = signal();

  /** @protected @type {Call | null} The one request that is no query and awaits a reply. */
  inFlight = null;

  /** @type {Signal<void>} */ #changed = signal();
  /** @type {Link | null} */ #link = null;
  /** @type {Map<number, Call>} */ #queries = new Map();
  #isSignedIn = false;
  #socketsEnded = 0;
  #lastId = 0;
  #name;
  #attempt = Date.now(); // Above any that an earlier client of this id sent.
  #Socket;

  /**
   * @param {string} url
   * @param {Options} options
   */
  constructor(url, { token, jwt, device, name, clientId, WebSocket = globalThis.WebSocket }) {
    this.url = url;
    this.token = token || null;
    this.jwt = jwt || null;
    this.device = device || null;
    this.clientId = clientId || randomHex(12);
    this.#name = name || null;
    this.#Socket = WebSocket;
  }

  /** Say hello and resume any table. It keeps trying until `close`. */
  async connect() {
    this.start();
    return this.waitFor(() => this.status === "online" && this.welcome);
  }

  /** Disconnect. The balance and any hand stay at the table. */
  close() {
    this.end("closed", closed());
  }

  /** Cut the connection as a network fault would. The client then reconnects. */
  drop() {
    this.#link?.drop();
  }

  // Sending.

  /** @protected */
  requireLink() {
    if (!this.#link) throw this.ending;
  }

  /** @protected @param {wire.Request} query */
  async ask(query) {
    this.requireLink();
    const id = ++this.#lastId;
    const call = new Call(Object.assign(query, { id }));
    const refusal = call.encode();
    if (refusal) throw refusal;
    this.#queries.set(id, call);
    if (this.status === "online") this.#send(call);
    return call.result();
  }

  /** @protected @param {wire.Request} request To send now or never. */
  tell(request) {
    if (this.status !== "online") throw new Refusal("offline", "That needs a connection.");
    const call = new Call(request);
    const refusal = call.encode();
    if (refusal) throw refusal;
    this.#send(call);
  }

  /** @protected @param {Call} call */
  sendInTurn(call) {
    const refusal = call.frame === null && call.encode();
    if (refusal) return this.end("closed", refusal);
    this.inFlight = call;
    this.#send(call);
  }

  /** @protected */
  advance() {
    if (this.#isSignedIn && !this.inFlight) this.sendNext();
  }

  /** Called once signed in, whenever nothing is in flight. @protected */
  sendNext() {
    if (this.#link && !this.inFlight) this.#link.failures = 0;
    if (this.status === "online") return;
    for (const query of this.#queries.values()) this.#send(query);
    this.#setStatus("online");
  }

  /** @param {Call} call */
  #send({ frame }) {
    if (frame === null) return;
    this.#link?.send(frame);
    this.onFrame.emit({ sent: true, data: frame });
  }

  // Receiving.

  /**
   * The first true value of `look`, which is tried after each change.
   * @protected
   * @template T
   * @param {() => T | false | null} look
   * @returns {Promise<T>}
   */
  waitFor(look) {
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

  /** @param {string} frame */
  #received(frame) {
    this.onFrame.emit({ sent: false, data: frame });
    try {
      this.handle(JSON.parse(frame));
    } catch (error) {
      const message = `Unreadable frame: ${error}.`;
      return this.end("closed", new Refusal("closed", message, "failed"));
    }
    this.advance();
    this.#changed.emit();
  }

  /** @protected @param {wire.Reply} reply */
  handle(reply) {
    if (reply.type === "welcome") this.#handleWelcome(reply);
    else if (reply.type === "error") this.#handleError(reply);
    else if (reply.type === "account_changed") this.onAccountChanged.emit(reply);
    else if (reply.type === "logged_out") this.end("bad_token", badToken());
    else if ("id" in reply && typeof reply.id === "number") this.#finishQuery(reply.id, reply);
  }

  /** @param {wire.Welcome} welcome */
  #handleWelcome(welcome) {
    if (!this.#link || this.#isSignedIn) return;
    // A fresh JWT may be someone else's, and the calls that are waiting are not theirs.
    if (this.status === "reconnecting" && welcome.player !== this.welcome?.player) {
      return this.end("bad_token", badToken());
    }
    this.welcome = welcome;
    this.token = welcome.token;
    this.#isSignedIn = true;
    this.#name = null; // Sent again, it would undo a `rename`.
    this.inFlight = null;
    this.#link.watchdog.expectHeartbeats(welcome.house.heartbeat_ms);
  }

  /** @param {wire.Error} error */
  #handleError(error) {
    if (error.code === "banned") return this.end("closed", new Refusal(error.code, error.message));
    if (error.request === "ping") return; // Refusing a ping is a sign of life too.
    const call = typeof error.id === "number" ? this.#queries.get(error.id) : this.inFlight;
    if (!call?.isRefusedBy(error)) {
      this.onError.emit(error);
    } else if (call.isResentAfter(error.code)) {
      call.resendLater(() => this.#send(call));
      this.onError.emit(error);
    } else if (typeof error.id === "number") {
      this.#finishQuery(error.id, new Refusal(error.code, error.message));
    } else {
      this.refused(call, error);
    }
  }

  /** @param {number} id @param {unknown} outcome */
  #finishQuery(id, outcome) {
    this.#queries.get(id)?.finish(outcome);
    this.#queries.delete(id);
  }

  /**
   * The request in flight, which here is `hello`, has failed for good.
   * @protected @param {Call} call @param {wire.Error} error
   */
  refused(call, { code, message }) {
    if (code === "bad_token") this.#tokenEnded(new Refusal(code, message));
    else this.end("closed", new Refusal(code, message));
  }

  /**
   * Carry on with a fresh JWT, unless that is what was refused or the player logged out.
   * @param {Refusal} refusal
   */
  #tokenEnded(refusal) {
    const isLoggingOut = [...this.#queries.values()].some((it) => it.request.type === "log_out");
    if (!this.jwt || !this.token || isLoggingOut) return this.end("bad_token", refusal);
    this.#link?.stop();
    this.forgetSocket();
    this.token = null;
    this.#link = this.#newLink();
    if (this.status === "online") this.#setStatus("reconnecting");
  }

  // The link's life.

  /** @protected */
  start() {
    if (this.#link) return;
    if (!this.#Socket) {
      throw new Refusal("offline", "Before Node 22, pass the `WebSocket` option, such as ws's.");
    }
    try {
      this.#link = this.#newLink();
    } catch (error) {
      throw new Refusal("offline", `Can't connect to ${this.url}: ${error}`, "bad_url");
    }
    this.#setStatus("connecting");
  }

  #newLink() {
    return new Link(this.url, this.#Socket, {
      opened: () => this.#opened(),
      received: (frame) => this.#received(frame),
      patience: () => this.patience(),
      stalled: (stalled) => this.#setStalled(stalled),
      lost: (code, reason) => this.lost(code, reason),
    });
  }

  #opened() {
    if (this.jwt && !this.token) this.#sayHelloWith(this.jwt);
    else this.#sayHello();
  }

  /** @param {JwtSource} source */
  async #sayHelloWith(source) {
    const socket = this.#socketsEnded;
    let jwt;
    try {
      jwt = await source();
    } catch (error) {
      // The site may be down for a moment.
      if (socket !== this.#socketsEnded) return;
      const message = `\`jwt\` threw ${error}`;
      this.onError.emit({ type: "error", seq: null, code: "offline", message, request: "hello" });
      return this.drop();
    }
    if (socket !== this.#socketsEnded) return;
    if (jwt) this.#sayHello(jwt);
    else this.end("bad_token", badToken());
  }

  /** @param {string} [jwt] */
  #sayHello(jwt) {
    const { token, clientId: client } = this;
    const attempt = ++this.#attempt;
    const resumes = jwt && this.status === "reconnecting" ? this.welcome?.player : undefined;
    const name = this.#name;
    this.sendInTurn(new Call({ type: "hello", token, jwt, resumes, name, client, attempt }));
  }

  /** @protected @returns {number | null} */
  patience() {
    return this.inFlight || this.#queries.size > 0 ? REPLY_MS : null;
  }

  /** @protected @param {number} code @param {string} reason */
  lost(code, reason) {
    if (code === BAD_TOKEN) {
      this.#tokenEnded(badToken());
    } else if (!mayReconnect(code)) {
      const detail = code === BAD_ORIGIN ? "bad_origin" : "turned_away";
      const message = `The server closed with ${code}: ${reason}`;
      this.end("closed", new Refusal("closed", message, detail));
    } else {
      this.forgetSocket();
      if (this.status === "online") this.#setStatus("reconnecting");
    }
  }

  /**
   * Stop reconnecting, and fail every call that is waiting.
   * @protected @param {Status} status @param {Refusal} refusal
   */
  end(status, refusal) {
    const link = this.#link;
    this.#link = null;
    this.ending = refusal;
    link?.stop();
    this.forgetSocket();
    const revoked = status === "bad_token";
    if (revoked) this.token = null;
    for (const call of this.#queries.values()) {
      call.finish(revoked && call.request.type === "log_out" ? { type: "logged_out" } : refusal);
    }
    this.#queries.clear();
    this.#setStatus(status);
  }

  /** @protected */
  forgetSocket() {
    this.#socketsEnded++;
    for (const call of [this.inFlight, ...this.#queries.values()]) call?.cancelResend();
    this.inFlight = null;
    this.#isSignedIn = false;
  }

  /** @param {Status} status */
  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#changed.emit();
    this.onStatus.emit(status);
  }

  /** @param {boolean} stalled */
  #setStalled(stalled) {
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    this.onStalled.emit(stalled);
  }
}
