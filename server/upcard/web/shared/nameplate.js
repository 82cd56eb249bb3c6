// Who sits at a box, and how they are doing.

import { Icon } from "../art/icons.js";
import { credits, signedCredits } from "../language/formats.js";
import { t } from "../language/phrases.js";
import { runningTournament } from "../play/seat.js";
import { client, me } from "../session/connection.js";
import { at } from "../table/geometry.js";
import { classes, html } from "../ui/html.js";
import { playerName } from "../ui/words.js";

/** @import {Seat, State} from "/client/types.js" */
/** @import {Geometry} from "../table/geometry.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

/** What a seat has won or lost on this visit. @param {{net: number}} props */
export const Net = ({ net }) =>
  html`<b class=${net > 0 ? "gain" : net < 0 ? "loss" : ""}>${signedCredits(net)}</b>`;

export const HostMark = () =>
  html`<i role="img" aria-label=${t("Host")}><${Icon} name="host" /></i>`;

/** A tournament's chips, or else the visit's result. @param {State} state @param {Seat} seat */
function score(state, { player, net }) {
  const standing = runningTournament(state)?.standings.find((it) => it.player === player);
  if (standing)
    return html`<b title=${t("Chips after the last round")}>${credits(standing.chips)}</b>`;
  return !!net && html`<span title=${t("Result of this visit")}><${Net} net=${net} /></span>`;
}

/** @param {{session: ShownTable, geometry: Geometry, box: number, seat: Seat}} props */
export function Nameplate({ session, geometry, box, seat }) {
  const state = session.state.value;
  const { x, y } = geometry.boxes[box];
  const mine = seat.player === me.value;
  const isFirstBox = box === seat.boxes[0];
  const spot = { x, y: y + geometry.boxRadius + (geometry.isCompact ? 15 : 22) };
  const absence = seat.away ? t("away") : seat.sitting_out && t("sitting out");
  const name = playerName(seat.name);
  const isAtRisk = mine && state.you.boxes_at_risk?.includes(box);
  return html`
    <div class=${classes("nameplate placed", { mine, risky: isAtRisk })} style=${at(spot)}>
      ${isFirstBox && seat.player === state.view.host && html`<${HostMark} />`}
      <bdi title=${name}>${mine && geometry.isCompact ? t("You") : name}</bdi>
      ${
        mine &&
        !geometry.isCompact && // There it would be too small to press. The Players dialog has one too.
        !session.isTournament.value &&
        html`
          <button
            aria-label=${t("Leave box {box}", { box: box + 1 })}
            disabled=${!session.mayAct.value || session.hasWagered.value}
            onClick=${() => session.send(() => client.unsit(box))}
          >
            <${Icon} name="close" />
          </button>
        `
      }
      <small>${absence && html`<em>${absence}</em>`}${isFirstBox && score(state, seat)}</small>
    </div>
  `;
}
