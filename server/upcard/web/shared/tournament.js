// A tournament's turning points: its start, the player going out, and its end.

import { BuyInDialog } from "../dialogs/buy-in.js";
import { credits } from "../language/formats.js";
import { sentences, t, tn } from "../language/phrases.js";
import { StandingsDialog } from "./lazy-dialogs.js";
import { hasWagered, runningTournament, seatIn, standingIn } from "../play/seat.js";
import { betReceiptFor } from "../session/bet-receipts.js";
import { me } from "../session/connection.js";
import { victory, winnersIn } from "../tournament/text.js";
import { isAtTournament } from "../tournament/watched.js";
import { closeDialog, openDialog, openedDialog } from "../ui/dialog.js";
import { tell, withdraw } from "../ui/messages.js";

/** @import {State, Tournament} from "/client/types.js" */
/** @import {Betting} from "../play/betting/betting.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

/**
 * The state that ends a tournament has the player's credits for its balance. Its round was for
 * chips, so that is animated towards this state first.
 * @param {State} state @param {State} before
 */
export function lastRoundInChips(state, before) {
  const tournament = runningTournament(before);
  if (!tournament || !state.view.tournament?.finished) return null;
  const you = { ...state.you, balance: standingIn(state)?.chips ?? 0, credits: state.you.balance };
  return { ...state, view: { ...state.view, tournament }, you };
}

/** Says so if the round was dealt with the bet that is made for a silent player. @param {State} state @param {State} before */
export function reportDealersBet({ table, events }, before) {
  if (!runningTournament(before) || hasWagered(before)) return;
  if (betReceiptFor({ table, round: before.view.round })) return;
  for (const event of events) {
    if (event.type !== "stake" || event.player !== me.value) continue;
    tell(
      "tournament",
      t("Bets closed, so the dealer bet {amount} chips for you.", {
        amount: credits(event.amount),
      }),
    );
  }
}

/** @param {Betting} betting @param {State} state @param {Tournament} tournament */
function begin(betting, state, { rounds }) {
  const seat = seatIn(state);
  const part = seat
    ? t("You play box {box}, with {amount} chips. They aren't credits: yours wait, untouched.", {
        box: seat.boxes[0] + 1,
        amount: credits(standingIn(state)?.chips ?? 0),
      })
    : t("You aren't in it, and can sit when it ends.");
  withdraw("terms", "host"); // It has its own terms, and the host has just started it.
  tell(
    "tournament",
    sentences(
      tn(
        rounds,
        "A tournament of {count} round has begun.",
        "A tournament of {count} rounds has begun.",
      ),
      part,
    ),
  );
  betting.clear();
  if (openedDialog.peek() === BuyInDialog) closeDialog();
}

/** @param {ShownTable} session @param {Tournament} tournament */
function end(session, { code, cancelled, standings }) {
  if (cancelled)
    return tell("tournament", t("This tournament was cancelled, so it has no places."));
  tell(
    "tournament",
    t("{result}. The tournament is over, so bets are in credits again.", {
      result: victory(winnersIn(standings)),
    }),
  );
  if (!openedDialog.peek() && !session.chat.draft.peek())
    openDialog(StandingsDialog, { session, code });
}

/**
 * Follows the state on show, so that no result is told before its cards.
 * Returns the function that stops it.
 * @param {ShownTable} session @param {Betting} betting
 */
export function followTournaments(session, betting) {
  let before = session.state.peek();
  const { tournament: first, phase } = before.view;
  // The round on the felt was for chips and the next is for credits, or the other way about.
  if (first && phase === "betting" && (first.finished || !first.played)) {
    session.animator.caughtUp().then(() => session.animator.sweep());
  }
  return session.state.subscribe((state) => {
    const [was, { tournament }] = [runningTournament(before), state.view];
    const [standing, wasOut] = [standingIn(state), standingIn(before)?.out];
    if (state.view.tournament_next && !before.view.tournament_next)
      tell("tournament", t("A tournament starts when this round ends."));
    before = state;
    if (!tournament) return;
    if (tournament.finished) {
      if (!was || isAtTournament()) return;
      betting.clear();
      end(session, tournament);
    } else if (!was || tournament.played < was.played) {
      begin(betting, state, tournament);
    } else if (standing?.out && !wasOut) {
      tell("tournament", t("You are out, with too few chips to bet. Stay and watch."));
    }
  });
}
