// Double clicks, where the first click changes what is under the pointer.

/**
 * A click handler that passes over the second half of a double click, which may land on the
 * next question.
 * @param {() => unknown} act
 */
export const once = (act) => (/** @type {MouseEvent} */ click) => click.detail !== 2 && act();

/** Where a button went away at the first click, the second doesn't press what took its place. */
export function ignoreStrayClicks() {
  /** @type {Element | null} */
  let pressed = null;
  /** @param {MouseEvent} click */
  function check(click) {
    if (click.detail > 1 && pressed?.isConnected === false) {
      click.preventDefault();
      click.stopPropagation();
    } else if (click.target instanceof Element) {
      pressed = click.target.closest("button");
    }
  }
  addEventListener("click", check, { capture: true });
}
