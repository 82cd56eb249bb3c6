// A shared table's countdown, and its count of watchers.

import { useEffect, useState } from "preact/hooks";
import { t, tn } from "../language/phrases.js";
import { isOnline } from "../session/connection.js";
import { play } from "../sound/effects.js";
import { closeDialog } from "../ui/dialog.js";
import { classes, html } from "../ui/html.js";
import { MessageOn } from "../ui/messages.js";
import { playerName } from "../ui/words.js";

/** @import {TableSession} from "../play/table-session.js" */

const URGENT_SECONDS = 5;
const TICK_MS = 200;

/** @param {TableSession} session */
function waitingFor({ state }) {
  const { view, you } = state.value;
  if (you.prompt) return t("Your move");
  if (view.active === null) return view.phase === "offers" ? t("Offers") : t("Bets close");
  const { player } = view.hands[view.active];
  return playerName(view.seats.find((seat) => seat.player === player)?.name) || t("Playing");
}

/** The milliseconds left, kept up to date. @param {{at: number}} deadline */
function useTimeLeft(deadline) {
  const [, redraw] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => redraw(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return Math.max(0, deadline.at - performance.now());
}

/** @param {{session: TableSession, deadline: {at: number, total: number}}} props */
function Countdown({ session, deadline }) {
  const left = useTimeLeft(deadline);
  const seconds = Math.ceil(left / 1000);
  const mine = session.isOnTheClock.value;
  // The table has stopped waiting for this player, but takes their bet until it deals.
  const isLastCall = !seconds && session.betting.isOpen.value;
  const urgent = mine && seconds <= URGENT_SECONDS;
  useEffect(() => {
    if (urgent) play("tick");
  }, [seconds]);
  return html`
    <div class=${classes("countdown", { mine, urgent })} role="timer">
      <b style=${{ "--left": left / deadline.total }}>${seconds}</b
      ><bdi>${isLastCall ? t("Last call") : waitingFor(session)}</bdi>
    </div>
  `;
}

/** @param {{session: TableSession}} props */
export function Clock({ session }) {
  const deadline = isOnline.value && !session.animator.busy.value && session.deadline.value;
  const { watchers } = session.state.value.view;
  return html`
    ${deadline && html`<${Countdown} session=${session} deadline=${deadline} />`}
    ${watchers > 0 && html`<p class="watchers">${tn(watchers, "{count} watcher", "{count} watchers")}</p>`}
  `;
}

/** @param {{deadline: {at: number}}} props */
const Seconds = ({ deadline }) => html`<b>${Math.ceil(useTimeLeft(deadline) / 1000)}</b>`;

/**
 * Tells a player whose controls are covered that the table is waiting. What covers them stays
 * open, because the rest of a password or a chat line, typed at the table, would play the hand.
 * @param {{session: TableSession, back: () => void}} props
 */
export const Reminder = ({ session, back }) =>
  session.isOnTheClock.value &&
  html`
    <div class="reminder row">
      <${Seconds} deadline=${session.deadline.value} />
      <p role="alert">${session.prompt.value ? t("It's your move") : t("Bets are closing")}</p>
      <button class="button small" onClick=${back}>${t("Back to the table")}</button>
    </div>
  `;

/** @param {{session: TableSession}} props */
export const DialogReminder = ({ session }) =>
  session.isOnTheClock.value
    ? html`<${Reminder} session=${session} back=${closeDialog} />`
    : html`<${MessageOn} topic="idle" />`;
