// Grades a move. The chart's move is always right, and so is any that the exact cards make as good.

import { score } from "/client/cards.js";
import { CHOICE_NAMES, credits } from "../ui/words.js";
import { recordMove } from "./record.js";

/** @import {Choice} from "/client/client.js" */
/** @import {Hint, Position} from "/client/types.js" */

/** @type {Record<string, string>} */
const RANKS = { A: "ace", T: "10", J: "10", Q: "10", K: "10" };

/** Such as "hard 16 against a 10". @param {Position} position */
export function positionName({ kind = "play", cards, upcard, options }) {
  if (kind !== "play") return kind.replace("_", " ");
  const rankOf = (/** @type {string} */ [rank]) => RANKS[rank] ?? rank;
  const { total, soft } = score(cards);
  const hand = options.includes("split")
    ? `a pair of ${rankOf(cards[0])}s`
    : `${soft ? "soft" : "hard"} ${total}`;
  return `${hand} against ${"A8".includes(upcard[0]) ? "an" : "a"} ${rankOf(upcard)}`;
}

/**
 * The cost is in stakes. Null for a choice that decides nothing, such as "Select for each hand".
 * @param {Position} position @param {Choice} choice @param {Hint} hint
 */
export function grade(position, choice, { move, better, costs }) {
  const cost = costs?.[choice];
  if (cost === undefined) return null;
  const [chosen, chart] = [CHOICE_NAMES[choice], CHOICE_NAMES[move]];
  const says = `${chart} on ${positionName(position)}`;
  let verdict = `The chart says ${says}.`;
  if (choice === move) {
    const aside = better ? ` These exact cards favour ${CHOICE_NAMES[better]}.` : "";
    verdict = `Right: ${says}.${aside}`;
  } else if (!cost) {
    verdict = `Right: the chart says ${chart}, but these exact cards favour ${chosen}.`;
  }
  return { isMistake: cost > 0, cost, verdict };
}

/**
 * Records a move at a table, and gives the coach's remark. Following its advice needs none.
 * @param {{position: Position, choice: Choice, stake: number, isChips: boolean, wasAdvised: boolean}} move
 * @param {Hint} hint
 */
export function gradeAtTable({ position, choice, stake, isChips, wasAdvised }, hint) {
  const graded = grade(position, choice, hint);
  if (!graded) return null;
  const { isMistake, verdict } = graded;
  const cost = Math.round(graded.cost * stake);
  recordMove("table", position, hint, { isMistake, cost: isChips ? 0 : cost, wasAdvised });
  if (!isMistake) return wasAdvised && choice === hint.move ? null : verdict;
  const amount = cost ? credits(cost) : "under 0.01";
  return `${verdict} ${CHOICE_NAMES[choice]} cost ${amount} on average.`;
}
