import { html } from "../ui/html.js";

/** Each outline fills a square from -10 to 10. */
const OUTLINES = {
  S: "M0-10C2.5-5.5 9-2.5 9 2.4 9 7.3 3.2 8 1 4.6 1.2 7.4 2 9 3.6 10H-3.6C-2 9-1.2 7.4-1 4.6-3.2 8-9 7.3-9 2.4-9-2.5-2.5-5.5 0-10Z",
  H: "M0 10C-2.5 5.2-9.5 1-9.5-4.4-9.5-10.4-1.6-11.2 0-5 1.6-11.2 9.5-10.4 9.5-4.4 9.5 1 2.5 5.2 0 10Z",
  D: "M0-10.5Q3.4-4.6 8.2 0 3.4 4.6 0 10.5-3.4 4.6-8.2 0-3.4-4.6 0-10.5Z",
  C: "M-2.6-1.9A4.5 4.5 0 1 1 2.6-1.9 4.5 4.5 0 1 1 1 3.7C1.1 7 2 9 3.6 10H-3.6C-2 9-1.1 7-1 3.7A4.5 4.5 0 1 1-2.6-1.9Z",
};

export const SuitShapes = () =>
  Object.entries(OUTLINES).map(([suit, d]) => html`<path id=${`suit-${suit}`} d=${d} />`);

/** @param {{suit: string, x: number, y: number, size: number, inverted?: boolean}} props */
export function Pip({ suit, x, y, size, inverted }) {
  const transform = `translate(${x} ${y}) scale(${(inverted ? -size : size) / 20})`;
  return html`<use href=${`#suit-${suit}`} transform=${transform} />`;
}
