// Tells a player who was sent home from a table why, and what came back: at once, or at their next
// visit on any device.

import { effect } from "@preact/signals";
import { account, client } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { tell } from "../ui/messages.js";
import { credits, moment } from "../ui/words.js";

/** @import {Departure, Left} from "/client/types.js" */

const KEPT = 20;
const NEWS_FOR_MS = 7 * 24 * 3600_000;
/** Allows for this device's clock being behind the server's. */
const CLOCK_MARGIN_MS = 2000;

/** @type {Record<string, {title: string, cause: string, retry?: string}>} */
const REASONS = {
  idle: {
    title: "Your seat was freed",
    cause: "you had done nothing there for a while",
    retry: "Return to the table",
  },
  away: {
    title: "Your place was freed",
    cause: "you were away, and someone else needed the place",
    retry: "Return to the table",
  },
  removed: { title: "The host has removed you", cause: "its host removed you" },
  banned: { title: "You were taken off the table", cause: "the casino took you off it" },
  closed: { title: "This table has closed", cause: "it closed" },
};

/** For each table, the time up to which its departures have been told in this browser. */
const told = remembered("departures", /** @type {[string, number][]} */ ([]));

/** @param {string} table @param {number} time */
function markTold(table, time) {
  const others = told.peek().filter(([other]) => other !== table);
  told.value = [/** @type {[string, number]} */ ([table, time]), ...others].slice(0, KEPT);
}

/** @param {number | null | undefined} returned */
const refund = (returned) =>
  returned ? ` Your balance of ${credits(returned)} went back to your account.` : "";

/** The screen for a player who has just been sent home. @param {Left} left */
export function farewell({ table, reason, returned }) {
  markTold(table, Date.now() + CLOCK_MARGIN_MS);
  const known = REASONS[reason ?? ""];
  if (!known) {
    const detail = "Any balance that you had here has gone back to your account.";
    return { title: "You are no longer at this table", detail, retry: "Return to the table" };
  }
  const { title, cause, retry } = known;
  const rest = refund(returned) || " Any balance goes back to your account once its round is over.";
  return { title, retry, detail: `You are no longer at this table: ${cause}.${rest}` };
}

/** @param {Departure} departure */
function isNews({ table, time_ms }) {
  const since = told.peek().find(([other]) => other === table)?.[1] ?? Date.now() - NEWS_FOR_MS;
  return time_ms > since && table !== client.table; // At that table, `left` is on its way.
}

/** @param {Departure} departure */
function sentence({ reason, returned, time_ms }) {
  const cause = REASONS[reason] ? `: ${REASONS[reason].cause}` : "";
  const when = moment(new Date(time_ms).toISOString());
  return `Your place at a table was freed (${when})${cause}.${refund(returned)}`;
}

export function announceDepartures() {
  effect(() => {
    const news = account.value?.departures?.filter(isNews) ?? [];
    if (news.length) tell("departure", news.map(sentence).join(" "));
    for (const { table, time_ms } of news) markTold(table, time_ms);
  });
}
