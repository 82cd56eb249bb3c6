// The chips that the player has put down. The server hears of them only on Deal.

import { computed, signal } from "@preact/signals";
import { breakUp } from "../art/chip.js";
import { betReceiptFor } from "../session/bet-receipts.js";
import { chips, client } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { play } from "../sound/effects.js";
import { clearMessages, tell } from "../ui/messages.js";
import { notify } from "../ui/notices.js";
import { credits } from "../ui/words.js";
import { seatIn } from "./seat.js";

/** @import {Stake, State} from "/client/types.js" */
/** @import {TableSession} from "./table-session.js" */

/** The boxes of a private table, by how many a player may bet on. */
const PRIVATE_BOXES = [[], [2], [1, 3], [1, 2, 3], [0, 1, 3, 4], [0, 1, 2, 3, 4]];

/** @param {Stake[]} stakes */
export const totalOf = (stakes) => stakes.reduce((sum, { amount }) => sum + amount, 0);

const preferredChip = remembered("chip", 2500);
export const chip = computed(
  () => chips.value.findLast((value) => value <= preferredChip.value) ?? chips.value[0],
);

/** @param {number} value */
export function pickChip(value) {
  preferredChip.value = value;
  play("chip");
}

export class Betting {
  /** Whether a tap takes a chip off, for screens with no right click. */
  isRemoving = signal(false);
  /** The chips on each box, from the bottom up. */
  piles = signal(/** @type {Record<number, number[]>} */ ({}));
  /** The round that the piles are meant for. */
  #round = 0;
  #session;

  /** The boxes that the player may bet on. */
  boxes = computed(() => {
    const { shared, terms } = this.#session.info.value;
    if (shared) return seatIn(this.#session.state.value)?.boxes ?? [];
    return PRIVATE_BOXES[terms.rules.boxes_per_player];
  });
  stakes = computed(() =>
    this.boxes.value
      .map((box) => ({ box, amount: this.#amountOn(box) }))
      .filter(({ amount }) => amount > 0),
  );
  isOpen = computed(() => {
    const { mayAct, state, hasWagered, info } = this.#session;
    const isBetting = state.value.view.phase === "betting" && !hasWagered.value;
    return mayAct.value && isBetting && this.boxes.value.length > 0 && !info.value.closing;
  });

  /** @param {TableSession} session */
  constructor(session) {
    this.#session = session;
  }

  /** Run as an effect: once the bet is on the table, these chips are spent. */
  watch() {
    const { animator, hasWagered } = this.#session;
    if (hasWagered.value || animator.isDealtIn.value) this.#reset();
  }

  /** Takes back chips that a shared table has dealt without. @param {State} state */
  takeBackUnbet({ table, view }) {
    const isClosed = view.phase !== "betting" || view.round !== this.#round;
    if (!isClosed || !this.stakes.value.length) return;
    if (betReceiptFor({ table, round: this.#round })) return;
    if (this.#session.isTournament.value) return this.#reset(); // The dealer has bet instead.
    const total = credits(totalOf(this.stakes.value));
    tell(
      "round",
      `Bets closed before yours was in. Your ${total} wasn't bet, and is still in your balance.`,
    );
    this.#reset();
  }

  /** @param {number} box */
  add(box) {
    const { max_stake } = this.#session.info.value.terms;
    const added = Math.min(chip.value, max_stake - this.#amountOn(box));
    if (added < chip.value) notify(`The most that a box takes is ${credits(max_stake)}.`);
    if (totalOf(this.stakes.value) + added > this.#session.state.value.you.balance) {
      const orRebuy = this.#session.isTournament.value ? "" : ", or Rebuy";
      notify(`Your balance doesn't cover that chip. Pick a smaller one${orRebuy}.`);
    } else {
      this.#set(box, [...this.#pileOn(box), ...breakUp(added, chips.value, Infinity)]);
    }
  }

  /** Takes the top chip off the pile. @param {number} box */
  remove(box) {
    this.#set(box, this.#pileOn(box).slice(0, -1));
    if (!this.stakes.value.length) this.isRemoving.value = false;
  }

  clear() {
    this.#reset();
    this.#session.animator.sweep();
  }

  /** The last round's initial stakes. @param {number} times */
  again(times) {
    const { last_stakes } = this.#session.state.value.you;
    return last_stakes.map(({ box, amount }) => ({ box, amount: amount * times }));
  }

  /** Whether the table would accept these stakes. @param {Stake[]} stakes */
  allows(stakes) {
    const { shared, terms } = this.#session.info.value;
    /** @param {Stake} stake */
    const fits = ({ box, amount }) =>
      amount >= terms.min_stake &&
      amount <= terms.max_stake &&
      (!shared || this.boxes.value.includes(box));
    const isCovered = totalOf(stakes) <= this.#session.state.value.you.balance;
    return stakes.length > 0 && stakes.every(fits) && isCovered;
  }

  /** @param {Stake[]} stakes */
  async deal(stakes) {
    if (!this.isOpen.value) return;
    const { round } = this.#session.state.value.view;
    clearMessages();
    if (!(await this.#session.decide(() => client.bet(stakes, round)))) return;
    await this.#session.animator.caughtUp();
    this.#reset(); // A round that ends at once may never have been on the felt.
  }

  /** @param {number} box */
  #pileOn(box) {
    return this.piles.value[box] ?? [];
  }

  /** @param {number} box */
  #amountOn(box) {
    return this.#pileOn(box).reduce((sum, value) => sum + value, 0);
  }

  /** @param {number} box @param {number[]} pile */
  #set(box, pile) {
    this.#round = this.#session.state.value.view.round;
    this.piles.value = { ...this.piles.value, [box]: pile };
    this.#session.animator.sweep();
    play("chip");
  }

  #reset() {
    this.piles.value = {};
    this.isRemoving.value = false;
  }
}
