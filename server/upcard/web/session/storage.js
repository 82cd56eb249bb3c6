// What the browser keeps between visits. Where site data is blocked or full, nothing is kept.

import { effect, signal } from "@preact/signals";
import { isFramed } from "../site.js";

/** @param {() => Storage} area Even naming a blocked one throws. */
const guarded = (area) => ({
  /** @param {string} name */
  get(name) {
    try {
      return area().getItem(`upcard.${name}`);
    } catch {
      return null;
    }
  },
  /** @param {string} name @param {string | null} text Null removes it. */
  set(name, text) {
    try {
      if (text === null) area().removeItem(`upcard.${name}`);
      else area().setItem(`upcard.${name}`, text);
    } catch {
      // The page carries on from memory.
    }
  },
});

export const browserStorage = guarded(() => localStorage);
export const tabStorage = guarded(() => sessionStorage);

/**
 * A frame's history entry, which outlasts a reload of the frame even where storage is blocked.
 * Its parent can't read it. Outside a frame it keeps nothing.
 */
export const frameStorage = {
  /** @param {string} name @returns {string | null} */
  get: (name) => (isFramed ? (history.state?.[name] ?? null) : null),
  /** @param {string} name @param {string | null} text */
  set(name, text) {
    if (isFramed && text !== this.get(name))
      history.replaceState({ ...history.state, [name]: text }, "");
  },
};

/**
 * A signal whose value is kept in local storage. It follows other tabs, so as not to undo them.
 * @template T
 * @param {string} name @param {T} initial
 */
export function remembered(name, initial) {
  const kept = signal(initial);
  let stored = JSON.stringify(initial);
  function load() {
    const text = browserStorage.get(name);
    if (text !== null && text !== stored) kept.value = JSON.parse((stored = text)) ?? initial;
  }
  load();
  addEventListener("storage", load);
  addEventListener("pageshow", load);
  effect(() => {
    const text = JSON.stringify(kept.value);
    if (text !== stored) browserStorage.set(name, (stored = text));
  });
  return kept;
}
