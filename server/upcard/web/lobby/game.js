// A panel for each rule set, with its Play, Quick seat and Host buttons.

import { CardFace } from "../art/card.js";
import { ChipStack } from "../art/chip.js";
import { RulesDialog } from "../dialogs/lazy.js";
import { summary } from "../dialogs/rules/rule-text.js";
import { CREDIT } from "../language/formats.js";
import { t } from "../language/phrases.js";
import { client, house, isOnline } from "../session/connection.js";
import { navigate } from "../router.js";
import { lazyDialog, openDialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";
import { Problem, useAction } from "../ui/requests.js";
import { blackjackOdds, gameName, limits } from "../ui/words.js";

/** @import {Terms} from "/client/types.js" */

const HostDialog = lazyDialog(async () => (await import("./host.js")).HostDialog);

/** The banners take turns at these, so that neighbours differ. */
const LOOKS = [
  { colour: "green", cards: ["KS", "AH"], chips: 270 },
  { colour: "blue", cards: ["QH", "AC"], chips: 1175 },
  { colour: "red", cards: ["JD", "AS"], chips: 135 },
  { colour: "purple", cards: ["TC", "AD"], chips: 630 },
  { colour: "teal", cards: ["KD", "AC"], chips: 410 },
];

/** @param {{terms: Terms, look: (typeof LOOKS)[number]}} props */
function Game({ terms, look: { colour, cards, chips } }) {
  const { rules } = terms;
  const { run, isBusy, problem } = useAction();
  const name = gameName(rules.name);
  const quickSeat = async () => navigate(`/table/${(await client.quickSeat(rules.name)).table}`);
  /** @param {string} label @param {() => unknown} act */
  const way = (label, act, look = "small") =>
    html`<button class=${`button ${look}`} disabled=${isBusy || !isOnline.value} onClick=${act}>
      ${label}
    </button>`;
  return html`
    <section class="game" aria-label=${name}>
      <div class="game-banner" data-colour=${colour}>
        <div>
          <h3>${name}</h3>
          <p>
            ${t("Blackjack pays {odds}", { odds: blackjackOdds(rules) })}<br />${t("Stakes {limits}", { limits: limits(terms) })}
          </p>
        </div>
        <div class="fan">
          ${cards.map((card) => html`<i><${CardFace} card=${card} /></i>`)}
          <${ChipStack} amount=${chips * CREDIT} values=${house.value?.chips ?? []} />
        </div>
      </div>
      <div class="column">
        <ul>
          ${summary(rules).map((line) => html`<li>${line}</li>`)}
        </ul>
        ${way(t("Play {game}", { game: name }), () => navigate(`/play/${rules.name}`), "primary")}
        <div class="row">
          ${way(t("Quick seat"), () => run(quickSeat))}
          ${way(t("Host a table"), () => openDialog(HostDialog, { rules: rules.name }))}
          ${way(t("Rules"), () => openDialog(RulesDialog, { terms }))}
        </div>
        <${Problem} text=${problem} />
      </div>
    </section>
  `;
}

/** @param {{games: Terms[]}} props */
export const Games = ({ games }) => html`
  <div class="games">
    ${games.map((terms, i) => html`<${Game} terms=${terms} look=${LOOKS[i % LOOKS.length]} />`)}
  </div>
`;
