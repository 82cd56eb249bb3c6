import htm from "htm";
import { h } from "preact";

/** JSX-like templates. Whatever is interpolated becomes text or a property, never markup. */
export const html = htm.bind(h);

/**
 * The names whose value is true, as a `class` attribute.
 * @param {string} always
 * @param {Record<string, unknown>} sometimes
 */
export function classes(always, sometimes) {
  return [always, ...Object.keys(sometimes).filter((name) => sometimes[name])].join(" ");
}
