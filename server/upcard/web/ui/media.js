import { signal } from "@preact/signals";

/** Whether a media query matches, as a signal. @param {string} query */
function matches(query) {
  const list = matchMedia(query);
  const isMatched = signal(list.matches);
  list.addEventListener("change", () => (isMatched.value = list.matches));
  return isMatched;
}

/** Upright or sideways. The style sheets use the same sizes. */
export const isPhone = matches("(width < 720px), (height < 480px)");
export const hasMouse = matches("(pointer: fine)");
