// Settles a round's side bets again, from the cards that its seeds give.

import { sideBetsOf } from "../../ui/side-bets.js";

/** @import {LoggedRound} from "/client/types.js" */

/** An ace is high or low in a straight. */
const RANKS = "A23456789TJQKA";
const STRAIGHTS = Array.from({ length: 12 }, (_, low) => [...RANKS.slice(low, low + 3)]);

/** @param {string} card */
const isRed = (card) => "DH".includes(card[1]);

/** What a box's two cards and the upcard make of a bet. Null loses. @param {string} bet @param {string[]} cards */
export function bestResult(bet, cards) {
  const [first, second] = cards;
  if (bet === "pairs") {
    if (first[0] !== second[0]) return null;
    if (first === second) return "perfect";
    return isRed(first) === isRed(second) ? "coloured" : "mixed";
  }
  const ranks = new Set(cards.map(([rank]) => rank));
  const isSuited = cards.every(([, suit]) => suit === first[1]);
  if (ranks.size === 1) return isSuited ? "suited_trips" : "trips";
  if (STRAIGHTS.some((straight) => straight.every((rank) => ranks.has(rank))))
    return isSuited ? "straight_flush" : "straight";
  return isSuited ? "flush" : null;
}

/** Whether each side bet was paid what its cards earn. @param {LoggedRound} round @param {string[]} shoe */
export function areSideBetsRight({ hands, rules }, shoe) {
  const boxes = [...new Set(hands.map(({ box }) => box))];
  const odds = Object.fromEntries(sideBetsOf(rules).flatMap(({ pays }) => pays));
  return hands.every(({ box, side }) => {
    const place = boxes.indexOf(box);
    const cards = [shoe[place], shoe[boxes.length + 1 + place], shoe[boxes.length]];
    return Object.entries(side ?? {}).every(([bet, { amount, result, returned }]) => {
      const earned = bestResult(bet, cards);
      return result === earned && returned === (earned ? amount * (odds[earned] + 1) : 0);
    });
  });
}
