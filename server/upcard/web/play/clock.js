// A shared table's countdown, and who is looking on.

import { useEffect, useState } from "preact/hooks";
import { isOnline } from "../session/connection.js";
import { play } from "../sound/effects.js";
import { closeDialog } from "../ui/dialog.js";
import { classes, html } from "../ui/html.js";
import { count } from "../ui/words.js";

/** @import {Visit} from "./visit.js" */

const URGENT_SECONDS = 5;
const TICK_MS = 200;

/** @param {Visit} visit */
function waitingFor({ state }) {
  const { view, you } = state.value;
  if (you.prompt) return "Your move";
  if (view.active === null) return view.phase === "offers" ? "Offers" : "Bets close";
  const { player } = view.hands[view.active];
  return view.seats.find((seat) => seat.player === player)?.name ?? "Playing";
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

/** @param {{visit: Visit, deadline: {at: number, total: number}}} props */
function Countdown({ visit, deadline }) {
  const left = useTimeLeft(deadline);
  const seconds = Math.ceil(left / 1000);
  const mine = visit.isOnTheClock.value;
  const urgent = mine && seconds <= URGENT_SECONDS;
  useEffect(() => {
    if (urgent) play("tick");
  }, [seconds]);
  return html`
    <div class=${classes("countdown", { mine, urgent })} role="timer">
      <b style=${{ "--left": left / deadline.total }}>${seconds}</b><bdi>${waitingFor(visit)}</bdi>
    </div>
  `;
}

/** @param {{visit: Visit}} props */
export function Clock({ visit }) {
  const deadline = isOnline.value && !visit.director.busy.value && visit.deadline.value;
  const { watchers } = visit.state.value.view;
  return html`
    ${deadline && html`<${Countdown} visit=${visit} deadline=${deadline} />`}
    ${watchers > 0 && html`<p class="watchers">${count(watchers, "watcher")}</p>`}
  `;
}

/** @param {{deadline: {at: number}}} props */
const Seconds = ({ deadline }) => html`<b>${Math.ceil(useTimeLeft(deadline) / 1000)}</b>`;

/**
 * Tells a player in a dialog that the table is waiting. The dialog stays open, because the rest
 * of a password, typed at the table, would play the hand.
 * @param {{visit: Visit}} props
 */
export const Reminder = ({ visit }) =>
  visit.isOnTheClock.value &&
  html`
    <div class="reminder row">
      <${Seconds} deadline=${visit.deadline.value} />
      <p role="alert">${visit.prompt.value ? "It's your move" : "Bets are closing"}</p>
      <button class="button small" onClick=${closeDialog}>Back to the table</button>
    </div>
  `;
