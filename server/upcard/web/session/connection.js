// The page's one client, and what it knows, as signals.

import { batch, computed, signal } from "@preact/signals";
import { Client } from "/client/client.js";
import { basePath } from "../base-path.js";

/** @import {AccountInfo, House, Welcome} from "/client/types.js" */

const TOKEN = "upcard.token";
const CLIENT_ID = "upcard.client";

export const client = new Client(`${location.origin.replace("http", "ws")}${basePath}/ws`, {
  token: localStorage.getItem(TOKEN),
  clientId: sessionStorage.getItem(CLIENT_ID),
});

// A duplicated tab copies session storage, and must not pass for this one. So the id is stored
// only while this page isn't running, for the page that reloads it.
const holdId = () => sessionStorage.removeItem(CLIENT_ID);
const passOnId = () => sessionStorage.setItem(CLIENT_ID, client.clientId);
holdId();
addEventListener("pagehide", passOnId);
addEventListener("pageshow", holdId);
document.addEventListener("freeze", passOnId);
document.addEventListener("resume", holdId);

export const status = signal(client.status);
export const isOnline = computed(() => status.value === "online");
export const house = signal(/** @type {House | null} */ (null));
export const account = signal(/** @type {AccountInfo | Welcome | null} */ (null));
export const me = signal("");

let token = client.token;

client.onStatus((now) => {
  const { welcome } = client;
  batch(() => {
    status.value = now;
    if (now !== "online" || !welcome) return;
    house.value = welcome.house;
    account.value = welcome;
    me.value = welcome.player;
    if (welcome.token !== token) localStorage.setItem(TOKEN, (token = welcome.token));
  });
  // Another tab may have logged in since. Otherwise the next connection makes a new guest.
  const stored = localStorage.getItem(TOKEN);
  if (now === "bad_token" && stored !== token) client.token = token = stored;
});

/** This also refills a player who has nothing left. */
export async function refreshAccount() {
  return (account.value = await client.account());
}
