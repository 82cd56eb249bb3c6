// Telling a dead connection from a slow server.
//
// A silence that lasts too long gets a `ping`, which a live server answers at once, whatever else
// it is waiting for. With no answer the connection counts as stalled, and is then given up.

/** The silence before a ping, while a reply is due. */
export const REPLY_MS = 750;
const STALL_MS = 1_000; // From the ping until the connection counts as stalled.
const GRACE_MS = 2_250; // From then until it is given up.
const SILENCE_MS = 25_000; // Until the server has said how often it sends heartbeats.
const TICK_MS = 1_000; // Timers stop while a device sleeps, and only a late one shows that it did.

/**
 * @typedef {object} Watched
 * @property {() => number | null} patience The silence before a ping; null waits for heartbeats.
 * @property {() => void} ping
 * @property {(stalled: boolean) => void} stalled
 * @property {() => void} dead
 */

export class Watchdog {
  #watched;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #longestSilence = SILENCE_MS;
  #grace = GRACE_MS;
  #silentSince = 0;
  #asked = false;
  #pinged = false;

  /** @param {Watched} watched */
  constructor(watched) {
    this.#watched = watched;
  }

  /** @param {number} ms */
  expectHeartbeats(ms) {
    this.#longestSilence = ms + Math.max(ms / 4, 2_000);
  }

  heard() {
    if (this.#watched.patience() !== REPLY_MS) this.#grace = GRACE_MS;
    this.#silentSince = Date.now();
    this.#asked = this.#pinged = false;
    this.#check();
    this.#watched.stalled(false);
  }

  /** A request went out, so the silence counts from the first that is unanswered. */
  asked() {
    if (this.#asked || this.#pinged) return;
    this.#silentSince = Date.now();
    this.#asked = true;
    this.#check();
  }

  /** The tab has woken, or the network has changed, so don't wait for a timer to find out. */
  suspect() {
    // By the time of day, which goes on while a device sleeps, but can also be set back.
    if (Math.abs(Date.now() - this.#silentSince) > this.#longestSilence) this.#watched.dead();
    else if (!this.#pinged) this.#ping();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#asked = this.#pinged = false;
    this.#watched.stalled(false);
  }

  #check() {
    const now = Date.now();
    const patience = this.#asked ? REPLY_MS : (this.#watched.patience() ?? this.#longestSilence);
    const left = this.#silentSince + patience - now;
    if (left <= 0) return this.#ping();
    this.#after(Math.min(left, TICK_MS), () => {
      if (Math.abs(Date.now() - now) > 3 * TICK_MS) this.#ping();
      else this.#check();
    });
  }

  /** Each step has its own timer, so frames are read between them even on a busy page. */
  #ping() {
    this.#pinged = true;
    this.#after(STALL_MS, () => {
      this.#after(this.#grace, () => this.#giveUp());
      this.#watched.stalled(true);
    });
    this.#watched.ping();
  }

  #giveUp() {
    // On a slow network one long reply looks like silence. Its next try gets longer.
    this.#grace = Math.min(2 * this.#grace, SILENCE_MS);
    this.#watched.dead();
  }

  /**
   * @param {number} ms
   * @param {() => void} step
   */
  #after(ms, step) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(step, ms);
  }
}
