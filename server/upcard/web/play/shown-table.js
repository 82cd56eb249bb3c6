// A table as the player sees it: the state on show, whether they may act, and sending a command.
// Betting, the coach and the dialogs build on this, and table-session.js joins them together.

import { computed, signal } from "@preact/signals";
import { isOnline, me } from "../session/connection.js";
import { Animator } from "../table/animator.js";
import { byBox } from "../tournament/seats.js";
import { reasonFor } from "../ui/errors.js";
import { noticeIfSlow, notify } from "../ui/notices.js";
import { TableChat } from "../shared/chat.js";
import { hasWagered, runningTournament } from "./seat.js";

/** @import {State, TableInfo} from "/client/types.js" */

/** The controls rest this long after a decision, so that a double click makes only one. */
const DOUBLE_CLICK_MS = 280;

export class ShownTable {
  animator = new Animator(me.value);
  /** When the table's clock runs out, on this page's own clock. */
  deadline = signal(/** @type {{at: number, total: number} | null} */ (null));
  #isSending = signal(false);
  #rests = signal(0);
  /** Whether the player has a hand in the newest state, which the one on show may lag behind. */
  hasHand = signal(false);
  /** Null unless AutoPlay is running. It is updated in step with the animation. */
  autoplayProgress = signal(/** @type {{roundsLeft: number, net: number} | null} */ (null));
  chat = new TableChat();
  #first;

  /** The state that is on show. */
  state = computed(() => this.animator.shown.value ?? this.#first);
  isReady = computed(() => isOnline.value && !this.#isSending.value);
  /** Whether the player may act on what is on show. */
  mayAct = computed(
    () =>
      this.isReady.value &&
      !this.#rests.value &&
      !this.animator.busy.value &&
      !this.autoplayProgress.value,
  );
  /** Whether the player may choose a move early. Unlike `mayAct`, it holds while cards move. */
  mayChooseAhead = computed(() => this.isReady.value && !this.#rests.value);
  /** Whether the amounts on show are a tournament's chips, and not credits. */
  isTournament = computed(() => !!runningTournament(this.state.value));
  prompt = computed(() => (this.mayAct.value ? this.state.value.you.prompt : null));
  hasWagered = computed(() => hasWagered(this.state.value));
  /** Whether the player has a hand that the table would play without them. */
  hasSharedHand = computed(() => this.info.value.shared && this.hasHand.value);

  /** @param {State} first @param {TableInfo} info @param {() => unknown} exit Goes to the lobby. */
  constructor(first, info, exit) {
    this.#first = first;
    this.info = signal(info);
    this.exit = exit;
  }

  /**
   * Stakes or a hand that is on show, with its boxes as the server numbers them.
   * @template T
   * @param {T} shown
   */
  forServer(shown) {
    return byBox(shown, this.state.value.view);
  }

  /** Sends a bet or a move, as `send` does. @param {() => Promise<unknown>} command */
  decide(command) {
    this.rest(DOUBLE_CLICK_MS);
    return this.send(command);
  }

  /**
   * Sends a command, with the controls disabled meanwhile. False if it was refused.
   * @param {() => Promise<unknown>} command
   */
  async send(command) {
    this.#isSending.value = true;
    try {
      await noticeIfSlow(command());
      return true;
    } catch (error) {
      notify(reasonFor(error));
      return false;
    } finally {
      this.#isSending.value = false;
    }
  }

  /** Keeps the controls disabled for a time. @param {number} ms */
  rest(ms) {
    this.#rests.value++;
    setTimeout(() => this.#rests.value--, ms);
  }
}
