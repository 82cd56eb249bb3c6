// A box's side-bet spots, with the chips that wait on them.

import { credits } from "../../language/formats.js";
import { t } from "../../language/phrases.js";
import { at } from "../../table/geometry.js";
import { PrintedSpots, spotAbove, spotBeside } from "../../table/side-bets.js";
import { Stack } from "../../table/wagers.js";
import { classes, html } from "../../ui/html.js";
import { sideBetsOf } from "../../ui/side-bets.js";

/** @import {Stake} from "/client/types.js" */
/** @import {Geometry} from "../../table/geometry.js" */
/** @import {TableSession} from "../table-session.js" */

/** @type {Record<string, string>} */
const KEYS = { pairs: "Q", three_card: "W" };

/**
 * @param {{session: TableSession, geometry: Geometry, box: number, waiting?: Stake,
 *   isSent: boolean}} props `waiting` is the box's stake, until it is dealt to.
 */
export function SideSpots({ session, geometry, box, waiting, isSent }) {
  const { betting, animator, info } = session;
  const { rules } = info.value.terms;
  const { hands, swept } = animator.scene.value;
  const isOwn = betting.boxes.value.includes(box);
  const isRaised = geometry.isCompact && isOwn && (swept || !hands.length);
  const hasButtons = geometry.isCompact ? isRaised : isOwn;

  const spots = sideBetsOf(rules).map(({ bet, name }, index, { length }) => {
    const amount = waiting?.side?.[bet] ?? 0;
    const spot = isRaised
      ? spotAbove(length - 1 - index, box, geometry)
      : spotBeside(bet, box, geometry);
    const press = (/** @type {MouseEvent} */ event) => betting.press(event, box, bet);
    const button = html`
      <button
        class=${classes("side-spot placed", { idle: !waiting, staked: amount })}
        style=${at(spot)}
        aria-label=${amount ? t("{bet} on box {box}, {amount} staked", { bet: name, box: box + 1, amount: credits(amount) }) : t("{bet} on box {box}", { bet: name, box: box + 1 })}
        aria-keyshortcuts=${box === betting.latestBox.value ? KEYS[bet] : undefined}
        disabled=${!betting.isOpen.value}
        onClick=${press}
        onContextMenu=${press}
      >
        ${name}
      </button>
    `;
    const stack = html`<${Stack}
      kind=${classes("side waiting", { raised: isRaised, unsent: info.value.shared && !isSent })}
      amount=${amount}
      chips=${isSent ? undefined : betting.pileOn(box, bet)}
      spot=${isRaised ? { x: spot.x + 19, y: spot.y - 5 } : spot}
      scale=${spot.scale}
    />`;
    return html`${hasButtons && button}${amount > 0 && stack}`;
  });
  return html`${!isOwn && html`<${PrintedSpots} rules=${rules} box=${box} geometry=${geometry} />`}
  ${spots}`;
}
