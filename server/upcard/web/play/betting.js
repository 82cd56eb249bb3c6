// The chips that the player has put down. The server hears of them only on Deal.

import { computed, signal } from "@preact/signals";
import { client, house } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { play } from "../sound/effects.js";
import { notify } from "../ui/notices.js";
import { credits } from "../ui/words.js";
import { seatIn } from "./seat.js";

/** @import {Stake} from "/client/types.js" */
/** @import {TableSession} from "./table-session.js" */

/** The boxes of a private table, by how many a player may bet on. */
const PRIVATE_BOXES = [[], [2], [1, 3], [1, 2, 3], [0, 1, 3, 4], [0, 1, 2, 3, 4]];

/** @param {Stake[]} stakes */
export const totalOf = (stakes) => stakes.reduce((sum, { amount }) => sum + amount, 0);

export const chips = computed(() => [...new Set(house.value?.chips)].sort((a, b) => a - b));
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
  #amounts = signal(/** @type {Record<number, number>} */ ({}));
  #session;

  /** The boxes that the player may bet on. */
  boxes = computed(() => {
    const { shared, terms } = this.#session.info.value;
    if (shared) return seatIn(this.#session.state.value)?.boxes ?? [];
    return PRIVATE_BOXES[terms.rules.boxes_per_player];
  });
  stakes = computed(() =>
    this.boxes.value
      .map((box) => ({ box, amount: this.#amounts.value[box] ?? 0 }))
      .filter(({ amount }) => amount > 0),
  );
  isOpen = computed(() => {
    const { mayAct, state, hasWagered } = this.#session;
    const isBetting = state.value.view.phase === "betting" && !hasWagered.value;
    return mayAct.value && isBetting && this.boxes.value.length > 0;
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

  /** @param {number} box */
  add(box) {
    const { max_stake } = this.#session.info.value.terms;
    const there = this.#amounts.value[box] ?? 0;
    const added = Math.min(chip.value, max_stake - there);
    if (added < chip.value) notify(`The most that a box takes is ${credits(max_stake)}.`);
    if (totalOf(this.stakes.value) + added > this.#session.state.value.you.balance) {
      notify("Your balance doesn't cover that chip. Pick a smaller one, or Rebuy.");
    } else {
      this.#set(box, there + added);
    }
  }

  /** @param {number} box */
  remove(box) {
    this.#set(box, Math.max(0, (this.#amounts.value[box] ?? 0) - chip.value));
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
    if (!(await this.#session.send(() => client.bet(stakes, round)))) return;
    await this.#session.animator.caughtUp();
    this.#reset(); // A round that ends at once may never have been on the felt.
  }

  /** @param {number} box @param {number} amount */
  #set(box, amount) {
    this.#amounts.value = { ...this.#amounts.value, [box]: amount };
    this.#session.animator.sweep();
    play("chip");
  }

  #reset() {
    this.#amounts.value = {};
    this.isRemoving.value = false;
  }
}
