// A card is 100 by 140.

import { useMemo } from "preact/hooks";
import { html } from "../ui/html.js";
import { CourtFigures } from "./courts.js";
import { Pip, SuitShapes } from "./suits.js";

/** @param {number[]} heights */
const sides = (...heights) => heights.flatMap((y) => [34, 66].map((x) => [x, y]));
/** @param {number[]} heights */
const middle = (...heights) => heights.map((y) => [50, y]);

/** @type {Record<string, number[][]>} */
const PIPS = {
  2: middle(30, 110),
  3: middle(30, 70, 110),
  4: sides(30, 110),
  5: [...sides(30, 110), ...middle(70)],
  6: sides(30, 70, 110),
  7: [...sides(30, 70, 110), ...middle(50)],
  8: [...sides(30, 70, 110), ...middle(50, 90)],
  9: [...sides(28, 56, 84, 112), ...middle(70)],
  T: [...sides(28, 56, 84, 112), ...middle(42, 98)],
};
const HALF_TURN = "rotate(180 50 70)";

/** The shapes that every card refers to. The page holds one copy. */
export const CardShapes = () => html`
  <svg class="shapes" aria-hidden="true">
    <defs>
      <${SuitShapes} />
      <${CourtFigures} />
    </defs>
  </svg>
`;

/** @param {{rank: string, x: number, y: number, size: number}} props */
function Rank({ rank, x, y, size }) {
  const narrowed = rank === "T" && { textLength: size * 0.86, lengthAdjust: "spacingAndGlyphs" };
  return html`<text x=${x} y=${y} font-size=${size} ...${narrowed}>${narrowed ? 10 : rank}</text>`;
}

/** @param {{rank: string, suit: string}} props */
function Centre({ rank, suit }) {
  if (rank in PIPS) {
    return PIPS[rank].map(
      ([x, y]) => html`<${Pip} suit=${suit} x=${x} y=${y} size=${20} inverted=${y > 70} />`,
    );
  }
  if (rank === "A") {
    return html`
      <circle class="halo" cx="50" cy="70" r="30" />
      <circle class="halo beaded" cx="50" cy="70" r="33.5" />
      <${Pip} suit=${suit} x=${50} y=${69} size=${40} />
    `;
  }
  const half = html`
    <use href=${`#court-${rank}`} transform="translate(21.5 16.8) scale(.475)" />
    <${Pip} suit=${suit} x=${29} y=${24} size=${10} />
  `;
  return html`
    <rect class="frame" x="22" y="15" width="56" height="110" rx="3" />
    ${half}<g transform=${HALF_TURN}>${half}</g>
  `;
}

/** @param {{rank: string, suit: string}} props */
function FullFace({ rank, suit }) {
  const corner = html`
    <${Rank} rank=${rank} x=${12} y=${23} size=${22} />
    <${Pip} suit=${suit} x=${12} y=${35} size=${14} />
  `;
  return html`${corner}<g transform=${HALF_TURN}>${corner}</g>
    <${Centre} rank=${rank} suit=${suit} />`;
}

/**
 * For cards too small for pips: a large index, and one picture.
 * @param {{rank: string, suit: string}} props
 */
function BoldFace({ rank, suit }) {
  return html`
    ${
      "JQK".includes(rank)
        ? html`<use href=${`#court-${rank}`} transform="translate(13 58) scale(.7)" />`
        : html`<${Pip} suit=${suit} x=${62} y=${100} size=${54} />`
    }
    <${Rank} rank=${rank} x=${19} y=${35} size=${39} />
    <${Pip} suit=${suit} x=${19} y=${54} size=${25} />
  `;
}

/** @param {{card: string, bold?: boolean}} props */
export function CardFace({ card: [rank, suit], bold }) {
  const draw = () => html`
    <svg class=${`card-face suit-${suit}`} viewBox="0 0 100 140" aria-hidden="true">
      <${bold ? BoldFace : FullFace} rank=${rank} suit=${suit} />
    </svg>
  `;
  return useMemo(draw, [rank, suit, bold]);
}

/** @param {{design?: string}} props Without a `design`, the one that the player chose. */
export const CardBack = ({ design }) => html`
  <div class="card-back" data-back=${design}>
    <svg viewBox="-20 -20 40 40" aria-hidden="true">
      <circle r="18" />
      <circle r="15" />
      <${Pip} suit="S" x=${0} y=${-0.5} size=${18} />
    </svg>
  </div>
`;
