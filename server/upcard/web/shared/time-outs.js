// Tells the player of the decisions that the server made when their time ran out.

import { sentences, t, tn } from "../language/phrases.js";
import { me } from "../session/connection.js";
import { tell } from "../ui/messages.js";
import { boxNumbers } from "../ui/words.js";

/** @import {Decision, Hand, State} from "/client/types.js" */

/**
 * @param {Decision["move"]} move @param {number} count @param {{boxes: string}} where
 */
function played(move, count, where) {
  if (move === "hit")
    return tn(
      count,
      "The dealer hit for you on box {boxes}.",
      "The dealer hit for you on boxes {boxes}.",
      where,
    );
  if (move === "stand")
    return tn(
      count,
      "The dealer stood for you on box {boxes}.",
      "The dealer stood for you on boxes {boxes}.",
      where,
    );
  if (move === "no_insurance")
    return tn(
      count,
      "The dealer declined insurance for you on box {boxes}.",
      "The dealer declined insurance for you on boxes {boxes}.",
      where,
    );
  if (move === "no_even_money")
    return tn(
      count,
      "The dealer declined even money for you on box {boxes}.",
      "The dealer declined even money for you on boxes {boxes}.",
      where,
    );
  return tn(
    count,
    "The dealer played for you on box {boxes}.",
    "The dealer played for you on boxes {boxes}.",
    where,
  );
}

/** A sentence for each kind of move. @param {Pick<Decision, "box" | "move">[]} decisions */
export function playedForYou(decisions) {
  const told = [...new Set(decisions.map((it) => it.move))].map((move) => {
    const boxes = new Set(decisions.filter((it) => it.move === move).map(({ box }) => box));
    return played(move, boxes.size, { boxes: boxNumbers([...boxes].sort()) });
  });
  return sentences(...told);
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
    tell("round", sentences(t("Time ran out."), playedForYou(this.#decisions)));
    return true;
  }
}
