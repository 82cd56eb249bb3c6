// Insurance and even money: one panel for all hands, or a small one at each. On a phone the table
// is scaled down too far for a finger, so the panel goes in the dock, and an arrow marks the hands.

import { useLayoutEffect, useRef } from "preact/hooks";
import { credits } from "../language/formats.js";
import { t, tn } from "../language/phrases.js";
import { at, clamp } from "../table/geometry.js";
import { offerFocus, takesText } from "../ui/focus.js";
import { classes, html } from "../ui/html.js";
import { isPhone } from "../ui/media.js";
import { CHOICE_NAMES } from "../ui/words.js";

/** @import {Prompt} from "/client/types.js" */
/** @import {Geometry} from "../table/geometry.js" */
/** @import {Place} from "../table/layout.js" */
/** @import {TableSession} from "./table-session.js" */
/** @typedef {{session: TableSession, geometry: Geometry, places: Place[]}} Props */

/** @type {Record<string, string>} */
const KEYS = { yes_to_all: "Y", no_to_all: "N", per_hand: "E", yes: "Y", no: "N" };

/**
 * Places the panel just above any cards that it would cover.
 * @param {Place | null} hand The hand that it points at. @param {Props} props
 */
function position(hand, { geometry, places }) {
  const width = geometry.isCompact ? (hand ? 270 : 376) : hand ? 340 : 620;
  const aim = hand?.x ?? geometry.width / 2;
  const x = clamp(width / 2 + 4, aim, geometry.width - width / 2 - 4);
  const beneath = places.filter((place) => Math.abs(place.x - x) < (width + place.width) / 2);
  const y = Math.min(hand?.top ?? geometry.playersTop, ...beneath.map(({ top }) => top)) - 10;
  return { ...at({ x, y }), "--width": `${width}px`, "--aim": `${aim - x}px` };
}

/** @param {number} stake @param {number} box From 1, or 0 for all. @param {number} hands */
function insuranceTerms(stake, box, hands) {
  const amount = credits(stake / 2);
  if (box) return t("Costs {amount} on box {box}", { amount, box });
  return tn(hands, "Costs {amount} for {count} hand", "Costs {amount} for {count} hands", {
    amount,
  });
}

/** @type {typeof insuranceTerms} */
function evenMoneyTerms(stake, box, hands) {
  const amount = credits(stake);
  if (box) return t("Win {amount} now on box {box}", { amount, box });
  return tn(hands, "Win {amount} now for {count} hand", "Win {amount} now for {count} hands", {
    amount,
  });
}

/** @param {{session: TableSession, prompt: Prompt, style?: object}} props */
function Panel({ session, prompt, style }) {
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    if (!takesText(document.activeElement)) offerFocus(panel.current);
  }, []);

  const { hands } = session.state.value.view;
  const asked = hands.filter(({ box }) => prompt.boxes.includes(box));
  const stake = asked.reduce((sum, hand) => sum + hand.stake, 0);
  const single = prompt.options.includes("yes");
  const box = asked[0].box + 1;
  const isInsurance = prompt.kind === "insurance";
  const title = isInsurance ? t("Insurance") : t("Even Money");
  const terms = (isInsurance ? insuranceTerms : evenMoneyTerms)(
    stake,
    single ? box : 0,
    asked.length,
  );
  return html`
    <div
      ref=${panel}
      class=${classes("offer", { single })}
      style=${style}
      role="dialog"
      aria-label=${single ? t("{offer}, box {box}", { offer: title, box }) : title}
      aria-describedby="offer-terms"
      tabindex="-1"
    >
      <div>
        <h2>${title}</h2>
        <p id="offer-terms">${terms}</p>
      </div>
      <div class="row">
        ${prompt.options.map(
          (choice, index) => html`
            <button
              class=${classes("button", { primary: !index, advised: choice === session.coach.best.value })}
              aria-keyshortcuts=${KEYS[choice]}
              disabled=${!session.prompt.value}
              onClick=${(/** @type {MouseEvent} */ click) => session.choose(choice, click)}
            >
              ${CHOICE_NAMES[choice]}
            </button>
          `,
        )}
      </div>
    </div>
  `;
}

/** The offer that is the player's to answer. @param {TableSession} session */
function openOffer({ state, animator, autoplayProgress }) {
  const { prompt } = state.value.you;
  return prompt?.kind === "play" || animator.busy.value || autoplayProgress.value ? null : prompt;
}

/** @param {Props} props */
export function TableOffer(props) {
  const { session, places } = props;
  const prompt = openOffer(session);
  if (!prompt) return null;
  const { hands } = session.state.value.view;
  const asked = places.filter((_, index) => prompt.boxes.includes(hands[index]?.box));
  if (isPhone.value) {
    return asked.map(
      ({ x, top }) =>
        html`<div class="hand placed" style=${{ ...at({ x, y: top }), "--height": "0px" }}>
          <i class="arrow" />
        </div>`,
    );
  }
  const style = position(prompt.options.includes("yes") ? asked[0] : null, props);
  return html`<${Panel} key=${prompt.id} session=${session} prompt=${prompt} style=${style} />`;
}

/** @param {{session: TableSession}} props */
export function DockOffer({ session }) {
  const prompt = isPhone.value && openOffer(session);
  return prompt && html`<${Panel} key=${prompt.id} session=${session} prompt=${prompt} />`;
}
