// A button loses the focus while it is disabled. Someone playing by keyboard gets it back.

/** @type {HTMLButtonElement | null} */
let lastByKeyboard = null;

addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLButtonElement) {
    lastByKeyboard = target.matches(":focus-visible") ? target : null;
  }
});

/**
 * Where that button is no longer offered, a group takes the focus, so that one Enter too many
 * does nothing.
 * @param {string} group A selector.
 */
export function restoreFocus(group) {
  if (!lastByKeyboard || !document.activeElement?.matches("body, :disabled")) return;
  const isUsable = lastByKeyboard.isConnected && !lastByKeyboard.disabled;
  const next = isUsable ? lastByKeyboard : document.querySelector(group);
  if (next instanceof HTMLElement) next.focus();
}
