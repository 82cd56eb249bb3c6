import { house, me } from "../session/connection.js";
import { at } from "../table/geometry.js";
import { Stage } from "../table/stage.js";
import { html } from "../ui/html.js";
import { credits } from "../ui/words.js";
import { Boxes } from "./boxes.js";
import { ChatPanel } from "./chat.js";
import { Clock } from "./clock.js";
import { Dock } from "./dock.js";
import { Offer } from "./offer.js";

/** @import {Geometry} from "../table/geometry.js" */
/** @import {Place} from "../table/layout.js" */
/** @import {Visit} from "./visit.js" */

/** What to do next, while the dealer has no cards. @param {Visit} visit */
function nextStep({ betting, hasWagered, info, state }) {
  const { min_stake } = info.value.terms;
  const stakes = betting.stakes.value;
  if (hasWagered.value) return "Waiting for the other bets";
  if (!betting.boxes.value.length) return "Choose a free box to sit at";
  if (state.value.you.balance < min_stake) return "Rebuy to keep playing";
  if (betting.isRemoving.value) return "Choose a box to take a chip off";
  if (stakes.some(({ amount }) => amount < min_stake)) {
    return `The least that a box takes is ${credits(min_stake)}`;
  }
  return stakes.length ? "Deal when you are ready" : "Place your bets";
}

/** @param {{visit: Visit, geometry: Geometry}} props */
function Prompter({ visit, geometry }) {
  const { swept, hands } = visit.director.scene.value;
  if ((hands.length && !swept) || !visit.mayAct.value) return null;
  const spot = { x: geometry.width / 2, y: geometry.dealerTop + 80 * geometry.cardScale };
  return html`<p class="prompter placed" style=${at(spot)}>${nextStep(visit)}</p>`;
}

/** @param {{visit: Visit}} props */
export function TableScreen({ visit }) {
  const { shared, terms } = visit.info.value;
  /** @param {Geometry} geometry @param {Place[]} places */
  const controls = (geometry, places) => html`
    <${Prompter} visit=${visit} geometry=${geometry} />
    <${Boxes} visit=${visit} geometry=${geometry} />
    <${Offer} visit=${visit} geometry=${geometry} places=${places} />
    ${shared && html`<${Clock} visit=${visit} />`}
  `;
  return html`
    <main class="table-screen">
      <${Stage}
        scene=${visit.director.scene.value}
        terms=${terms}
        me=${me.value}
        controls=${controls}
      />
      <${Dock} visit=${visit} />
      ${shared && house.value?.chat && visit.chat.isOpen.value && html`<${ChatPanel} chat=${visit.chat} />`}
    </main>
  `;
}
