// What became of the player's hand at a shared table while they weren't looking. The server tells
// of seats (shared/), but not of rounds, so the browser remembers which one it last saw a wager in.

import { credits } from "../language/formats.js";
import { sentences, t } from "../language/phrases.js";
import { client, me } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { reasonFor } from "../ui/errors.js";
import { tell } from "../ui/messages.js";
import { gameName, netResult } from "../ui/words.js";
import { hasWagered } from "../play/seat.js";
import { playedForYou } from "./time-outs.js";

/** @import {Holding, State} from "/client/types.js" */

/**
 * @typedef {object} OpenWager
 * @property {string} player
 * @property {string} table
 * @property {number} round
 * @property {number | null} prompt
 * @property {number} seq
 */

const KEPT = 20;
const SEARCHED_ROUNDS = 50;
const wagers = remembered("wagers", /** @type {OpenWager[]} */ ([]));

const ownWagers = () => wagers.peek().filter(({ player }) => player === me.peek());

/** @param {string} table @param {OpenWager[]} replacement */
function replaceWager(table, ...replacement) {
  wagers.value = [...replacement, ...wagers.peek().filter((it) => it.table !== table)].slice(
    0,
    KEPT,
  );
}

/** Compares a shared table's state with the last one that this browser saw. @param {State} state */
export function reportAbsence(state) {
  const { table, view, you, events } = state;
  const last = ownWagers().find((it) => it.table === table);
  const prompt = you.prompt?.id ?? null;
  const now = { player: me.peek(), table, round: view.round, prompt, seq: you.seq };
  replaceWager(table, ...(hasWagered(state) ? [now] : []));
  if (!last || events.length) return;

  if (last.round !== view.round) reportRound(last);
  else if (last.prompt !== null && last.prompt !== prompt && last.seq === you.seq) {
    tell("round", t("Time ran out while you were away, so the dealer played for you."));
  }
}

/** For the lobby: reports the rounds that have ended since. @param {Holding[]} holdings */
export function reportEndedRounds(holdings) {
  for (const wager of ownWagers()) {
    if (holdings.some(({ table, unfinished }) => table === wager.table && unfinished)) continue;
    replaceWager(wager.table);
    reportRound(wager);
  }
}

/** @param {number} net */
function netChips(net) {
  if (!net) return netResult(net);
  const amount = credits(Math.abs(net));
  return net > 0
    ? t("You won {amount} chips.", { amount })
    : t("You lost {amount} chips.", { amount });
}

/** A bet that was withdrawn before the deal has no log, and needs no report. @param {OpenWager} wager */
async function reportRound({ table, round: number }) {
  const logs = await client.logs(null, SEARCHED_ROUNDS).catch((error) => void reasonFor(error));
  const round = logs?.rounds.find((it) => it.table === table && it.round === number);
  if (!round) return;
  const boxes = round.hands.flatMap(({ player, box }) => (player === round.player ? box : []));
  const played = round.decisions.filter(({ box, by_server }) => by_server && boxes.includes(box));
  const net = round.returned - round.staked;
  const ended = round.tournament
    ? t("Your round of the tournament ended while you were away.")
    : t("Your round of {game} ended while you were away.", { game: gameName(round.rules.name) });
  const result = round.void
    ? t("It was void, so your bet came back.")
    : (round.tournament ? netChips : netResult)(net);
  tell("round", sentences(ended, playedForYou(played), result));
}
