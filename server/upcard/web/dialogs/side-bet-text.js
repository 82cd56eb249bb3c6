// The side bets in words, with their pay tables and exact house edges.

import { html } from "../ui/html.js";
import { RESULT_NAMES, sideBetsOf } from "../ui/side-bets.js";

/** @import {Rules} from "/client/types.js" */

/** @type {Record<string, string>} */
const ABOUT = {
  pairs: "Wins if the box's first two cards are of one rank. A queen and a ten are no pair.",
  three_card:
    "Wins if the box's first two cards and the dealer's first make one of these. An ace is high or low in a straight, but king, ace, two is none.",
};

/** @type {Record<string, string>} */
const MEANINGS = {
  perfect: "One suit",
  coloured: "One colour, two suits",
  mixed: "One red, one black",
  suited_trips: "One rank and one suit",
  straight_flush: "In sequence, of one suit",
  trips: "One rank",
  straight: "In sequence",
  flush: "One suit",
};

/** The ways to choose three of so many. @param {number} n */
const threes = (n) => (n * (n - 1) * (n - 2)) / 6;

/** The chance that each result is the best, from a full shoe. @param {number} decks @returns {Record<string, number>} */
function chances(decks) {
  const [seconds, deals] = [52 * decks - 1, threes(52 * decks)];
  const [suitedTrips, straightFlush] = [52 * threes(decks), 4 * 12 * decks ** 3];
  return {
    perfect: (decks - 1) / seconds,
    coloured: decks / seconds,
    mixed: (2 * decks) / seconds,
    suited_trips: suitedTrips / deals,
    straight_flush: straightFlush / deals,
    trips: (13 * threes(4 * decks) - suitedTrips) / deals,
    straight: (12 * (4 * decks) ** 3 - straightFlush) / deals,
    flush: (4 * threes(13 * decks) - straightFlush - suitedTrips) / deals,
  };
}

const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {{rules: Rules}} props */
export function SideBetRules({ rules }) {
  const chance = chances(rules.decks);
  const tables = sideBetsOf(rules).map(({ bet, name, pays }) => {
    const edge = pays.reduce((kept, [result, odds]) => kept - chance[result] * (odds + 1), 1);
    return html`
      <h3 class="eyebrow">${name}</h3>
      <p>${ABOUT[bet]} The house edge is <b>${(100 * edge).toFixed(2)}%</b>.</p>
      <table class="list side-bet-rules" aria-label=${`${name} pay table`}>
        <thead>
          <tr>
            <th>Result</th>
            <th>Pays</th>
            <th>Chance</th>
          </tr>
        </thead>
        <tbody>
          ${pays.map(
            ([result, odds]) =>
              html`<tr>
                <th scope="row">${RESULT_NAMES[result]} <small>${MEANINGS[result]}</small></th>
                <td>${odds} to 1</td>
                <td>${chance[result] ? `1 in ${rounded.format(1 / chance[result])}` : "Never"}</td>
              </tr>`,
          )}
        </tbody>
      </table>
    `;
  });
  return html`
    <p>
      Stake a box, and then put a chip on one of its small spots, up to the size of that stake. A
      side bet is settled straight after the deal, however the hand ends. Only its best result pays,
      and a win returns the bet too.
    </p>
    ${tables}
  `;
}
