// Watching a tournament, and reading its results. None of this needs a player.

import { Call } from "./calls.js";
import { notWatching } from "./codes.js";
import { Connection } from "./connection.js";
import { signal } from "./signals.js";

/** @import * as wire from "./types.js" */
/** @import { Signal } from "./signals.js" */

/** The queries whose answer says which tournament the socket now watches. */
const SETS_THE_WATCH = [
  "create_tournament",
  "enter_tournament",
  "watch_tournament",
  "unwatch_tournament",
];

export class WatchingConnection extends Connection {
  /** @type {wire.TournamentState | null} The one that is watched. */ tournament = null;

  /** @type {Signal<wire.TournamentState>} Answers too. */ onTournament = signal();
  /** @type {Signal<wire.FinalTable>} */ onFinalTable = signal();

  #socketWatches = false;

  /**
   * The watch replaces any other, and outlasts a lost connection.
   * @type {(code: string) => Promise<wire.TournamentState>}
   */
  watchTournament(code) {
    return this.ask({ type: "watch_tournament", code });
  }

  /** @returns {Promise<wire.Unwatched>} */
  unwatchTournament() {
    return this.ask({ type: "unwatch_tournament" });
  }

  /**
   * The watched tournament, now or once it meets a condition.
   * @param {(tournament: wire.TournamentState) => unknown} condition
   */
  untilTournament(condition) {
    return this.waitFor(() => Boolean(condition(this.requireTournament())) && this.tournament);
  }

  /** @type {(code: string, cursor?: string | null, limit?: number) => Promise<wire.Standings>} */
  standings(code, cursor, limit) {
    return this.ask({ type: "get_standings", code, cursor, limit });
  }

  /** @type {(code: string, cursor?: string | null, limit?: number) => Promise<wire.League>} */
  league(code, cursor, limit) {
    return this.ask({ type: "get_league", code, cursor, limit });
  }

  /**
   * The tournament's standings, or its league's, as the text of a CSV file.
   * @param {string} code
   * @returns {Promise<string>}
   */
  async exportStandings(code, league = false) {
    return (await this.ask({ type: "export_standings", code, league })).text;
  }

  /** @protected */
  requireTournament() {
    if (!this.tournament) throw notWatching();
    return this.tournament;
  }

  /** @protected */
  sendNext() {
    super.sendNext();
    if (!this.tournament || this.#socketWatches || this.status !== "online") return;
    if ([...this.queries.keys()].some((id) => this.#setsTheWatch(id))) return;
    this.post(new Call({ type: "watch_tournament", code: this.tournament.code }));
  }

  /** @param {number | null} [id] */
  #setsTheWatch(id) {
    return SETS_THE_WATCH.includes(this.queries.get(id ?? 0)?.request.type ?? "");
  }

  /** @protected @param {wire.Reply} reply */
  handle(reply) {
    if (reply.type === "final_table") {
      if (reply.code === this.tournament?.code) this.onFinalTable.emit(reply);
    } else if (reply.type === "tournament") {
      const isNewWatch = this.#setsTheWatch(reply.id);
      super.handle(reply);
      if (!isNewWatch && reply.code !== this.tournament?.code) return;
      this.#socketWatches ||= isNewWatch;
      this.tournament = reply;
      this.onTournament.emit(reply);
    } else {
      if (reply.type === "unwatched") this.tournament = null;
      super.handle(reply);
    }
  }

  /** The watch could not be resumed. @protected @param {wire.Error} error */
  ownQueryRefused(error) {
    this.tournament = null;
    super.ownQueryRefused(error);
  }

  /** @protected */
  forgetSocket() {
    super.forgetSocket();
    this.#socketWatches = false;
  }
}

/** Watches without `hello`, so it makes no account. The server hangs up until it has a watch. */
export class Spectator extends WatchingConnection {
  /**
   * @param {string} url
   * @param {{WebSocket?: new (url: string, protocol: string) => any}} options
   */
  constructor(url, { WebSocket = globalThis.WebSocket } = {}) {
    super(url, WebSocket);
  }

  /** It keeps trying until `close`. */
  async connect() {
    this.start();
    await this.waitFor(() => this.status === "online");
  }

  /** @protected */
  opened() {
    this.isSignedIn = true;
    this.advance();
  }
}
