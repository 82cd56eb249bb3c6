// Values kept in local storage.

import { effect, signal } from "@preact/signals";

/**
 * A signal whose value is kept in local storage.
 * @template T
 * @param {string} name @param {T} initial
 */
export function remembered(name, initial) {
  const key = `upcard.${name}`;
  const kept = signal(
    /** @type {T} */ (JSON.parse(localStorage.getItem(key) ?? "null") ?? initial),
  );
  effect(() => localStorage.setItem(key, JSON.stringify(kept.value)));
  return kept;
}
