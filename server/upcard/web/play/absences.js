// What happened at a shared table while the player wasn't looking. The table plays on without
// them, so the browser remembers where each seat stood, and reports the difference.

import { client, me } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { reasonFor } from "../ui/errors.js";
import { tell } from "../ui/messages.js";
import { gameName, netResult } from "../ui/words.js";
import { hasWagered, seatIn } from "./seat.js";
import { playedForYou } from "./time-outs.js";

/** @import {Holding, State} from "/client/types.js" */

/**
 * @typedef {object} LastSeen
 * @property {string} player
 * @property {string} table
 * @property {number | null} round The round that the player had a wager in.
 * @property {number | null} prompt
 * @property {number} seq
 * @property {boolean} hadCredits
 */

const KEPT = 20;
const SEARCHED_ROUNDS = 50;
const seats = remembered("seats", /** @type {LastSeen[]} */ ([]));

const ownSeats = () => seats.peek().filter(({ player }) => player === me.peek());

/** @param {string} table @param {LastSeen[]} replacement */
function replaceSeat(table, ...replacement) {
  seats.value = [...replacement, ...seats.peek().filter((it) => it.table !== table)].slice(0, KEPT);
}

/** Compares a shared table's state with the last one that this browser saw. @param {State} state */
export function reportAbsence(state) {
  const { table, view, you, events } = state;
  const last = ownSeats().find((it) => it.table === table);
  const isSeated = !!seatIn(state);
  const round = hasWagered(state) ? view.round : null;
  const prompt = you.prompt?.id ?? null;
  const hadCredits = you.balance > 0 || round !== null;
  const now = { player: me.peek(), table, round, prompt, seq: you.seq, hadCredits };
  replaceSeat(table, ...(isSeated ? [now] : []));
  if (!last || events.length) return;

  if (last.round !== null && last.round !== view.round) reportRound(last);
  else if (last.prompt !== null && last.prompt !== prompt && last.seq === you.seq) {
    tell("round", "Time ran out while you were away, so the dealer played for you.");
  }
  if (state.info && !isSeated && !you.balance) {
    const refund = last.hadCredits ? " Any balance that you had here is back in your account." : "";
    tell("seat", `You no longer have a seat at this table.${refund}`);
  }
}

/** The player left by choice, so only a round in play is still to be reported. @param {string} table */
export function forgetSeat(table) {
  if (ownSeats().some((it) => it.table === table && it.round === null)) replaceSeat(table);
}

/** For the lobby: reports seats at tables that no longer wait for the player. @param {Holding[]} holdings */
export function reportEndedRounds(holdings) {
  for (const seat of ownSeats()) {
    const holding = holdings.find(({ table }) => table === seat.table);
    if (holding?.unfinished) continue;
    replaceSeat(seat.table, ...(holding ? [{ ...seat, round: null, prompt: null }] : []));
    if (seat.round !== null) reportRound(seat);
    else if (seat.hadCredits && !holding) {
      tell("seat", "Your seat at a shared table was freed. Its balance is back in your account.");
    }
  }
}

/** A bet that was withdrawn before the deal has no log, and needs no report. @param {LastSeen} seat */
async function reportRound({ table, round: number }) {
  const logs = await client.logs(null, SEARCHED_ROUNDS).catch((error) => void reasonFor(error));
  const round = logs?.rounds.find((it) => it.table === table && it.round === number);
  if (!round) return;
  const boxes = round.hands.flatMap(({ player, box }) => (player === round.player ? box : []));
  const played = round.decisions.filter(({ box, by_server }) => by_server && boxes.includes(box));
  const how = played.length ? `: ${playedForYou(played)}` : "";
  const result = round.void
    ? "It was void, so your bet came back"
    : netResult(round.returned - round.staked);
  tell(
    "round",
    `Your round of ${gameName(round.rules.name)} ended while you were away${how}. ${result}.`,
  );
}
