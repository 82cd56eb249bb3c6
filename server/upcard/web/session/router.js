// The router: keeps the client at the table that the address bar names, or at none.

import { signal } from "@preact/signals";
import { Visit } from "../play/visit.js";
import { replayed } from "../play/replay.js";
import { closeDialog } from "../ui/dialog.js";
import { notify, reasonFor } from "../ui/notices.js";
import { client } from "./connection.js";

/** @typedef {{title: string, detail: string, retry?: string}} Obstacle */

export const path = signal(location.pathname);
export const visit = signal(/** @type {Visit | null} */ (null));
export const obstacle = signal(/** @type {Obstacle | null} */ (null));

const SEAT_TAKEN = {
  title: "This table is open somewhere else",
  detail: "Another tab or device has taken your seat. Your credits and any hand are safe there.",
  retry: "Take the seat back",
};
const SEAT_FREED = {
  title: "Your seat was freed",
  detail: "You are no longer at this table. Your balance has gone back to your account.",
  retry: "Return to the table",
};

let navigations = 0;

/** @param {string} to */
export function navigate(to) {
  if (to !== location.pathname) history.pushState(null, "", to);
  return enter();
}

/** Ends the current visit, and any navigation that is under way. @param {Obstacle | null} why */
function endVisit(why) {
  visit.value?.end();
  visit.value = replayed.value = null;
  obstacle.value = why;
  closeDialog();
  return ++navigations;
}

/** Goes where the address bar says. */
export async function enter() {
  const navigation = endVisit(null);
  const [, kind, name] = location.pathname.split("/");
  if (kind) path.value = location.pathname;
  try {
    await client.connect();
    if (navigation !== navigations) return;
    if (kind === "play") await client.open(name.toLowerCase(), { key: name.toLowerCase() });
    else if (!kind) await leaveTable();
    else if (client.table !== name) await client.join(name);
    if (navigation !== navigations) return;
    path.value = location.pathname;
    if (kind && client.state && client.info) visit.value = new Visit(client.state, client.info);
  } catch (error) {
    if (navigation === navigations) showFailure(error);
  }
}

/** @param {unknown} error */
function showFailure(error) {
  endVisit({ title: "That didn't open", detail: reasonFor(error), retry: "Try again" });
}

/** Returns the balance to the account. An unfinished private hand waits, and its balance with it. */
async function leaveTable() {
  if (client.table === null) return;
  await client.leave().catch((error) => {
    if (!["hand_in_play", "not_at_table"].includes(error.code)) throw error;
  });
}

export function followRoute() {
  addEventListener("popstate", enter);
  client.onLeft(() => visit.value && endVisit(SEAT_FREED));
  client.onError(({ message }) => notify(message));
  client.onStatus((status) => {
    if (status === "seat_taken" && location.pathname !== "/") endVisit(SEAT_TAKEN);
    else if (status === "seat_taken" || status === "bad_token") enter();
    else if (status === "closed") client.account().catch(showFailure); // A call gets the reason.
  });
  enter();
}
