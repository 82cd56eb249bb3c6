// The player's session at one table: it takes each state, and passes it to the parts that show it.

import { computed, effect } from "@preact/signals";
import { series } from "../language/formats.js";
import { t } from "../language/phrases.js";
import { keepBetReceipt } from "../session/bet-receipts.js";
import { client, tableChips } from "../session/connection.js";
import { reportUnplayedMove } from "../shared/early-moves.js";
import { TableNews } from "../shared/table-news.js";
import { followTournaments, lastRoundInChips, reportDealersBet } from "../shared/tournament.js";
import { play } from "../sound/effects.js";
import { CHIPS, bySeat } from "../tournament/seats.js";
import { announce } from "../ui/announcer.js";
import { notify } from "../ui/notices.js";
import { pressedAt } from "../ui/presses.js";
import { CHOICE_NAMES } from "../ui/words.js";
import { reportAbsence } from "../shared/absences.js";
import { AutoPlayRunner } from "./autoplay.js";
import { Betting } from "./betting/betting.js";
import { offerBuyIns } from "./betting/buy-in-offer.js";
import { Coach } from "./coach.js";
import { replayed } from "./replay.js";
import { hasHand, hasWagered, runningTournament, seatIn } from "./seat.js";
import { ShownTable } from "./shown-table.js";
import { TimeOuts } from "../shared/time-outs.js";

/** @import {Choice} from "/client/client.js" */
/** @import {State, TableInfo} from "/client/types.js" */

/** The controls rest this long after a time-out, so that a late press doesn't play the next hand. */
const LATE_PRESS_MS = 700;
/** A tournament's last hands stay this long before its podium. */
const LAST_ROUND_MS = 2500;
/** A tournament's bet clock runs during the last round's animation, which is skipped below this. */
const TIME_TO_WATCH_MS = 10_000;

export class TableSession extends ShownTable {
  /** The latest prompt, and when it was first on show. */
  #shown = { prompt: -1, at: 0 };
  #timeOuts = new TimeOuts();
  #newest;
  #news;
  #disposers;

  /** Whether a countdown is running for this player's own move or bet. */
  isOnTheClock = computed(
    () => !!this.deadline.value && (!!this.prompt.value || this.betting.isOpen.value),
  );
  /** Whether a replay would hide that countdown, or AutoPlay's Stop. */
  mustBeSeen = computed(() => this.isOnTheClock.value || !!this.autoplayProgress.value);

  /** @param {State} received @param {TableInfo} info @param {() => unknown} exit Goes to the lobby. */
  constructor(received, info, exit) {
    const first = bySeat(received);
    super(first, info, exit);
    this.#newest = first;
    this.autoplay = new AutoPlayRunner(this);
    this.betting = new Betting(this);
    this.coach = new Coach(this);
    this.#news = new TableNews(this);
    const news = first.events.filter(({ type }) => type === "rewind" || type === "shuffle");
    this.#take({ ...first, info, events: news });
    if (first.you.prompt && !info.shared)
      notify(t("You have an unfinished round. Please complete it."));

    this.#disposers = [
      client.onState((state) => this.#take(bySeat(state))),
      ...this.chat.listen(),
      effect(() => this.coach.watch()),
      effect(() => this.betting.watch()),
      offerBuyIns(this),
      followTournaments(this, this.betting),
      effect(() => {
        tableChips.value = this.isTournament.value ? CHIPS : (this.info.value.chips ?? []);
      }),
      this.prompt.subscribe((prompt) => {
        if (prompt && prompt.id !== this.#shown.prompt)
          this.#shown = { prompt: prompt.id, at: performance.now() };
        if (prompt?.kind !== "play") return;
        announce(
          t("Your move: {moves}.", { moves: series(prompt.options.map((it) => CHOICE_NAMES[it])) }),
        );
      }),
    ];
  }

  end() {
    for (const dispose of this.#disposers) dispose();
    tableChips.value = [];
    this.#news.stop();
    this.autoplay.abandon();
    this.animator.stop();
  }

  /** Answers the prompt, if it was on show when the press began. @param {Choice} choice @param {MouseEvent} click */
  async choose(choice, click) {
    const prompt = this.prompt.value;
    if (!prompt || pressedAt(click) < this.#shown.at) return;
    const grade = this.coach.grader(prompt, choice);
    if (await this.decide(() => client.answer(prompt, choice))) grade();
  }

  /** @param {State} state */
  #take(state) {
    if (state.table !== this.#newest.table) return;
    const { countdown, phase } = state.view;
    if (state.info) this.info.value = state.info;
    if (client.witness) keepBetReceipt(client.witness);
    this.deadline.value = countdown && {
      at: performance.now() + countdown.remaining_ms,
      total: countdown.total_ms,
    };
    const before = this.#newest;
    this.#newest = state;
    this.hasHand.value = hasHand(state);
    this.#news.report(state);
    if (this.info.value.shared) {
      reportAbsence(state);
      reportUnplayedMove(state, before);
      reportDealersBet(state, before);
      this.betting.takeBackUnbet(state);
      if (this.#timeOuts.report(state)) this.rest(LATE_PRESS_MS);
    }
    const wasAsked = this.state.peek().you.prompt;
    const inChips = lastRoundInChips(state, before);
    if (inChips) this.animator.show(inChips, LAST_ROUND_MS);
    this.animator.show(inChips ? { ...state, events: [] } : state);

    // Animations and replays must not use up this player's countdown.
    const mayBet = phase === "betting" && seatIn(state) && !hasWagered(state);
    if (countdown && (state.you.prompt || mayBet)) {
      const isBetweenRounds =
        mayBet && runningTournament(state) && !state.view.seats.some((it) => it.sealed);
      if (!isBetweenRounds || countdown.remaining_ms < TIME_TO_WATCH_MS) this.animator.skipAhead();
      replayed.value = null;
      if (state.you.prompt && !wasAsked) play("turn");
    }
  }
}
