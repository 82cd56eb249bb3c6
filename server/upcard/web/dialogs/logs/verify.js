// Recomputes a round's shuffle in the browser.

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { useLayoutEffect, useRef } from "preact/hooks";
import { checkShuffle, leftBy, shuffled, wholeShoe } from "/client/shuffle.js";
import { t } from "../../language/phrases.js";
import { betReceiptFor } from "../../session/bet-receipts.js";
import { client } from "../../session/connection.js";
import { Facts } from "../../ui/fields.js";
import { html } from "../../ui/html.js";
import { Problem, useQuery } from "../../ui/requests.js";
import { reveal } from "../../ui/scrolling.js";
import { areSideBetsRight } from "./side-bet-check.js";

/** @import {LoggedRound} from "/client/types.js" */

/** @type {import("/client/shuffle.js").Hashes} A page on plain HTTP has no `crypto.subtle`. */
const HASHES = { sha256, hmacSha256: (key, data) => hmac(sha256, key, data) };

const WITHHELD = t(
  "This round was called off when the casino was restored after a fault, and your bets came back. Its seed stays secret, because it could give away cards that another copy of the casino has yet to deal.",
);

/** Null was not checked. @param {boolean | null} holds @param {string} yes @param {string} no */
const finding = (holds, yes, no) =>
  holds !== null && html`<li class=${holds ? "holds" : "fails"}>${holds ? yes : no}</li>`;

/** Two cards for each of five boxes, and the upcard. */
const CARDS_DEALT = 11;

/** The player's log of the table's previous round, looked for up to a page past this one. @param {LoggedRound} round */
async function roundBefore({ table, round }) {
  let [cursor, isPast] = [/** @type {string | null} */ (null), false];
  for (;;) {
    const page = await client.logs(cursor, 20);
    const earlier = page.rounds.find((it) => it.table === table && it.round < round);
    if (earlier) return earlier.round === round - 1 ? earlier : undefined;
    if (isPast || !page.cursor) return;
    isPast = page.rounds.some((it) => it.table === table && it.round === round);
    cursor = page.cursor;
  }
}

/**
 * Whether a lasting shoe held what the round before left, or was whole for new rules.
 * @param {LoggedRound} round @param {LoggedRound} before
 */
function follows({ rules, decks, remaining }, before) {
  const hasSameRules = JSON.stringify(before.rules) === JSON.stringify(rules);
  return remaining === (hasSameRules ? leftBy(before, rules.penetration ?? 0) : wholeShoe(decks));
}

/** A finding is null where there is nothing to check it with. @param {LoggedRound} round */
async function verify(round) {
  const receipt = betReceiptFor(round);
  // The receipt's shoe has a finding of its own.
  const check = await checkShuffle(
    HASHES,
    round,
    receipt && { ...receipt, remaining: round.remaining },
  );
  const shoeAsSeen =
    receipt && (receipt.remaining || round.remaining)
      ? receipt.remaining === round.remaining
      : null;
  const before = round.remaining ? await roundBefore(round) : undefined;
  const shoeAsLeft = before ? follows(round, before) : null;
  const sideBets =
    round.hands.some(({ side }) => side) && !round.void
      ? areSideBetsRight(round, await shuffled(HASHES, round, CARDS_DEALT))
      : null;
  const ok = check.ok && ![sideBets, shoeAsSeen, shoeAsLeft].includes(false);
  return { ...check, sideBets, shoeAsSeen, shoeAsLeft, ok };
}

/** @param {{round: LoggedRound}} props */
export function Verification({ round }) {
  const { answer: check, problem } = useQuery(() => verify(round));
  const verdict = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => reveal(verdict.current), [check]);
  if (!check) return html`<${Problem} text=${problem} />`;
  if (check.withheld && check.ok) {
    return html`
      <div class="verification" role="status" ref=${verdict}>
        <b>${t("Nothing to verify")}</b>
        <p>${WITHHELD}</p>
        <${Facts}
          look="seeds"
          values=${{ [t("Table")]: round.table, [t("Commitment")]: round.commitment }}
        />
      </div>
    `;
  }
  const seeds = {
    [t("Table")]: round.table,
    [t("Commitment")]: round.commitment,
    [t("Server seed")]: round.server_seed || t("Kept secret"),
    [t("Player seeds")]: round.client_seeds.join(", "),
  };
  return html`
    <div class="verification" role="status" ref=${verdict}>
      <b class=${check.ok ? "gain" : "loss"}
        >${check.ok ? t("Verified in your browser") : t("Verification failed")}</b
      >
      <ul>
        ${finding(check.commitment, t("The server's seed matches its commitment."), t("The server's seed is not the one that it committed to."))}
        ${finding(check.cards, t("Every card lies where the seeds put it."), t("The cards are not those that the seeds give."))}
        ${finding(check.shoeAsSeen, t("The shoe held the cards that you were shown when you bet."), t("The shoe did not hold the cards that you were shown when you bet."))}
        ${finding(check.shoeAsLeft, t("The shoe follows from the round before."), t("The shoe does not follow from the round before."))}
        ${round.remaining && check.shoeAsLeft === null && html`<li>${t("The round before wasn't found in your logs, so the shoe isn't checked against it.")}</li>`}
        ${finding(check.sideBets, t("Each side bet paid what those cards earn."), t("A side bet did not pay what those cards earn."))}
        ${
          check.seed === null && !check.withheld
            ? html`<li>
                ${t("This browser has no note of the bet, so it can't vouch for your seed or when the commitment was made.")}
              </li>`
            : finding(
                check.seed,
                t("Your own seed went into the shuffle."),
                t("Your own seed was left out."),
              )
        }
      </ul>
      <${Facts} look="seeds" values=${seeds} />
    </div>
  `;
}
