// One round in Game logs: each hand's cards, moves and money.

import { useEffect, useRef, useState } from "preact/hooks";
import { score } from "/client/cards.js";
import { SmallCards } from "../../art/small-cards.js";
import { credits, moment, series, signedCredits } from "../../language/formats.js";
import { t, tx } from "../../language/phrases.js";
import { replayed } from "../../play/replay.js";
import { tableSession } from "../../play/current-session.js";
import { handSuffix, isBlackjack } from "../../table/scene.js";
import { Copyable } from "../../ui/copy.js";
import { closeDialog } from "../../ui/dialog.js";
import { html } from "../../ui/html.js";
import { RESULT_NAMES, SIDE_BET_NAMES } from "../../ui/side-bets.js";
import { MOVE_NAMES, gameName, outcomeName } from "../../ui/words.js";
import { Verification } from "./verify.js";

/** @import {Hand, LoggedRound} from "/client/types.js" */
/** @import {Recording} from "../../play/replay.js" */

/**
 * The moves of the round's hand at that index. A hand that a split made begins with that split.
 * @param {LoggedRound} round @param {number} index
 */
function movesOf({ hands, decisions }, index) {
  const moves = decisions
    .filter(({ hand }) => hand === index)
    .map(({ move, by_server }) =>
      by_server ? t("{move} (played for you)", { move: MOVE_NAMES[move] }) : MOVE_NAMES[move],
    );
  return hands[index].initial_stake ? moves : [MOVE_NAMES.split, ...moves];
}

/** @param {{name: string, cards: (string | null)[], note: string, details?: string[]}} props */
const Line = ({ name, cards, note, details = [] }) => html`
  <li>
    <span class="muted">${name}</span>
    <div>
      <${SmallCards} cards=${cards} />
      <span>${note}</span>
      ${details.map((text) => text && html`<p class="muted">${text}</p>`)}
    </div>
  </li>
`;

/** @param {{round: LoggedRound}} props */
function DealerLine({ round: { dealer } }) {
  const { total } = score(dealer.flatMap((card) => card ?? []));
  const note = isBlackjack({ total, cards: dealer })
    ? t("Blackjack")
    : `${total}${total > 21 ? ` · ${outcomeName("bust")}` : ""}`;
  return html`<${Line} name=${t("Dealer")} cards=${dealer} note=${note} />`;
}

/** @param {{round: LoggedRound, hand: Hand, moves: string[]}} props */
function HandLine({ round, hand, moves }) {
  const { box, cards, total, stake, returned, insurance, insurance_returned } = hand;
  const outcome = outcomeName(round.void ? "void" : (hand.outcome ?? ""));
  const notes = new Set([isBlackjack(hand, round.hands) ? t("Blackjack") : `${total}`, outcome]);
  /** @param {string} name @param {number} amount @param {number} paid */
  function wager(name, amount, paid) {
    if (!amount) return "";
    const values = { wager: name, amount: credits(amount), paid: credits(paid) };
    return round.void
      ? t("{wager} {amount}, returned", values)
      : t("{wager} {amount}, paid {paid}", values);
  }
  const money = [
    wager(t("Stake"), stake, returned),
    wager(t("Insurance"), insurance, insurance_returned),
    ...Object.entries(hand.side ?? {}).map(
      ([bet, { amount, result, returned }]) =>
        wager(SIDE_BET_NAMES[bet], amount, returned) +
        (result && !round.void ? ` (${RESULT_NAMES[result]})` : ""),
    ),
  ];
  return html`<${Line}
    name=${t("Box {box}", { box: `${box + 1}${handSuffix(hand, round.hands)}` })}
    cards=${cards}
    note=${[...notes].join(" · ")}
    details=${[series(moves), ...money]}
  />`;
}

/** @param {LoggedRound} round */
export const referenceOf = ({ table, round }) => `${table}-${round}`;

/** @param {Recording & {isReturnedTo: boolean}} props */
export function LogEntry({ isReturnedTo, ...recording }) {
  const { round } = recording;
  const replayButton = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (isReturnedTo) replayButton.current?.focus();
  }, []);
  const [isVerified, setVerified] = useState(false);

  const net = round.returned - round.staked;
  const amount = credits(round.balance_after);
  const left = round.tournament
    ? t("Chips {amount}", { amount })
    : t("Balance {amount}", { amount });
  const name = t("Round {round}", { round: `${round.round}` });
  const result = round.tournament
    ? tx("{net}<small> chips</small>", {
        net: signedCredits(net),
        small: (/** @type {unknown} */ text) => html`<small>${text}</small>`,
      })
    : signedCredits(net);
  function replay() {
    replayed.value = recording;
    closeDialog();
  }
  return html`
    <article class="entry" aria-label=${name}>
      <div>
        <h3>
          ${gameName(round.rules.name)} ${round.tournament && html`<em>${t("Tournament")}</em>`}
          <span class="muted">${name} · ${moment(round.time)}</span>
        </h3>
        ${round.void && !round.server_seed && html`<p class="muted">${t("Called off when the casino was restored after a fault.")}</p>`}
        <ul>
          <${DealerLine} round=${round} />
          ${round.hands.map(
            (hand, index) =>
              hand.player === round.player &&
              html`<${HandLine} round=${round} hand=${hand} moves=${movesOf(round, index)} />`,
          )}
        </ul>
      </div>
      <div class="money">
        <b class=${net > 0 ? "gain" : net < 0 ? "loss" : ""}>${round.void ? t("Void") : result}</b>
        <p class="muted">${t("Bet {amount}", { amount: credits(round.staked) })} · ${left}</p>
        <div class="row">
          <button
            class="button small"
            disabled=${tableSession.value?.mustBeSeen.value}
            ref=${replayButton}
            onClick=${replay}
          >
            ${t("Replay")}
          </button>
          <button
            class="button small"
            aria-expanded=${isVerified}
            onClick=${() => setVerified(!isVerified)}
          >
            ${t("Verify")}
          </button>
        </div>
      </div>
      <${Copyable} label=${t("Reference")} text=${referenceOf(round)} />
      ${isVerified && html`<${Verification} round=${round} />`}
    </article>
  `;
}
