// The page's half of browser.py.

/* global report, beforeAction, hash, jwt */

import { AutoPlay } from "./autoplay.js";
import { Client, Refusal } from "./client.js";
import * as shuffle from "./shuffle.js";

export { chartMove } from "./chart.js";

const objects = new Map();
const hashes = {
  sha256: async (data) => Uint8Array.from(await hash([...data], null)),
  hmacSha256: async (key, data) => Uint8Array.from(await hash([...data], [...key])),
};

function tell(id, signal = null, value = null) {
  return report(id, JSON.parse(JSON.stringify(objects.get(id))), signal, value);
}

export function make(id, kind, [first, ...rest]) {
  const options = rest.at(-1);
  options.beforeAction = options.beforeAction ? (action) => beforeAction(id, action) : undefined;
  options.jwt = options.jwt ? () => jwt(id) : undefined;
  const object =
    kind === "Client" ? new Client(first, ...rest) : new AutoPlay(objects.get(first), ...rest);
  objects.set(id, object);
  for (const signal of Object.keys(object).filter((name) => /^on(?!Frame)/.test(name))) {
    object[signal]((value) => tell(id, signal, value));
  }
  return tell(id);
}

export async function call(id, method, args) {
  try {
    return { value: await objects.get(id)[method](...args) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: [error.code, error.message, error.detail], request: error.request };
  } finally {
    await tell(id);
  }
}

export const checkShuffle = (...args) => shuffle.checkShuffle(hashes, ...args);
export const shuffled = (...args) => shuffle.shuffled(hashes, ...args);

/** As if the device had slept: the time of day jumps, and no timer has fired. */
export function skip(ms, wake) {
  const now = Date.now;
  Date.now = () => now() + ms;
  if (wake) document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}
