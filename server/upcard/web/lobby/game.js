// One rule set's panel in the lobby, with its Play, Quick seat and Host buttons.

import { CardFace } from "../art/card.js";
import { ChipStack } from "../art/chip.js";
import { InviteDialog, RulesDialog } from "../dialogs/lazy.js";
import { summary } from "../dialogs/rule-text.js";
import { client, house, isOnline } from "../session/connection.js";
import { navigate, tableSession } from "../router.js";
import { Dialog, openDialog } from "../ui/dialog.js";
import { Check } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, submitted, useAction } from "../ui/requests.js";
import { CREDIT, blackjackOdds, gameName, limits } from "../ui/words.js";

/** @import {Terms} from "/client/types.js" */

/** @param {{rules: string}} props */
function HostDialog({ rules }) {
  const { run, isBusy, problem } = useAction();
  const host = submitted(({ listed }) =>
    run(async () => {
      const { table } = await client.open(rules, { shared: true, listed: !!listed });
      await navigate(`/table/${table}`);
      if (tableSession.value) openDialog(InviteDialog);
    }),
  );
  return html`
    <${Dialog} title="Host a table">
      <form class="column" onSubmit=${host}>
        <p>${gameName(rules)} for up to five players, with one shoe and one dealer.</p>
        <${Check} label="List it in the lobby" name="listed" defaultChecked />
        <p class="muted">If it isn't listed, only people with its link can find it.</p>
        <${Problem} text=${problem} />
        <button class="button primary" disabled=${isBusy}>Open the table</button>
      </form>
    <//>
  `;
}

/** @param {{terms: Terms}} props */
export function Game({ terms }) {
  const { rules } = terms;
  const { run, isBusy, problem } = useAction();
  const name = gameName(rules.name);
  const isMultiHand = rules.boxes_per_player > 1;
  const quickSeat = async () => navigate(`/table/${(await client.quickSeat(rules.name)).table}`);
  /** @param {string} label @param {() => unknown} act */
  const way = (label, act, look = "small") =>
    html`<button class=${`button ${look}`} disabled=${isBusy || !isOnline.value} onClick=${act}>
      ${label}
    </button>`;
  return html`
    <section class="game" aria-label=${name}>
      <div class="game-banner" data-colour=${isMultiHand ? "green" : "blue"}>
        <div>
          <h3>${name}</h3>
          <p>Blackjack pays ${blackjackOdds(rules)}<br />Stakes ${limits(terms)}</p>
        </div>
        <div class="fan">
          ${(isMultiHand ? ["KS", "AH"] : ["QH", "AC"]).map((card) => html`<i><${CardFace} card=${card} /></i>`)}
          <${ChipStack}
            amount=${(isMultiHand ? 270 : 1175) * CREDIT}
            values=${house.value?.chips ?? []}
          />
        </div>
      </div>
      <div class="column">
        <ul>
          ${summary(rules).map((line) => html`<li>${line}</li>`)}
        </ul>
        ${way(`Play ${name}`, () => navigate(`/play/${rules.name}`), "primary")}
        <div class="row">
          ${way("Quick seat", () => run(quickSeat))}
          ${way("Host a table", () => openDialog(HostDialog, { rules: rules.name }))}
          ${way("Rules", () => openDialog(RulesDialog, { terms }))}
        </div>
        <${Problem} text=${problem} />
      </div>
    </section>
  `;
}
