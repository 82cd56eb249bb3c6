import { useEffect } from "preact/hooks";
import { CardFace } from "../art/card.js";
import { Chip } from "../art/chip.js";
import { AccountDialog } from "../dialogs/lazy.js";
import { CREDIT, credits } from "../language/formats.js";
import { t } from "../language/phrases.js";
import { reportEndedRounds } from "../shared/absences.js";
import { account, isOnline, me, refreshAccount } from "../session/connection.js";
import { openDialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";
import { useQuery, useRefreshes } from "../ui/requests.js";
import { playerName } from "../ui/words.js";
import { Games } from "./game.js";
import { HoldingRow } from "./holdings.js";
import { SharedTables } from "./shared-tables.js";
import { Tournaments } from "./tournaments.js";
import { TopUp } from "./top-up.js";

/** @import {House} from "/client/types.js" */

const Hero = () => html`
  <div class="hero">
    <div>
      <h2>${t("Blackjack, dealt fair")}</h2>
      <p>
        ${account.value?.sub ? t("Play alone or with friends. Credits are for play only.") : t("Play alone or with friends, with no sign-up. Credits are for play only.")}
      </p>
      <div class="row">
        <button
          class="account-button"
          disabled=${!isOnline.value}
          onClick=${() => openDialog(AccountDialog)}
        >
          <${Chip} value=${100 * CREDIT} />
          <span
            ><b>${t("{amount} credits", { amount: credits(account.value?.account ?? 0) })}</b
            ><bdi>${playerName(account.value?.name)}</bdi></span
          >
        </button>
      </div>
    </div>
    <div class="fan">
      ${["JC", "QD", "KH", "AS"].map((card) => html`<i><${CardFace} card=${card} /></i>`)}
    </div>
  </div>
`;

/** @param {{house: House}} props */
export function LobbyScreen({ house }) {
  const refreshes = useRefreshes();
  const { answer } = useQuery(refreshAccount, [me.value, refreshes]);
  useEffect(() => void (answer && reportEndedRounds(answer.tables)), [answer]);
  const holdings =
    answer &&
    account.value?.tables.filter((it) => it.unfinished || it.tournament || it.balance > 0);
  const leastStake = Math.min(...house.rule_sets.map((it) => it.min_stake));
  const hasRunOut = holdings?.length === 0 && (account.value?.account ?? 0) < leastStake;
  return html`
    <main class="lobby">
      <div class="column">
        <${Hero} />
        ${hasRunOut && html`<${TopUp} />`}
        ${holdings?.map((holding) => html`<${HoldingRow} key=${holding.table} holding=${holding} />`)}
        <div class="lobby-parts">
          <${Games} games=${house.rule_sets} />
          <div class="column"><${SharedTables} refreshes=${refreshes} /><${Tournaments} /></div>
        </div>
      </div>
    </main>
  `;
}
