// Runs the client's AutoPlay at the pace of the table.

import { signal } from "@preact/signals";
import { AutoPlay } from "/client/autoplay.js";
import { notAtTable } from "/client/codes.js";
import { signedCredits } from "../language/formats.js";
import { sentences, t, tn } from "../language/phrases.js";
import { client } from "../session/connection.js";
import { pace } from "../session/options.js";
import { strategyEdits } from "../session/strategy.js";
import { reasonFor } from "../ui/errors.js";
import { clearMessages, reword, tell } from "../ui/messages.js";
import { MOVE_NAMES } from "../ui/words.js";
import { replayed } from "./replay.js";

/** @import {AutoPlayOptions, Reason} from "/client/autoplay.js" */
/** @import {Chart} from "/client/chart.js" */
/** @import {Stake} from "/client/types.js" */
/** @import {ShownTable} from "./shown-table.js" */

/** @type {Record<Reason, string>} */
const REASONS = {
  rounds: t("AutoPlay stopped: all rounds are played."),
  loss_limit: t("AutoPlay stopped: another bet could pass your loss limit."),
  win_limit: t("AutoPlay stopped: you reached your win limit."),
  single_win: t("AutoPlay stopped: one round's net win was above your limit."),
  balance: t("AutoPlay stopped: your balance doesn't cover the bet."),
  tournament: t("AutoPlay stopped: a tournament began or ended."),
  requested: t("AutoPlay stopped: you asked it to."),
  error: t("AutoPlay stopped: something went wrong."),
};

/** @param {Reason} reason @param {string | null} handedBack The move that it could not make. */
function whyStopped(reason, handedBack) {
  if (!handedBack) return REASONS[reason];
  const move = MOVE_NAMES[/** @type {keyof typeof MOVE_NAMES} */ (handedBack)];
  return reason === "balance"
    ? t(
        "AutoPlay stopped: your strategy table says {move}, but your balance doesn't cover that, so it left the move to you.",
        { move },
      )
    : t(
        "AutoPlay stopped: your strategy table says {move}, but that could pass your loss limit, so it left the move to you.",
        { move },
      );
}

export class AutoPlayRunner {
  isStopping = signal(false);
  /** @type {AutoPlay | null} */
  #run = null;
  #hasLeft = false;
  #session;

  /** @param {ShownTable} session */
  constructor(session) {
    this.#session = session;
  }

  /** @param {Chart} chart @param {Stake[]} stakes @param {number} rounds @param {AutoPlayOptions} limits */
  async start(chart, stakes, rounds, limits) {
    const rules = this.#session.info.peek().terms.rules.name;
    /** @type {Promise<unknown>} */
    let updating = Promise.resolve();
    // The run reads its chart at each move, so an edit is copied into that one.
    const stopFollowing = strategyEdits.subscribe(() => {
      const update = () =>
        client.strategy(rules).then((it) => Object.assign(chart, it.chart), reasonFor);
      updating = updating.then(update);
    });
    const beforeAction = async (/** @type {string} */ action) => {
      await this.#session.animator.caughtUp();
      this.#session.autoplayProgress.value = { roundsLeft: run.roundsLeft, net: run.net };
      const pause = this.#session.deadline.value ? 0 : (action === "bet" ? 900 : 450) * pace.value;
      await new Promise((done) => setTimeout(done, pause));
      await updating;
      if (this.#hasLeft) throw notAtTable();
    };
    const run = (this.#run = new AutoPlay(client, chart, this.#session.forServer(stakes), rounds, {
      ...limits,
      beforeAction,
    }));
    this.#session.autoplayProgress.value = { roundsLeft: rounds, net: 0 };
    replayed.value = null;
    clearMessages();
    const result = () =>
      run.roundsLeft < rounds
        ? tn(
            rounds - run.roundsLeft,
            "Result of {count} round: {net}.",
            "Result of {count} rounds: {net}.",
            { net: signedCredits(run.net) },
          )
        : "";
    try {
      const reason = await run.run();
      await this.#session.animator.caughtUp();
      if (!this.#hasLeft) tell("autoplay", sentences(whyStopped(reason, run.handedBack), result()));
      if (run.handedBack || reason === "balance") {
        // The cause is no longer so once the player has made the move, or bought in.
        const seq = client.state?.you.seq;
        const stop = client.onState(({ you }) => {
          if (you.seq === seq) return;
          stop();
          reword("autoplay", sentences(t("AutoPlay stopped."), result()));
        });
      }
    } catch (error) {
      if (!this.#hasLeft)
        tell("autoplay", sentences(t("AutoPlay stopped."), reasonFor(error), result()));
    } finally {
      stopFollowing();
      this.#session.autoplayProgress.value = null;
      this.isStopping.value = false;
    }
  }

  /** Stops after the round in play. */
  stop() {
    this.isStopping.value = true;
    this.#run?.stop();
  }

  /** Stops at once, so that an unfinished hand waits for the player. */
  abandon() {
    this.#hasLeft = true;
    this.stop();
  }
}
