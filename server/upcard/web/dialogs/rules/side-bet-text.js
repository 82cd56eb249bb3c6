// The side bets in words, with their pay tables and exact house edges.

import { percent } from "../../language/formats.js";
import { t, tx } from "../../language/phrases.js";
import { html } from "../../ui/html.js";
import { RESULT_NAMES, sideBetsOf } from "../../ui/side-bets.js";
import { odds } from "../../ui/words.js";

/** @import {Rules} from "/client/types.js" */

/** @type {Record<string, string>} */
const ABOUT = {
  pairs: t("Wins if the box's first two cards are of one rank. A queen and a ten are no pair."),
  three_card: t(
    "Wins if the box's first two cards and the dealer's first make one of these. An ace is high or low in a straight, but king, ace, two is none.",
  ),
};

/** @type {Record<string, string>} */
const MEANINGS = {
  perfect: t("One suit"),
  coloured: t("One colour, two suits"),
  mixed: t("One red, one black"),
  suited_trips: t("One rank and one suit"),
  straight_flush: t("In sequence, of one suit"),
  trips: t("One rank"),
  straight: t("In sequence"),
  flush: t("One suit"),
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

/** @param {{rules: Rules}} props */
export function SideBetRules({ rules }) {
  const chance = chances(rules.decks);
  const tables = sideBetsOf(rules).map(({ bet, name, pays }) => {
    const edge = pays.reduce((kept, [result, odds]) => kept - chance[result] * (odds + 1), 1);
    return html`
      <h3 class="eyebrow">${name}</h3>
      <p>${ABOUT[bet]} ${tx("The house edge is <b>{edge}</b>.", { edge: percent(edge, 2) })}</p>
      <table class="list side-bet-rules" aria-label=${t("{bet} pay table", { bet: name })}>
        <thead>
          <tr>
            <th>${t("Result")}</th>
            <th>${t("Pays")}</th>
            <th>${t("Chance")}</th>
          </tr>
        </thead>
        <tbody>
          ${pays.map(
            ([result, paid]) =>
              html`<tr>
                <th scope="row">${RESULT_NAMES[result]} <small>${MEANINGS[result]}</small></th>
                <td>${odds(paid)}</td>
                <td>
                  ${chance[result] ? t("1 in {number}", { number: Math.round(1 / chance[result]) }) : t("Never")}
                </td>
              </tr>`,
          )}
        </tbody>
      </table>
    `;
  });
  return html`
    <p>
      ${t("Stake a box, and then put a chip on one of its small spots, up to the size of that stake. A side bet is settled straight after the deal, however the hand ends. Only its best result pays, and a win returns the bet too.")}
    </p>
    ${tables}
  `;
}
