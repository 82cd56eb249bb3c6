// How amounts, cards and rule sets are put to the player.

/** @import {Rules, Terms} from "/client/types.js" */

export const CREDIT = 100;

export const MOVE_NAMES = {
  hit: "Hit",
  stand: "Stand",
  double: "Double",
  split: "Split",
  surrender: "Surrender",
  insurance: "Insurance",
  no_insurance: "No insurance",
  even_money: "Even money",
  no_even_money: "No even money",
};

export const CHOICE_NAMES = {
  ...MOVE_NAMES,
  yes_to_all: "Yes to All",
  no_to_all: "No to All",
  per_hand: "Select for each hand",
  yes: "Yes",
  no: "No",
};

/** @type {Record<string, string>} */
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
/** @type {Record<string, string>} */
const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };

const whole = new Intl.NumberFormat("en");
const exact = new Intl.NumberFormat("en", { minimumFractionDigits: 2 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} amount In hundredths. */
export const credits = (amount) => (amount % CREDIT ? exact : whole).format(amount / CREDIT);

/** @param {number} amount */
export const shortCredits = (amount) => short.format(amount / CREDIT);

/** @param {number} amount */
export const signedCredits = (amount) =>
  `${amount > 0 ? "+" : amount < 0 ? "−" : ""}${credits(Math.abs(amount))}`;

/** @param {number} net What a round gained. */
export const netResult = (net) =>
  net ? `You ${net > 0 ? "won" : "lost"} ${credits(Math.abs(net))}` : "You broke even";

/** Such as "1, 2 and 3". @param {Iterable<string>} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {number} number @param {string} one */
export const count = (number, one, many = `${one}s`) =>
  `${whole.format(number)} ${number === 1 ? one : many}`;

/** Such as "box 2", or "boxes 1 and 3". @param {number[]} boxes Counted from 0. */
export const boxNames = (boxes) =>
  `${boxes.length > 1 ? "boxes" : "box"} ${listed(boxes.map((box) => `${box + 1}`))}`;

/** @param {number} place At a table of five. */
export const ordinal = (place) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} card */
export const cardName = ([rank, suit]) => `${RANKS[rank] ?? rank} of ${SUITS[suit]}`;

/** @param {{total: number, soft: boolean}} hand */
export const spokenTotal = ({ total, soft }) => (soft && total < 21 ? `soft ${total}` : `${total}`);

/** @param {string} outcome */
export const outcomeName = (outcome) => capitalised(outcome.replaceAll("_", " "));

/** @param {string} name A rule set's. */
export function gameName(name) {
  const title = name.split(/[-_]+/).map(capitalised).join(" ");
  return /blackjack/i.test(title) ? title : `${title} Blackjack`;
}

/** @param {Rules} rules */
export const blackjackOdds = (rules) => rules.blackjack_pays.replace(":", " to ");

/** @param {Terms} terms */
export const limits = (terms) => `${credits(terms.min_stake)} – ${credits(terms.max_stake)}`;

/** @param {string} time In RFC 3339. */
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
