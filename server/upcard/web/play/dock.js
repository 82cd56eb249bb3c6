// Under the table: the balance, the chips, and the buttons.

import { useEffect, useRef } from "preact/hooks";
import { Chip } from "../art/chip.js";
import { Icon } from "../art/icons.js";
import { BuyInDialog } from "../dialogs/buy-in.js";
import { credits, signedCredits } from "../language/formats.js";
import { t, tn } from "../language/phrases.js";
import { chips, me } from "../session/connection.js";
import { coaching, gradesOnly } from "../session/options.js";
import { EarlyMoves, waitingHands } from "../shared/early-moves.js";
import { TableBar } from "../shared/table-bar.js";
import { totalsFor } from "../table/scene.js";
import { openDialog } from "../ui/dialog.js";
import { classes, html } from "../ui/html.js";
import { reveal } from "../ui/scrolling.js";
import { lazy } from "../ui/lazy.js";
import { spokenTotal } from "../ui/words.js";
import { Actions } from "./actions.js";
import { chip, pickChip, totalOf } from "./betting/betting.js";
import { Advice } from "./coach.js";
import { DockOffer } from "./offer.js";
import { placedStakes, seatIn, standingIn } from "./seat.js";

/** @import {IconName} from "../art/icons.js" */
/** @typedef {{session: import("./table-session.js").TableSession}} Props */

const CountQuestion = lazy(
  async () => (await import("../trainer/counting/table-coach.js")).CountQuestion,
);

/** @param {Props & {balance: number}} props */
const Balance = ({ session, balance }) => html`
  <p class="balance" role="group" aria-label=${t("Balance")}>
    <span>${t("Balance")}</span><b key=${balance}>${credits(balance)}</b>
  </p>
  <button
    class="button small"
    aria-keyshortcuts="B"
    disabled=${!session.isReady.value || session.info.value.closing}
    onClick=${() => openDialog(BuyInDialog, { session })}
  >
    ${t("Rebuy")}
  </button>
`;

/** @param {Props & {balance: number}} props */
const TournamentChips = ({ session: { state }, balance }) => html`
  <p class="balance" role="group" aria-label=${t("Tournament chips")}>
    <span>${t("Chips")}</span
    ><b key=${balance}>${standingIn(state.value) ? credits(balance) : "–"}</b>
  </p>
  <p class="set-aside">${t("Your credits aren't in play")}</p>
`;

/** @param {Props} props */
function Wallet({ session }) {
  const scene = session.animator.scene.value;
  const waiting = totalOf([...session.betting.stakes.value, ...placedStakes(session.state.value)]);
  const isNewRound = scene.swept || (waiting > 0 && !session.animator.isDealtIn.value);
  const { staked, returned } =
    isNewRound || scene.status === "void"
      ? { staked: waiting, returned: 0 }
      : totalsFor(scene, me.value);
  // "Paid 0" would read as a loss before the round has ended.
  const isSettled = !isNewRound && scene.status === "over" && staked > 0;
  return html`
    <div class="wallet">
      <${session.isTournament.value ? TournamentChips : Balance}
        session=${session}
        balance=${scene.balance}
      />
      <p class="meter" role="group" aria-label=${t("Total bet")}>
        <span>${t("Bet")}</span><b>${credits(staked)}</b>
      </p>
      <p class="meter" role="group" aria-label=${t("Paid")}>
        <span>${t("Paid")}</span><b>${isSettled || returned ? credits(returned) : "–"}</b>
      </p>
    </div>
  `;
}

/** @param {Props} props */
function Tray({ session: { betting } }) {
  const place = chips.value.indexOf(chip.value);
  const rack = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    // An operator may set more chips than fit.
    reveal(rack.current?.children[place]);
  }, [place]);
  /** @param {number} step @param {string} name @param {IconName} icon @param {string} key */
  const stepper = (step, name, icon, key) => html`
    <button
      class="round"
      aria-label=${name}
      aria-keyshortcuts=${key}
      disabled=${!chips.value[place + step]}
      onClick=${() => pickChip(chips.value[place + step])}
    >
      <${Icon} name=${icon} />
    </button>
  `;
  return html`
    <div class="tray" role="group" aria-label=${t("Chips")}>
      ${stepper(-1, t("Decrease chip"), "minus", "-")}
      <div class="chips" ref=${rack}>
        ${chips.value.map(
          (value) => html`
            <button
              aria-label=${t("Chip {amount}", { amount: credits(value) })}
              aria-pressed=${value === chip.value}
              onClick=${() => pickChip(value)}
            >
              <${Chip} value=${value} />
            </button>
          `,
        )}
      </div>
      ${stepper(1, t("Increase chip"), "plus", "Plus")}
      <button
        class="round"
        aria-label=${t("Remove chips")}
        title=${t("Remove chips: a tap on a box takes one off")}
        aria-pressed=${betting.isRemoving.value}
        disabled=${!betting.isOpen.value || !betting.stakes.value.length}
        onClick=${() => (betting.isRemoving.value = !betting.isRemoving.value)}
      >
        <${Icon} name="remove" />
      </button>
    </div>
  `;
}

/** @param {Props["session"]} session */
const waitsForNextRound = ({ state, hasWagered }) =>
  state.value.view.phase !== "betting" && !!seatIn(state.value) && !hasWagered.value;

/** Whether the round needs the moves, and not the chips. @param {Props["session"]} session */
const isPlaying = ({ animator, autoplayProgress }) =>
  animator.isDealtIn.value && !autoplayProgress.value;

/** A phone's totals are small, so the hand in play is repeated under the moves. @param {Props} props */
function Situation({ session }) {
  const { hands, active, dealer } = session.animator.scene.value;
  const hand = hands[active ?? -1];
  if (hand?.player !== me.value || session.state.value.you.prompt?.kind !== "play") return null;
  const totals = { hand: spokenTotal(hand), upcard: dealer.total === 11 ? "A" : dealer.total };
  return html`<p class="situation" aria-hidden="true">${t("{hand} against {upcard}", totals)}</p>`;
}

/** The chip tray, or in its place the coach's advice, early moves, AutoPlay's progress, or why betting must wait. @param {Props} props */
function Slot({ session }) {
  const { autoplay, coach } = session;
  const progress = session.autoplayProgress.value;
  if (coach.advice.value) return html`<${Advice} advice=${coach.advice.value} />`;
  if (!progress && waitingHands(session.state.value).length)
    return html`<${EarlyMoves} session=${session} />`;
  if (!progress && waitsForNextRound(session)) {
    return html`<p class="next-round" role="status">
      ${t("This round began without you. You can bet as soon as it ends.")}
    </p>`;
  }
  if (!progress) return html`<${Tray} session=${session} /><${Situation} session=${session} />`;
  return html`
    <div class="autoplay">
      <p>
        <b>${tn(progress.roundsLeft, "{count} round left", "{count} rounds left")}</b>
        <span class="muted"
          >${t("AutoPlay result {net}", { net: signedCredits(progress.net) })}</span
        >
      </p>
      <button
        class="button primary"
        aria-keyshortcuts="A"
        disabled=${autoplay.isStopping.value}
        onClick=${() => autoplay.stop()}
      >
        <${Icon} name="stop" />${t("Stop")}
      </button>
    </div>
  `;
}

/** @param {Props} props */
export const Dock = ({ session }) => html`
  <div
    class=${classes("dock", { playing: isPlaying(session), coached: coaching.value && !gradesOnly.value })}
  >
    ${session.info.value.shared && html`<${TableBar} session=${session} />`}
    <${Wallet} session=${session} />
    <div class="slot">
      <${Slot}
        session=${session}
      />${session.coach.coachesCount.value && html`<${CountQuestion} session=${session} />`}
    </div>
    <${Actions} session=${session} />
    <${DockOffer} session=${session} />
  </div>
`;
