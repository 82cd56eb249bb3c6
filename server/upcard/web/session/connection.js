// The page's one client, and what it knows, as signals.

import { batch, computed, signal } from "@preact/signals";
import { randomHex } from "/client/bytes.js";
import { Client } from "/client/client.js";
import { basePath } from "../base-path.js";
import { browserStorage, tabStorage } from "./storage.js";

/** @import {AccountInfo, House, Welcome} from "/client/types.js" */

const CLIENT_ID = "client";
const DEVICE = "device";

/** sign-in.js connects it. */
export const client = new Client(`${location.origin.replace("http", "ws")}${basePath}/ws`, {
  device: browserStorage.get(DEVICE) ?? randomHex(16),
  clientId: tabStorage.get(CLIENT_ID),
});
browserStorage.set(DEVICE, client.device);

// A duplicated tab copies session storage, and must not pass for this one. So the id is stored
// only while this page isn't running, for the page that reloads it.
const holdId = () => tabStorage.set(CLIENT_ID, null);
const passOnId = () => tabStorage.set(CLIENT_ID, client.clientId);
holdId();
addEventListener("pagehide", passOnId);
addEventListener("pageshow", holdId);
document.addEventListener("freeze", passOnId);
document.addEventListener("resume", holdId);

export const status = signal(client.status);
export const isOnline = computed(() => status.value === "online");
export const house = signal(/** @type {House | null} */ (null));
export const account = signal(/** @type {AccountInfo | Welcome | null} */ (null));
export const isGuest = computed(() => account.value?.login === null && !account.value.sub);
export const me = signal("");
export const tableChips = signal(/** @type {number[]} */ ([]));

/** The chips in the tray: the table's own, or else the house's. */
export const chips = computed(() =>
  [...new Set(tableChips.value.length ? tableChips.value : house.value?.chips)].sort(
    (a, b) => a - b,
  ),
);

client.onStatus((now) => {
  const { welcome } = client;
  batch(() => {
    status.value = now;
    if (now !== "online" || !welcome) return;
    house.value = welcome.house;
    account.value = welcome;
    me.value = welcome.player;
  });
});

/** This also refills a player who has nothing left. */
export async function refreshAccount() {
  return (account.value = await client.account());
}
