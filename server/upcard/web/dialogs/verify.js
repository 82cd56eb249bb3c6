// Recomputes a round's shuffle in the browser.

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { checkShuffle } from "/client/shuffle.js";
import { betReceiptFor } from "../session/bet-receipts.js";
import { Facts } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { useQuery } from "../ui/requests.js";

/** @type {import("/client/shuffle.js").Hashes} A page on plain HTTP has no `crypto.subtle`. */
const HASHES = { sha256, hmacSha256: (key, data) => hmac(sha256, key, data) };

/** @param {boolean} holds @param {string} yes @param {string} no */
const finding = (holds, yes, no) =>
  html`<li class=${holds ? "holds" : "fails"}>${holds ? yes : no}</li>`;

/** @param {{round: import("/client/types.js").LoggedRound}} props */
export function Verification({ round }) {
  const { answer: check } = useQuery(() => checkShuffle(HASHES, round, betReceiptFor(round)));
  if (!check) return null;
  const seeds = {
    Table: round.table,
    Commitment: round.commitment,
    "Server seed": round.server_seed,
    "Player seeds": round.client_seeds.join(", "),
  };
  return html`
    <div class="verification" role="status">
      <b class=${check.ok ? "gain" : "loss"}
        >${check.ok ? "Verified in your browser" : "Verification failed"}</b
      >
      <ul>
        ${finding(check.commitment, "The server's seed matches its commitment.", "The server's seed is not the one that it committed to.")}
        ${finding(check.cards, "Every card lies where the seeds put it.", "The cards are not those that the seeds give.")}
        ${
          check.seed === null
            ? html`<li>
                This browser has no note of the bet, so it can't vouch for your seed or when the
                commitment was made.
              </li>`
            : finding(
                check.seed,
                "Your own seed went into the shuffle.",
                "Your own seed was left out.",
              )
        }
      </ul>
      <${Facts} look="seeds" values=${seeds} />
    </div>
  `;
}
