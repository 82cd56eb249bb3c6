// The betting boxes, with the chips that wait in them and the names of who sits there.

import { credits } from "../../language/formats.js";
import { t, tc } from "../../language/phrases.js";
import { client, me } from "../../session/connection.js";
import { Nameplate } from "../../shared/nameplate.js";
import { at } from "../../table/geometry.js";
import { Stack } from "../../table/wagers.js";
import { classes, html } from "../../ui/html.js";
import { placedStakes } from "../seat.js";
import { SideSpots } from "./side-spots.js";

/** @import {Geometry} from "../../table/geometry.js" */
/** @import {TableSession} from "../table-session.js" */
/** @typedef {{session: TableSession, geometry: Geometry, box: number}} Props */

/** @param {Props & {amount: number}} props */
function OwnBox({ session: { betting }, geometry, box, amount }) {
  const press = (/** @type {MouseEvent} */ event) => betting.press(event, box);
  return html`
    <button
      class=${classes("box placed", { inviting: !betting.stakes.value.length })}
      style=${at(geometry.boxes[box])}
      aria-label=${amount ? t("Bet on box {box}, {amount} staked", { box: box + 1, amount: credits(amount) }) : t("Bet on box {box}", { box: box + 1 })}
      aria-keyshortcuts=${box + 1}
      disabled=${!betting.isOpen.value}
      onClick=${press}
      onContextMenu=${press}
    >
      ${tc("printed in a box", "Bet")}
    </button>
  `;
}

/** @param {Props} props */
function VacantBox({ session, geometry, box }) {
  const held = session.betting.boxes.value.length;
  const maySit = session.isReady.value && held < session.info.value.terms.rules.boxes_per_player;
  return html`
    <button
      class=${classes("box vacant placed", { inviting: !held })}
      style=${at(geometry.boxes[box])}
      aria-label=${t("Sit at box {box}", { box: box + 1 })}
      aria-keyshortcuts=${box + 1}
      disabled=${!maySit}
      onClick=${() => session.send(() => client.sit(box))}
    >
      ${t("Sit")}
    </button>
  `;
}

/** @param {Props} props */
function Box(props) {
  const { session, geometry, box } = props;
  const { betting, animator, info, state } = session;
  const scene = animator.scene.value;
  const seat = state.value.view.seats.find(({ boxes }) => boxes.includes(box));
  // The state on show is from before the deal until that is animated, even if it ends the round.
  const isThisRound = scene.status === "open" || scene.round === state.value.view.round;
  const isDealt = isThisRound && scene.hands.some((hand) => hand.box === box);
  const placed = seat?.player === me.value ? placedStakes(state.value) : (seat?.stakes ?? []);
  const waiting = [...placed, ...betting.stakes.value].find((it) => it.box === box);
  const isSent = placed.length > 0;
  const amount = isDealt ? 0 : (waiting?.amount ?? 0);
  const spot = geometry.boxes[box];

  let ring = null;
  if (betting.boxes.value.includes(box)) ring = html`<${OwnBox} ...${props} amount=${amount} />`;
  else if (seat?.sealed && !isDealt)
    ring = html`<div class="box sealed placed" style=${at(spot)}>${t("Bet in")}</div>`;
  else if (seat || isDealt || session.isTournament.value)
    ring = html`<div class="box taken placed" style=${at(spot)} />`;
  else if (info.value.shared) ring = html`<${VacantBox} ...${props} />`;
  return html`
    ${ring}
    <${SideSpots} ...${props} waiting=${amount ? waiting : undefined} isSent=${isSent} />
    ${seat && html`<${Nameplate} ...${props} seat=${seat} />`}
    ${
      amount > 0 &&
      html`<${Stack}
        kind=${classes("waiting", { unsent: seat && !isSent })}
        amount=${amount}
        chips=${isSent ? undefined : betting.pileOn(box)}
        spot=${spot}
        scale=${geometry.boxRadius / 43}
      />`
    }
  `;
}

/** @param {{session: TableSession, geometry: Geometry}} props */
export const Boxes = (props) =>
  props.geometry.boxes.map((_, box) => html`<${Box} ...${props} box=${box} />`);
