// What has changed about a table: its terms, its host and its company; that it is closing; or that
// it was rewound or shuffled early. A private table has no terms, host or company to report.

import { listed } from "../language/formats.js";
import { t, tn } from "../language/phrases.js";
import { runningTournament } from "../play/seat.js";
import { me } from "../session/connection.js";
import { tell, withdraw } from "../ui/messages.js";
import { notify } from "../ui/notices.js";
import { limits, playerName } from "../ui/words.js";
import { SeatNews } from "./seat-news.js";

/** @import {State, TableInfo} from "/client/types.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

/** Each term, as a phrase. @param {TableInfo} info */
const phrases = ({ terms, clocks }) => [
  t("stakes of {limits}", { limits: limits(terms) }),
  tn(terms.rules.boxes_per_player, "{count} box a player", "{count} boxes a player"),
  t("{seconds} s to bet", { seconds: clocks?.bet_seconds }),
  t("{seconds} s for an offer", { seconds: clocks?.offer_seconds }),
  t("{seconds} s a move", { seconds: clocks?.decision_seconds }),
];

const EARLY_SHUFFLES = {
  rules: t("The shoe was shuffled early, because the table's rules changed."),
  void: t("The shoe was shuffled early, because the round was void."),
  rewind: t("The shoe was shuffled early, because the table was restored."),
};

/** A shuffle at the cut card needs no words: the felt shows it. @param {State} state */
function reportEarlyShuffle({ events }) {
  for (const event of events) {
    if (event.type === "shuffle" && event.reason !== "cut")
      tell("shoe", EARLY_SHUFFLES[event.reason]);
  }
}

export class TableNews {
  /** @type {State | null} */
  #before = null;
  /** @type {Map<string, string>} Of everyone who has had a seat. */
  #names = new Map();
  #info;
  #seat;

  /** @param {ShownTable} session */
  constructor(session) {
    this.#info = session.info.peek();
    this.#seat = new SeatNews(session);
  }

  /** @param {State} state */
  report(state) {
    const before = this.#before;
    this.#reportRewind(state, before);
    this.#reportClosing(state.info, before);
    reportEarlyShuffle(state);
    if (this.#info.shared) {
      for (const { player, name } of state.view.seats) this.#names.set(player, playerName(name));
      this.#seat.report(state, !!before && this.#reportTerms(state, before));
      if (before) this.#reportCompany(state, before);
    }
    this.#before = state;
    this.#info = state.info ?? this.#info;
  }

  stop() {
    this.#seat.stop();
    withdraw("terms", "shoe", "closing", "host", "seat", "risk", "idle"); // They would be untrue anywhere else.
  }

  /**
   * Only the first connection to resume gets the event. The others find that they are behind it.
   * @param {State} state @param {State | null} before
   */
  #reportRewind({ view, events, info }, before) {
    const seen = before?.view.round ?? view.round;
    if (seen >= (info?.rewound_to ?? 0) && !events.some(({ type }) => type === "rewind")) return;
    tell(
      "rewind",
      t(
        "The casino restored this table after a fault. Any round in play is void, with its bets returned, and the latest rounds may be missing.",
      ),
    );
  }

  /** @param {TableInfo | null | undefined} info @param {State | null} before */
  #reportClosing(info, before) {
    if (!info?.closing || (before && this.#info.closing)) return;
    withdraw("terms");
    tell(
      "closing",
      t(
        "This table is closing, and takes no more bets. A round in play is finished first. Your balance goes back to your account when you leave.",
      ),
    );
  }

  /** Whether any changed. A tournament's terms are told with it. @param {State} state @param {State} before */
  #reportTerms(state, before) {
    if (!state.info || runningTournament(state) || runningTournament(before)) return false;
    const old = phrases(this.#info);
    const changed = phrases(state.info).filter((phrase) => !old.includes(phrase));
    if (changed.length)
      tell("terms", t("New terms at this table: {terms}.", { terms: listed(changed) }));
    return changed.length > 0;
  }

  /** @param {State} state @param {State} before */
  #reportCompany({ view, events }, before) {
    for (const event of events) {
      if (event.type !== "departure" || !this.#names.has(event.player)) continue;
      const name = this.#names.get(event.player);
      notify(
        event.reason === "removed"
          ? t("{name} was removed by the host.", { name })
          : t("{name} has left the table.", { name }),
      );
    }
    if (view.host === before.view.host) return;
    withdraw("host");
    const name = this.#names.get(view.host ?? "");
    if (view.host === me.value) tell("host", t("You are now this table's host."));
    else if (name) notify(t("{name} is now the host.", { name }));
    else if (view.host) notify(t("The player who opened this table is its host again."));
  }
}
