// Keeps the client at the table or tournament that the address bar names, or at none.

import { batch, signal } from "@preact/signals";
import { basePath, currentRoute, showRoute } from "./base-path.js";
import { rememberRoute, returnToTable } from "./frame/last-route.js";
import { sentences, t } from "./language/phrases.js";
import { tableSession } from "./play/current-session.js";
import { playOut } from "./shared/parting.js";
import { TableSession } from "./play/table-session.js";
import { replayed } from "./play/replay.js";
import { closeDialog } from "./ui/dialog.js";
import { explain, reasonFor } from "./ui/errors.js";
import { clearMessages, tell, withdraw } from "./ui/messages.js";
import { notify } from "./ui/notices.js";
import { client } from "./session/connection.js";
import { signIn } from "./session/sign-in.js";
import { farewell } from "./shared/departures.js";
import { askGuestForName } from "./shared/guest-name.js";
import { isFramed } from "./site.js";

/** @typedef {{title: string, detail: string, retry?: string, hasNoLobby?: boolean}} Failure */

export const path = signal(currentRoute());
/** Whether the address names a tournament, and the client is watching it. */
export const showsTournament = signal(false);
export const failure = signal(/** @type {Failure | null} */ (null));

const SEAT_TAKEN = {
  title: t("This table is open somewhere else"),
  detail: t("Another tab or device has taken your seat. Your credits and any hand are safe there."),
  retry: t("Take the seat back"),
};
const SIGNED_OUT = {
  title: t("Sign in to play"),
  detail: t("Go to the site that you came from, sign in there, and open the game again."),
};
/** By error code. @type {Record<string, {title: string, retry: string}>} */
const TURNED_AWAY = {
  banned: { title: t("You can't play here"), retry: t("Try again") },
  account_deleted: { title: t("Your account here was deleted"), retry: t("Start again") },
};

let navigations = 0;

/** @param {string} to */
export function navigate(to) {
  showRoute(to);
  return enter();
}

/** Ends the table session, and cancels any navigation that is under way. @param {Failure | null} why */
function closeTable(why) {
  showsTournament.value = false;
  tableSession.value?.end();
  tableSession.value = replayed.value = null;
  failure.value = why;
  closeDialog();
  return ++navigations;
}

/** Goes where the address bar says. */
export async function enter() {
  const navigation = closeTable(null);
  clearMessages();
  if (currentRoute() !== "/") path.value = currentRoute();
  try {
    await signIn();
    if (navigation !== navigations) return;
    const putAside = isFramed ? returnToTable() : null;
    const [, kind, name] = currentRoute().split("/");
    if (kind) path.value = currentRoute();
    if (kind === "play") await client.open(name.toLowerCase(), { key: name.toLowerCase() });
    else if (kind === "t") await watchTournament(name);
    else if (!kind) await leaveTable();
    else if (client.table !== name) await client.join(decoded(name));
    if (navigation !== navigations) return;
    path.value = currentRoute();
    if (kind === "t") return void (showsTournament.value = true);
    if (kind) showTable();
    if (putAside) offerOtherTable(putAside);
    askGuestForName();
  } catch (error) {
    if (navigation === navigations) showFailure(error);
  }
}

/** A standing table's name in an address. Unlike `decodeURIComponent`, a stray % is no error. @param {string} name */
const decoded = (name) =>
  new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name") ?? "";

/** @param {string} route */
function offerOtherTable(route) {
  const action = { label: t("Go to that table"), act: () => navigate(route) };
  tell("entry", t("Your link is for another table, but you have a hand to finish here."), action);
}

function showTable() {
  if (client.state && client.info)
    tableSession.value = new TableSession(client.state, client.info, () => navigate("/"));
}

/** @param {string} code */
async function watchTournament(code) {
  const { title, you } = await client.watchTournament(code);
  if (!title && you?.table) {
    // A host's tournament is played at the table's own address, where play goes on afterwards.
    history.replaceState(history.state, "", `${basePath}/table/${you.table}`);
    await enter();
  } else if (!client.state?.view.tournament) {
    await leaveTable(); // Leaving a tournament's table would give it up.
  }
}

/** Shows another of the tournament's tables, or with null its own page. @param {string | null} table */
export async function changeTable(table) {
  const navigation = navigations;
  if (table && client.table !== table) await client.join(table);
  if (navigation !== navigations) return;
  tableSession.peek()?.end();
  batch(() => {
    tableSession.value = replayed.value = null;
    withdraw("tournament", "round");
    closeDialog();
    if (table) showTable();
  });
}

/** @param {unknown} error */
function showFailure(error) {
  if (client.status === "bad_token") closeTable(SIGNED_OUT);
  else if (client.status === "closed" && client.ending.code in TURNED_AWAY)
    closeTable({
      ...TURNED_AWAY[client.ending.code],
      detail: explain(client.ending),
      hasNoLobby: true,
    });
  else
    closeTable({ title: t("That didn't open"), detail: reasonFor(error), retry: t("Try again") });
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
  if (isFramed) rememberRoute(() => (failure.value ? "/" : path.value));
  client.onLeft(async (left) => {
    const session = tableSession.value;
    if (!session) return;
    if (showsTournament.value) return changeTable(null);
    const why = farewell(left);
    const lastRound = await playOut(session);
    if (tableSession.value !== session) return;
    clearMessages();
    closeTable({ ...why, detail: sentences(lastRound, why.detail) });
  });
  // The chat panel shows its own errors.
  client.onError((error) => error.request !== "chat" && notify(explain(error)));
  client.onStatus((status) => {
    if (status === "seat_taken" && currentRoute() !== "/") closeTable(SEAT_TAKEN);
    else if (status === "seat_taken" || status === "bad_token") enter();
    else if (status === "closed") client.account().catch(showFailure); // It rejects with the cause.
  });
  enter();
}
