// Asking over HTTP whether the server is back. After each failed WebSocket handshake Firefox holds
// the next one back longer, up to a minute, so a link doesn't dial a server that is down.

export class Probe {
  /**
   * Whether a probe passes while the server is up. A page's policy or a proxy may block it.
   * @type {boolean | null}
   */
  #works = null;
  #socketUrl;

  /** @param {string} socketUrl */
  constructor(socketUrl) {
    this.#socketUrl = socketUrl;
  }

  /**
   * @param {number} failures
   * @param {number} ms How long to wait for an answer.
   */
  async isWorthDialling(failures, ms) {
    if (this.#works === false || (this.#works === null && failures % 4 === 0)) return true;
    return this.#passes(ms);
  }

  /**
   * Call it when a socket has opened, and so the server is known to be up.
   * @param {number} ms
   */
  async calibrate(ms) {
    this.#works ||= await this.#passes(ms);
  }

  /** @param {number} ms */
  async #passes(ms) {
    try {
      // `healthz` is beside `ws` under any mount path, and any origin may read it.
      const url = new URL("healthz", new URL(this.#socketUrl, globalThis.location?.href));
      url.protocol = url.protocol.replace("ws", "http");
      url.username = url.password = "";
      const response = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(ms) });
      await response.arrayBuffer();
      return response.status < 500; // A proxy answers 502 to 504 for a server that is down.
    } catch {
      return false;
    }
  }
}
