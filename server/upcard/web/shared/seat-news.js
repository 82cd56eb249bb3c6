// What is about to happen to the player's seat at a shared table, and what has happened to it.

import { sentences, t, tn } from "../language/phrases.js";
import { client } from "../session/connection.js";
import { seatIn } from "../play/seat.js";
import { play } from "../sound/effects.js";
import { tell } from "../ui/messages.js";
import { boxNumbers } from "../ui/words.js";

/** @import {State} from "/client/types.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

const IDLE_WARNING_MS = 60_000;

/** @param {State} state @param {number[]} before */
const newlyFreed = ({ you }, before) =>
  you.freed_boxes?.filter((box) => !before.includes(box)) ?? [];

export class SeatNews {
  /** @type {number[]} */
  #freed = [];
  #atRisk = "";
  #longestIdleMs = 0;
  #idleTimer = 0;
  #session;

  /** @param {ShownTable} session */
  constructor(session) {
    this.#session = session;
  }

  /** @param {State} state @param {boolean} termsChanged */
  report(state, termsChanged) {
    this.#reportFreed(state, termsChanged);
    this.#warnOfRisk(state);
    this.#warnOfIdleness(state);
  }

  stop() {
    clearTimeout(this.#idleTimer);
  }

  /** @param {State} state @param {boolean} termsChanged */
  #reportFreed(state, termsChanged) {
    const boxes = newlyFreed(state, this.#freed);
    const wasTold = this.#freed.length > 0;
    this.#freed = state.you.freed_boxes ?? [];
    if (wasTold && !this.#freed.length) tell("seat");
    if (!boxes.length) return;
    const where = { boxes: boxNumbers(boxes) };
    const freed = termsChanged
      ? tn(
          boxes.length,
          "Your box {boxes} was freed to fit the new terms.",
          "Your boxes {boxes} were freed to fit the new terms.",
          where,
        )
      : tn(
          boxes.length,
          "Your box {boxes} was freed after going unplayed.",
          "Your boxes {boxes} were freed after going unplayed.",
          where,
        );
    const rest = !seatIn(state) && t("You are watching, and keep your balance. Sit to play again.");
    tell("seat", sentences(freed, rest));
  }

  /** @param {State} state */
  #warnOfRisk({ you }) {
    const boxes = you.boxes_at_risk ?? [];
    if (`${boxes}` === this.#atRisk) return;
    this.#atRisk = `${boxes}`;
    const warning = tn(
      boxes.length,
      "Box {boxes} will be freed unless you bet there in the next round.",
      "Boxes {boxes} will be freed unless you bet there in the next round.",
      { boxes: boxNumbers(boxes) },
    );
    tell("risk", boxes.length ? warning : "");
  }

  /** @param {State} state */
  #warnOfIdleness(state) {
    const [seat, { idle_ms: left, balance, credits }] = [seatIn(state), state.you];
    this.stop();
    if (typeof left !== "number" || !(seat || balance || credits)) return tell("idle");
    // Where the operator's limit is short, a minute's warning would never go away.
    this.#longestIdleMs = Math.max(this.#longestIdleMs, left);
    const wait = left - Math.min(IDLE_WARNING_MS, this.#longestIdleMs / 2);
    if (wait > 0) tell("idle");
    // Any command counts as activity. This one changes nothing else.
    const act = () => this.#session.send(() => client.sitOut(!!seat?.sitting_out));
    this.#idleTimer = setTimeout(() => {
      const text = t("Still there? Your place is about to be freed, and any balance sent back.");
      tell("idle", text, { label: t("I'm here"), act });
      if (wait > 0) play("turn");
    }, wait);
  }
}
