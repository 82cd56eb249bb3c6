// The chips that the player has put down. The server hears of them only on Deal.

import { computed, signal } from "@preact/signals";
import { wasRedrawn } from "/client/bets.js";
import { breakUp } from "../../art/chip.js";
import { credits } from "../../language/formats.js";
import { t } from "../../language/phrases.js";
import { betReceiptFor } from "../../session/bet-receipts.js";
import { isOnBreak } from "../../session/break.js";
import { chips, client } from "../../session/connection.js";
import { remembered } from "../../session/storage.js";
import { play } from "../../sound/effects.js";
import { announce } from "../../ui/announcer.js";
import { clearMessages, tell } from "../../ui/messages.js";
import { notify } from "../../ui/notices.js";
import { SIDE_BET_NAMES, mapSide, sideBetsOf } from "../../ui/side-bets.js";
import { seatIn } from "../seat.js";

/** @import {Stake, State} from "/client/types.js" */
/** @import {ShownTable} from "../shown-table.js" */

/** The boxes of a private table, by how many a player may bet on. */
const PRIVATE_BOXES = [[], [2], [1, 3], [1, 2, 3], [0, 1, 3, 4], [0, 1, 2, 3, 4]];

/** @param {number[]} amounts */
const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);

/** With their side bets. @param {Stake[]} stakes */
export const totalOf = (stakes) =>
  sum(stakes.flatMap(({ amount, side }) => [amount, ...Object.values(side ?? {})]));

/** @param {number} box @param {string} [bet] A side bet's name. */
const spotName = (box, bet) => (bet ? `${box} ${bet}` : `${box}`);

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
  /** The box that chips last went on or came off. The side bets' keys are for it. */
  latestBox = signal(/** @type {number | null} */ (null));
  /** The chips on each box and side spot, from the bottom up. */
  #piles = signal(/** @type {Record<string, number[]>} */ ({}));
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
    this.boxes.value.map((box) => this.#stakeOn(box)).filter(({ amount }) => amount > 0),
  );
  isOpen = computed(() => {
    const { mayAct, state, hasWagered, info } = this.#session;
    const isBetting = state.value.view.phase === "betting" && !hasWagered.value && !isOnBreak.value;
    return mayAct.value && isBetting && this.boxes.value.length > 0 && !info.value.closing;
  });

  /** @param {ShownTable} session */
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
    if (wasRedrawn(this.#round, view)) this.#round = view.round;
    const isClosed = view.phase !== "betting" || view.round !== this.#round;
    if (!isClosed || !this.stakes.value.length) return;
    if (betReceiptFor({ table, round: this.#round })) return;
    if (this.#session.isTournament.value) return this.#reset(); // The dealer has bet instead.
    const total = credits(totalOf(this.stakes.value));
    tell(
      "round",
      t("Bets closed before yours was in. Your {total} wasn't bet, and is still in your balance.", {
        total,
      }),
    );
    this.#reset();
  }

  /**
   * A click on a box, or on one of its side spots.
   * @param {MouseEvent} event @param {number} box @param {string} [bet]
   */
  press(event, box, bet) {
    event.preventDefault();
    if (!this.isOpen.value) return;
    const removes = event.type === "contextmenu" || event.shiftKey || this.isRemoving.value;
    if (removes) this.#remove(box, bet);
    else this.#add(box, bet);
  }

  /** @param {number} box @param {string} [bet] */
  pileOn(box, bet) {
    return this.#piles.value[spotName(box, bet)] ?? [];
  }

  clear() {
    this.#reset();
    this.#session.animator.sweep();
  }

  /** The last round's initial stakes and side bets. @param {number} times */
  again(times) {
    const { last_stakes } = this.#session.state.value.you;
    return last_stakes.map(({ box, amount, side }) => ({
      box,
      amount: amount * times,
      ...(side && { side: mapSide(side, (staked) => staked * times) }),
    }));
  }

  /** Whether the table would accept these stakes. @param {Stake[]} stakes */
  allows(stakes) {
    const { shared, terms } = this.#session.info.value;
    /** @param {Stake} stake */
    const fits = ({ box, amount, side }) =>
      Object.keys(side ?? {}).every((bet) => this.#offeredSideBets().includes(bet)) &&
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
    const sent = this.#session.forServer(stakes);
    clearMessages();
    if (!(await this.#session.decide(() => client.bet(sent, round)))) return;
    await this.#session.animator.caughtUp();
    this.#reset(); // A round that ends at once may never have been on the felt.
  }

  /** @param {number} box @param {string} [bet] */
  #add(box, bet) {
    const { info, state, isTournament } = this.#session;
    const most = bet ? sum(this.pileOn(box)) : info.value.terms.max_stake;
    if (!most)
      return notify(
        t("Put a stake on box {box} first. A side bet goes with one.", { box: box + 1 }),
      );
    const added = Math.max(0, Math.min(chip.value, most - sum(this.pileOn(box, bet))));
    if (totalOf(this.stakes.value) + added > state.value.you.balance) {
      return notify(
        isTournament.value
          ? t("Your balance doesn't cover that chip. Pick a smaller one.")
          : t("Your balance doesn't cover that chip. Pick a smaller one, or Rebuy."),
      );
    }
    if (added < chip.value) {
      const amount = credits(most);
      notify(
        bet
          ? t("A side bet is at most its box's stake: {amount}.", { amount })
          : t("The most that a box takes is {amount}.", { amount }),
      );
    }
    this.#set(box, bet, [...this.pileOn(box, bet), ...breakUp(added, chips.value, Infinity)]);
  }

  /** Takes the top chip off a pile. Side bets come down with their stake. @param {number} box @param {string} [bet] */
  #remove(box, bet) {
    this.#set(box, bet, this.pileOn(box, bet).slice(0, -1));
    const { amount, side } = this.#stakeOn(box);
    for (const [name, staked] of Object.entries(side ?? {})) {
      if (staked <= amount) continue;
      this.#set(box, name, breakUp(amount, chips.value, Infinity));
      notify(
        amount
          ? t("A side bet is at most its box's stake, so yours came down to {amount} too.", {
              amount: credits(amount),
            })
          : t("A side bet is at most its box's stake, so yours came off too."),
      );
    }
    if (!this.stakes.value.length) this.isRemoving.value = false;
  }

  /** @param {number} box @returns {Stake} */
  #stakeOn(box) {
    const side = this.#offeredSideBets()
      .map((bet) => [bet, sum(this.pileOn(box, bet))])
      .filter(([, amount]) => amount);
    return {
      box,
      amount: sum(this.pileOn(box)),
      ...(side.length ? { side: Object.fromEntries(side) } : {}),
    };
  }

  #offeredSideBets() {
    return sideBetsOf(this.#session.info.value.terms.rules).map(({ bet }) => bet);
  }

  /** @param {number} box @param {string | undefined} bet @param {number[]} pile */
  #set(box, bet, pile) {
    this.#round = this.#session.state.value.view.round;
    this.#piles.value = { ...this.#piles.value, [spotName(box, bet)]: pile };
    this.latestBox.value = box;
    this.#session.animator.sweep();
    play("chip");
    const staked = { box: box + 1, amount: credits(sum(pile)) };
    announce(
      bet
        ? t("{bet} on box {box}: {amount} staked.", { ...staked, bet: SIDE_BET_NAMES[bet] })
        : t("Box {box}: {amount} staked.", staked),
    );
  }

  #reset() {
    this.#piles.value = {};
    this.isRemoving.value = false;
  }
}
