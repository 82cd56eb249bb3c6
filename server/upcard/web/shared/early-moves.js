// Moves chosen before their hand's turn. They have buttons of their own, away from the live ones
// and with no keys, so a press that comes as the turn arrives can't play anything else.

import { useMemo, useState } from "preact/hooks";
import { points } from "/client/cards.js";
import { t, tx } from "../language/phrases.js";
import { client, me } from "../session/connection.js";
import { html } from "../ui/html.js";
import { notify } from "../ui/notices.js";
import { pressedAt } from "../ui/presses.js";
import { MOVE_NAMES, spokenTotal } from "../ui/words.js";

/** @import {EarlyMove, Hand, Rules, State} from "/client/types.js" */
/** @typedef {{session: import("../play/shown-table.js").ShownTable}} Props */

/** A press this soon after another hand came up was meant for the one before. */
const SETTLE_MS = 300;

/** The player's hands whose turn is still to come, while someone else plays. @param {State} state */
export function waitingHands({ view, you }) {
  if (view.active === null || you.prompt) return [];
  return view.hands
    .slice(view.active + 1)
    .filter(({ player, outcome, total }) => player === me.value && !outcome && total < 21);
}

/**
 * The moves that the hand's prompt would offer now. The server has the last word. A waiting hand
 * has two cards, and one that was split is never left waiting behind another player's.
 * @param {Hand} hand @param {Rules} rules @param {number} balance
 * @returns {EarlyMove["choice"][]}
 */
function movesFor({ cards, total, soft, stake }, rules, balance) {
  const least = { any: 0, "9-11": 9, "10-11": 10 }[rules.double_on];
  const offered = {
    hit: true,
    stand: true,
    double: balance >= stake && (!least || (!soft && total >= least && total <= 11)),
    split: balance >= stake && rules.max_split_hands > 1 && points(cards[0]) === points(cards[1]),
    surrender: rules.surrender,
  };
  return /** @type {EarlyMove["choice"][]} */ (Object.keys(offered)).filter((it) => offered[it]);
}

/** @param {State} state @param {Hand} hand */
const chosenFor = ({ you }, { box, cards }) =>
  you.early_moves?.find((it) => it.box === box && `${it.cards}` === `${cards}`)?.choice;

/** Says so if a turn has come, and its early move could not be played. @param {State} state @param {State} before */
export function reportUnplayedMove({ view, you }, before) {
  const choice = you.prompt && view.active !== null && chosenFor(before, view.hands[view.active]);
  if (choice && !you.prompt?.options.includes(choice)) {
    notify(t("{move} isn't on offer now, so the move is yours.", { move: MOVE_NAMES[choice] }));
  }
}

/** @param {Props} props */
export function EarlyMoves({ session }) {
  const state = session.state.value;
  const hands = waitingHands(state);
  const [picked, pick] = useState(-1);
  const hand = hands.find(({ box }) => box === picked) ?? hands[0];
  const key = `${state.view.round} ${hand.box}`;
  const shownAt = useMemo(() => performance.now(), [key]);
  const chosen = chosenFor(state, hand);

  /** @param {EarlyMove["choice"]} move @param {MouseEvent} click */
  function choose(move, click) {
    const isStray =
      click.detail > 0 && picked !== hand.box && pressedAt(click) < shownAt + SETTLE_MS;
    if (isStray) return;
    const choice = move === chosen ? null : move;
    const { box } = session.forServer(hand);
    session.decide(() => client.playEarly(box, choice, hand.cards, state.view.round));
  }
  const about = { box: hand.box + 1, total: spokenTotal(hand) };
  const next = hands[(hands.indexOf(hand) + 1) % hands.length];
  return html`
    <div class="early-moves" role="group" aria-label=${t("Choose ahead")}>
      <p>
        <span aria-live="polite">
          ${chosen ? tx("<b>Box {box}, {total}:</b> {move} on its turn", { ...about, move: MOVE_NAMES[chosen] }) : tx("<b>Box {box}, {total}:</b> choose ahead, or wait", about)}
        </span>
        ${next !== hand && html`<button onClick=${() => pick(next.box)}>${t("Next hand")}</button>`}
      </p>
      <div key=${key}>
        ${movesFor(hand, session.info.value.terms.rules, state.you.balance).map(
          (move) => html`
            <button
              key=${move}
              aria-label=${t("{move} ahead", { move: MOVE_NAMES[move] })}
              aria-pressed=${move === chosen}
              disabled=${!session.mayChooseAhead.value}
              onClick=${(/** @type {MouseEvent} */ click) => choose(move, click)}
            >
              ${MOVE_NAMES[move]}
            </button>
          `,
        )}
      </div>
    </div>
  `;
}
