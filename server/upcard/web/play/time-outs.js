// Tells the player of the decisions that the server made when their time ran out.

import { me } from "../session/connection.js";
import { tell } from "../ui/messages.js";
import { boxNames, listed } from "../ui/words.js";

/** @import {Decision, Hand, State} from "/client/types.js" */

/** @type {Partial<Record<Decision["move"], string>>} */
const DONE = {
  no_insurance: "declined insurance",
  no_even_money: "declined even money",
  hit: "hit",
  stand: "stood",
};

/**
 * Such as "the dealer hit and stood for you on box 2", or "the dealer declined insurance for you
 * on boxes 3 and 4, and stood on box 4".
 * @param {Pick<Decision, "box" | "move">[]} decisions
 */
export function playedForYou(decisions) {
  /** @type {Map<string, string[]>} Moves that were made on the same boxes share a clause. */
  const movesOn = new Map();
  for (const move of new Set(decisions.map((it) => it.move))) {
    const boxes = new Set(decisions.filter((it) => it.move === move).map(({ box }) => box));
    const where = boxNames([...boxes].sort());
    movesOn.set(where, [...(movesOn.get(where) ?? []), DONE[move] ?? "played"]);
  }
  const clauses = [...movesOn].map(
    ([where, moves], index) => `${listed(moves)}${index ? "" : " for you"} on ${where}`,
  );
  const last = clauses.length > 1 ? `, and ${clauses.pop()}` : "";
  return `the dealer ${clauses.join(", ")}${last}`;
}

export class TimeOuts {
  #round = 0;
  /** @type {Pick<Decision, "box" | "move">[]} All in that round, which one message covers. */
  #decisions = [];

  /** Whether this state brought a time-out of the player's. @param {State} state */
  report({ view, events }) {
    const { round, hands } = view.last ?? view;
    if (round !== this.#round) [this.#round, this.#decisions] = [round, []];
    const before = this.#decisions.length;
    // An event's index is of the hands as they then stood, so later splits are undone first.
    /** @type {Hand[]} */
    const standing = [...hands];
    for (const event of events.toReversed()) {
      if (event.type === "deal") break;
      if (event.type !== "decision") continue;
      if (event.move === "split") standing.splice(event.hand + 1, 1);
      const hand = standing[event.hand];
      if (event.by_server && hand?.player === me.value) {
        this.#decisions.splice(before, 0, { box: hand.box, move: event.move });
      }
    }
    if (this.#decisions.length === before) return false;
    tell("round", `Time ran out, so ${playedForYou(this.#decisions)}.`);
    return true;
  }
}
