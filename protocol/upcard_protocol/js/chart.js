// Strategy charts, and reading a move from one.

import { points, score } from "./cards.js";

/** @typedef {import("./types.js").Strategy["chart"]} Chart For each row, a cell for each column. */
/** @typedef {Chart[string][number]} Cell */
/** @typedef {import("./types.js").Play["choice"]} PlayChoice */

/** @type {(kind: string, from: number) => string[]} */
const totals = (kind, from) => Array.from({ length: 21 - from }, (_, i) => `${kind} ${from + i}`);

export const COLUMNS = [..."23456789TA"];
export const ROWS = [
  ...totals("hard", 4),
  ...totals("soft", 12),
  ...COLUMNS.map((rank) => `pair ${rank}`),
];

/**
 * Each cell's move, and its move where the first is not offered. Only pair rows may split.
 * @type {Record<Cell, [PlayChoice, PlayChoice]>}
 */
export const PREFERENCES = {
  H: ["hit", "hit"],
  S: ["stand", "stand"],
  P: ["split", "split"],
  Dh: ["double", "hit"],
  Ds: ["double", "stand"],
  Rh: ["surrender", "hit"],
  Rs: ["surrender", "stand"],
  Rp: ["surrender", "split"],
};

/** @param {string} card */
const columnOf = (card) => (points(card) + 8) % 10;

/**
 * Where a chart holds the move for a hand. A pair that can't be split plays as its total.
 * @param {readonly string[]} cards
 * @param {string} upcard
 * @param {readonly string[]} options
 */
export function chartPlace(cards, upcard, options) {
  const { total, soft } = score(cards);
  const row = options.includes("split")
    ? `pair ${COLUMNS[columnOf(cards[0])]}`
    : `${soft ? "soft" : "hard"} ${total}`;
  return { row, column: columnOf(upcard) };
}

/**
 * The chart's move among `options`.
 * @param {Chart} chart
 * @param {readonly string[]} cards
 * @param {string} upcard
 * @param {readonly string[]} options
 */
export function chartMove(chart, cards, upcard, options) {
  const { row, column } = chartPlace(cards, upcard, options);
  const [first, otherwise] = PREFERENCES[chart[row][column]];
  if (options.includes(first)) return first;
  return options.includes(otherwise) ? otherwise : "stand"; // A split ace that can't hit.
}
