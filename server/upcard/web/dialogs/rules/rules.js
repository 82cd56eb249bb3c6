import { CREDIT, credits, percent } from "../../language/formats.js";
import { sentences, t, tc } from "../../language/phrases.js";
import { SHORTCUTS } from "../../play/shortcuts.js";
import { client, house } from "../../session/connection.js";
import { Dialog, Ok } from "../../ui/dialog.js";
import { Facts } from "../../ui/fields.js";
import { html } from "../../ui/html.js";
import { Problem, useQuery } from "../../ui/requests.js";
import { sideBetsOf } from "../../ui/side-bets.js";
import { Tabs } from "../../ui/tabs.js";
import { gameName } from "../../ui/words.js";
import { TOURNAMENT_RULES, fairPlay, glossary, howToPlay, payTable } from "./rule-text.js";
import { SideBetRules } from "./side-bet-text.js";

/** @import {Rules} from "/client/types.js" */
/** @import {ShownTerms} from "../../table/background.js" */

const EXAMPLE = 10 * CREDIT;

/** @param {{rules: Rules}} props */
function Pays({ rules }) {
  const { answer, problem } = useQuery(() => client.strategy(rules.name));
  // The RTP is that of today's rule set of this name. A replayed round's may have differed.
  const isCurrent = house.value?.rule_sets.some(
    (it) => JSON.stringify(it.rules) === JSON.stringify(rules),
  );
  const figures = isCurrent &&
    !problem && {
      [t("Return to player (RTP)")]: answer
        ? percent(answer.rtp_percent / 100, 2)
        : t("Computing…"),
      [t("House edge")]: answer ? percent(1 - answer.rtp_percent / 100, 2) : t("Computing…"),
    };
  return html`
    <table class="list" aria-label=${t("Pay table")}>
      <thead>
        <tr>
          <th>${t("Result")}</th>
          <th>${t("Pays")}</th>
          <th>${t("A wager of {amount} returns", { amount: credits(EXAMPLE) })}</th>
        </tr>
      </thead>
      <tbody>
        ${payTable(rules).map(
          ({ result, pays, gain }) =>
            html`<tr>
              <th scope="row">${result}</th>
              <td>${pays}</td>
              <td>${credits(Math.round(EXAMPLE * (1 + gain)))}</td>
            </tr>`,
        )}
      </tbody>
    </table>
    ${figures && html`<${Facts} values=${figures} />`}
    <${Problem}
      text=${isCurrent ? problem : t("These rules have since changed, so no RTP is given for them.")}
    />
    <p class="muted">
      ${t("The RTP is the long-run return on initial stakes, computed for these rules. It assumes basic strategy that looks only at your total and the dealer's card, and no insurance or side bets.")}
    </p>
    ${!!rules.penetration && html`<p class="muted">${t("It is for flat bets, the same in every round, from a whole shoe. The cut card lowers it a little, and bets that follow the count can raise it.")}</p>`}
  `;
}

/** @param {{rules: Rules}} props */
const Keys = ({ rules }) => html`
  <dl class="prose">
    ${Object.entries(SHORTCUTS)
      .filter(([keys]) => keys !== "A" || house.value?.autoplay)
      .filter(([keys]) => keys !== "Q W" || sideBetsOf(rules).length)
      .map(
        ([keys, effect]) => html`
          <div>
            <dt class="row">${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt>
            <dd>${effect}</dd>
          </div>
        `,
      )}
  </dl>
`;

/** @param {{terms: ShownTerms, isTournament?: boolean}} props */
export function RulesDialog({ terms, isTournament }) {
  /** @param {object} values */
  const prose = (values) => html`<${Facts} look="prose" values=${values} />`;
  const tournament = isTournament && {
    [t("Tournament")]: sentences(
      t("This table is playing one, for chips. They aren't credits: yours wait, untouched."),
      TOURNAMENT_RULES,
    ),
  };
  const panels = {
    [t("How to play")]: prose({ ...tournament, ...howToPlay(terms) }),
    [t("Pay table")]: html`<${Pays} rules=${terms.rules} />`,
    [t("Side bets")]:
      sideBetsOf(terms.rules).length && html`<${SideBetRules} rules=${terms.rules} />`,
    [tc("glossary", "Terms")]:
      house.value && prose({ ...tournament, ...glossary(terms.rules, house.value) }),
    [t("Fair play")]: house.value && prose(fairPlay(house.value)),
    [t("Keys")]: html`<${Keys} rules=${terms.rules} />`,
  };
  return html`
    <${Dialog}
      title=${t("Rules: {game}", { game: gameName(terms.rules.name) })}
      shape="wide"
      footer=${html`<${Ok} />`}
    >
      <${Tabs} panels=${panels} />
    <//>
  `;
}
