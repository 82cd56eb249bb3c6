// What cards are worth.

const RANKS = "A23456789TJQK";

/** One deck, in the order that a shoe starts in. */
export const DECK = [..."CDHS"].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

/**
 * An ace counts one here.
 * @param {string} card
 */
export function points(card) {
  return Math.min(RANKS.indexOf(card[0]) + 1, 10);
}

/**
 * The best total of some cards, and whether an ace counts eleven in it.
 * @param {readonly string[]} cards
 */
export function score(cards) {
  const hard = cards.reduce((sum, card) => sum + points(card), 0);
  const soft = hard <= 11 && cards.some((card) => points(card) === 1);
  return { total: soft ? hard + 10 : hard, soft };
}
