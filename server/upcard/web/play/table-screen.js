import { credits } from "../language/formats.js";
import { t } from "../language/phrases.js";
import { house, me } from "../session/connection.js";
import { at } from "../table/geometry.js";
import { TableView } from "../table/table-view.js";
import { awaited } from "../tournament/text.js";
import { html } from "../ui/html.js";
import { lazy } from "../ui/lazy.js";
import { Boxes } from "./betting/boxes.js";
import { Clock } from "../shared/clock.js";
import { Dock } from "./dock.js";
import { TableOffer } from "./offer.js";
import { isCompeting, seatIn } from "./seat.js";

/** @import {Geometry} from "../table/geometry.js" */
/** @import {Place} from "../table/layout.js" */
/** @import {TableSession} from "./table-session.js" */

const ChatPanel = lazy(async () => (await import("../shared/chat-panel.js")).ChatPanel);

/** What to do next, while the dealer has no cards. @param {TableSession} session */
function nextStep({ betting, deadline, hasWagered, info, isTournament, state }) {
  const { min_stake, max_stake } = info.value.terms;
  const stakes = betting.stakes.value;
  if (hasWagered.value) return t("Waiting for the other bets");
  if (info.value.closing) return t("This table takes no more bets");
  if (isTournament.value && !isCompeting(state.value)) return t("You are watching the tournament");
  if (!betting.boxes.value.length) {
    const isFull = state.value.view.seats.flatMap(({ boxes }) => boxes).length === 5;
    return isFull ? t("Every box is taken, so you are watching") : t("Choose a free box to sit at");
  }
  if (seatIn(state.value)?.sitting_out && !stakes.length) return t("You are sitting out");
  if (state.value.you.balance < min_stake) {
    return state.value.you.last_stakes.length
      ? t("Rebuy to keep playing")
      : t("Bring credits to the table to play");
  }
  if (betting.isRemoving.value) return t("Choose a box to take a chip off");
  if (stakes.some(({ amount }) => amount < min_stake)) {
    return t("The least that a box takes is {amount}", { amount: credits(min_stake) });
  }
  if (stakes.some(({ amount }) => amount > max_stake)) {
    return t("The most that a box takes is {amount}", { amount: credits(max_stake) });
  }
  if (!stakes.length) return t("Place your bets");
  return deadline.value ? t("Press Deal before bets close") : t("Deal when you are ready");
}

/** @param {{session: TableSession, geometry: Geometry}} props */
function NextStep({ session, geometry }) {
  const { swept, hands } = session.animator.scene.value;
  if ((hands.length && !swept) || !session.mayAct.value) return null;
  const spot = { x: geometry.width / 2, y: geometry.dealerTop + 80 * geometry.cardScale };
  return html`<p class="next-step placed" style=${at(spot)}>${nextStep(session)}</p>`;
}

/** Why a tournament's table has no countdown. @param {{session: TableSession, geometry: Geometry}} props */
function Awaited({ session, geometry }) {
  const text = awaited(session.state.value.view.tournament?.waiting_for, null);
  const style = at({ x: geometry.width / 2, y: geometry.middle });
  return text && html`<p class="awaited placed" role="status" style=${style}>${text}</p>`;
}

/** @param {{session: TableSession}} props */
export function TableScreen({ session }) {
  const { shared, terms } = session.info.value;
  /** @param {Geometry} geometry @param {Place[]} places */
  const controls = (geometry, places) => html`
    <${NextStep} session=${session} geometry=${geometry} />
    <${Boxes} session=${session} geometry=${geometry} />
    <${TableOffer} session=${session} geometry=${geometry} places=${places} />
    <${Awaited} session=${session} geometry=${geometry} />
    ${shared && html`<${Clock} session=${session} />`}
  `;
  return html`
    <main class="table-screen">
      <${TableView}
        scene=${session.animator.scene.value}
        terms=${terms}
        me=${me.value}
        controls=${controls}
      />
      <${Dock} session=${session} />
      ${shared && house.value?.chat && session.chat.isOpen.value && html`<${ChatPanel} session=${session} />`}
    </main>
  `;
}
