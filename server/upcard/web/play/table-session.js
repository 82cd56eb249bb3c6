// The player's session at one table: what they may do now, and the commands that do it.

import { computed, effect, signal } from "@preact/signals";
import { Refusal } from "/client/codes.js";
import { BuyInDialog } from "../dialogs/buy-in.js";
import { client, isOnline, me } from "../session/connection.js";
import { pace } from "../session/options.js";
import { keepBetReceipt } from "../session/bet-receipts.js";
import { play } from "../sound/effects.js";
import { Animator } from "../table/animator.js";
import { announce } from "../ui/announcer.js";
import { openDialog } from "../ui/dialog.js";
import { notify, reasonFor } from "../ui/notices.js";
import { CHOICE_NAMES } from "../ui/words.js";
import { AutoPlayRunner } from "./autoplay.js";
import { Betting } from "./betting.js";
import { Chat } from "./chat.js";
import { Coach } from "./coach.js";
import { replayed } from "./replay.js";
import { hasWagered, seatIn } from "./seat.js";

/** @import {Choice} from "/client/client.js" */
/** @import {State, TableInfo} from "/client/types.js" */

const BUY_IN_DELAY_MS = 1200;

export class TableSession {
  animator = new Animator(me.value);
  /** When the table's clock runs out, on this page's own clock. */
  deadline = signal(/** @type {{at: number, total: number} | null} */ (null));
  #isSending = signal(false);
  #first;
  #disposers;

  /** The state that is on show. */
  state = computed(() => this.animator.shown.value ?? this.#first);
  isReady = computed(() => isOnline.value && !this.#isSending.value);
  /** Whether the player may act on what is on show. */
  mayAct = computed(
    () => this.isReady.value && !this.animator.busy.value && !this.autoplay.progress.value,
  );
  prompt = computed(() => (this.mayAct.value ? this.state.value.you.prompt : null));
  hasWagered = computed(() => hasWagered(this.state.value));
  /** Whether a countdown is running for this player's own move or bet. */
  isOnTheClock = computed(
    () => !!this.deadline.value && (!!this.prompt.value || this.betting.isOpen.value),
  );
  /** Whether a replay would hide that countdown, or AutoPlay's Stop. */
  mustBeSeen = computed(() => this.isOnTheClock.value || !!this.autoplay.progress.value);

  /** @param {State} first @param {TableInfo} info */
  constructor(first, info) {
    this.#first = first;
    this.info = signal(info);
    this.autoplay = new AutoPlayRunner(this);
    this.betting = new Betting(this);
    this.chat = new Chat();
    this.coach = new Coach(this);
    this.#take({ ...first, events: [] });
    if (first.you.prompt) notify("You have an unfinished round. Please complete it.");

    const needsCredits = computed(() => {
      const state = this.state.value;
      const { shared, terms } = this.info.value;
      const isPlayer = !shared || !!seatIn(state);
      return isPlayer && !hasWagered(state) && state.you.balance < terms.min_stake;
    });
    this.#disposers = [
      client.onState((state) => this.#take(state)),
      client.onChat((line) => this.chat.hear(line)),
      effect(() => this.coach.watch()),
      effect(() => this.betting.watch()),
      effect(() => (needsCredits.value ? this.#offerBuyIn() : undefined)),
      this.prompt.subscribe((prompt) => {
        if (prompt?.kind !== "play") return;
        announce(`Your move: ${prompt.options.map((it) => CHOICE_NAMES[it]).join(", ")}.`);
      }),
    ];
  }

  end() {
    for (const dispose of this.#disposers) dispose();
    this.autoplay.abandon();
    this.animator.stop();
  }

  /** @param {Choice} choice */
  async choose(choice) {
    const prompt = this.prompt.value;
    if (!prompt) return;
    const remark = this.coach.remarkOn(choice);
    if ((await this.send(() => client.answer(prompt, choice))) && remark) notify(remark);
  }

  /**
   * Sends a command, with the controls disabled meanwhile. False if it was refused.
   * @param {() => Promise<unknown>} command
   */
  async send(command) {
    this.#isSending.value = true;
    try {
      await command();
      return true;
    } catch (error) {
      const isLate = error instanceof Refusal && error.code === "stale";
      notify(isLate ? "The table had moved on, so that didn't count." : reasonFor(error));
      return false;
    } finally {
      this.#isSending.value = false;
    }
  }

  /** Opens Buy-In after a pause, so that it doesn't cover the lost hand. Returns a canceller. */
  #offerBuyIn() {
    const wait = this.animator.scene.peek().hands.length ? BUY_IN_DELAY_MS * pace.peek() : 0;
    const timer = setTimeout(() => openDialog(BuyInDialog, { session: this }), wait);
    return () => clearTimeout(timer);
  }

  /** @param {State} state */
  #take(state) {
    if (state.table !== this.#first.table) return;
    const { countdown, phase } = state.view;
    if (state.info) this.info.value = state.info;
    if (client.witness) keepBetReceipt(client.witness);
    this.deadline.value = countdown && {
      at: performance.now() + countdown.remaining_ms,
      total: countdown.total_ms,
    };
    const wasAsked = this.state.peek().you.prompt;
    this.animator.show(state);

    // Animations and replays must not use up this player's countdown.
    const mayBet = phase === "betting" && seatIn(state) && !hasWagered(state);
    if (countdown && (state.you.prompt || mayBet)) {
      this.animator.skipAhead();
      replayed.value = null;
      if (state.you.prompt && !wasAsked) play("turn");
    }
  }
}
