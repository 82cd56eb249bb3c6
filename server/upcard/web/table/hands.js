// The cards on the felt, and the label under each hand.

import { CardBack, CardFace } from "../art/card.js";
import { classes, html } from "../ui/html.js";
import { cardName, outcomeName } from "../ui/words.js";
import { at } from "./geometry.js";

/** @import {Geometry} from "./geometry.js" */
/** @import {Place} from "./layout.js" */
/** @import {Hand, Pile, Scene} from "./scene.js" */
/** @typedef {{scene: Scene, places: Place[], geometry: Geometry}} Props The dealer's place is first. */

/**
 * One flat list in dealing order, so that a card keeps its element when it is split off.
 * @param {Props} props
 */
export function Cards({ scene, places, geometry }) {
  const cards = [scene.dealer, ...scene.hands].flatMap((pile, owner) =>
    pile.cards.map((card, index) => ({ ...card, owner, index })),
  );
  cards.sort((a, b) => a.id - b.id);
  return html`
    <div class="cards" aria-hidden="true">
      ${cards.map(({ id, face, lag, owner, index }) => {
        const { size, cards: spots } = places[owner];
        const style = {
          ...at(scene.swept ? geometry.discards : spots[index]),
          "--scale": scene.swept ? geometry.shoe.scale * 0.7 : size.scale,
          "--lag": lag,
          zIndex: index,
        };
        const looks = {
          down: !face || scene.swept,
          peeked: !face && scene.peeking,
          swept: scene.swept,
          beaten: ["bust", "lose", "surrender"].includes(scene.hands[owner - 1]?.outcome ?? ""),
        };
        return html`
          <div key=${id} class=${classes("card", looks)} style=${style} data-card=${face}>
            <${CardBack} />
            ${face && !scene.swept && html`<${CardFace} card=${face} bold=${size.bold} />`}
          </div>
        `;
      })}
    </div>
  `;
}

/**
 * @param {{name: string, pile: Pile, place: Place, result: string | null, isOpen: boolean,
 *   isActive?: boolean}} props
 */
function Label({ name, pile, place, result, isOpen, isActive }) {
  const { total, soft, cards } = pile;
  const showsTotal = result !== "blackjack" && result !== "even_money";
  return html`
    <div
      class="hand placed"
      role="group"
      aria-label=${name}
      aria-current=${isActive}
      style=${{ ...at({ x: place.x, y: place.bottom }), "--height": `${place.bottom - place.top}px` }}
    >
      ${isActive && html`<i class="arrow" />`}
      <span class="unseen">
        ${cards.map(({ face }) => (face ? cardName(face) : "a card face down")).join(", ")}
      </span>
      ${
        total > 0 &&
        html`
          <span class="label" data-result=${result}>
            ${
              showsTotal &&
              html`<b class="total"
                >${soft && isOpen && total < 21 ? `${total - 10} / ${total}` : total}</b
              >`
            }
            ${result && html`<span class="result">${outcomeName(result)}</span>`}
          </span>
        `
      }
    </div>
  `;
}

/** @param {Pile} pile */
const isNatural = ({ total, cards }) => total === 21 && cards.length === 2;

/** A blackjack is called as soon as it lands. @param {Hand} hand @param {Scene} scene */
function handsResult(hand, { hands, status }) {
  if (status === "void") return "void";
  const isSplit = hands.some((other) => other !== hand && other.box === hand.box);
  return hand.outcome ?? (isNatural(hand) && !isSplit ? "blackjack" : null);
}

/** @param {Scene} scene */
function dealersResult({ dealer, status }) {
  if (status === "void") return "void";
  if (isNatural(dealer)) return "blackjack";
  return dealer.total > 21 ? "bust" : null;
}

/** @param {Hand} hand @param {Hand[]} hands */
function handName(hand, hands) {
  const inBox = hands.filter(({ box }) => box === hand.box);
  return `Hand ${hand.box + 1}${inBox.length > 1 ? "ABCD"[inBox.indexOf(hand)] : ""}`;
}

/** @param {Props} props */
export function Labels({ scene, places }) {
  if (scene.swept || !scene.hands.length) return null;
  const isOpen = scene.status === "open";
  return html`
    <${Label}
      name="Dealer"
      pile=${scene.dealer}
      place=${places[0]}
      result=${dealersResult(scene)}
      isOpen=${isOpen && scene.dealer.total < 18}
    />
    ${scene.hands.map(
      (hand, index) => html`
        <${Label}
          key=${hand.id}
          name=${handName(hand, scene.hands)}
          pile=${hand}
          place=${places[index + 1]}
          result=${handsResult(hand, scene)}
          isOpen=${isOpen && !hand.outcome}
          isActive=${index === scene.active}
        />
      `,
    )}
  `;
}
