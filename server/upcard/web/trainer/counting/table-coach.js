// The coach's part at a private table with a lasting shoe: it asks for the running count, and grades
// bets against the spread and moves against the indices.

import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { wholeShoe } from "/client/shuffle.js";
import { Icon } from "../../art/icons.js";
import { credits, signed } from "../../language/formats.js";
import { t } from "../../language/phrases.js";
import { client, isOnline } from "../../session/connection.js";
import { html } from "../../ui/html.js";
import { notify, withdraw } from "../../ui/notices.js";
import { useQuery } from "../../ui/requests.js";
import { pick } from "../hands.js";
import { countOf, indexPlay, shoeCount, trueCounts, unitsAt } from "./count.js";
import { NumberQuestion, countVerdict, indexVerdict } from "./parts.js";
import { asking, bettingUnit, checkCount, countAfter, ownSpread, recordAnswer } from "./record.js";

/** @import {Choice} from "/client/client.js" */
/** @import {CountingGuide, Hand, Position, State} from "/client/types.js" */
/** @import {TableSession} from "../../play/table-session.js" */
/** @import {Stretch} from "./record.js" */

const ROUNDS_BETWEEN_QUESTIONS = [2, 3, 4, 5];

export class CountingCoach {
  /** The cards since the player last knew the count, while they are asked for it. */
  question = signal(/** @type {Stretch | null} */ (null));
  /** @type {Stretch} */
  #stretch = { from: 0, steps: [] };
  #roundsToAsk = pick(ROUNDS_BETWEEN_QUESTIONS);
  /** The round whose cards have yet to be counted. */
  #round = -1;
  /** @type {State | null} As the player saw it before a bet that has yet to be graded. */
  #beforeBet = null;
  #session;
  #guide;

  /** @param {TableSession} session @param {CountingGuide} guide */
  constructor(session, guide) {
    this.#session = session;
    this.#guide = guide;
  }

  /** Call this with each state as it comes on show. @param {State} state */
  follow(state) {
    const { view } = state;
    const dealt = view.last ?? view;
    const isAutoPlay = !!this.#session.autoplayProgress.peek();
    if (dealt.round === this.#beforeBet?.view.round && dealt.hands.length && !isAutoPlay)
      this.#gradeBet(this.#beforeBet, dealt.hands);
    this.#beforeBet = view.phase === "betting" ? state : null;
    if (view.phase !== "betting") this.question.value = null;
    if (view.round === this.#round) return;
    withdraw(CountingCoach); // The count that it told is of the round before.
    this.#count(view);
    this.#round = view.round;
    const rounds = { always: 1, sometimes: this.#roundsToAsk, never: Infinity }[asking.peek()];
    this.question.value =
      !isAutoPlay && this.#stretch.steps.length >= rounds ? this.#stretch : null;
  }

  /** With no number, the player is simply told. @param {number} [said] */
  answer(said) {
    const stretch = this.#stretch;
    if (said === undefined) this.#tell(countAfter(stretch));
    else {
      checkCount(stretch, said);
      notify(countVerdict(stretch, said), CountingCoach);
    }
    this.#stretch = { from: countAfter(stretch), steps: [] };
    this.#roundsToAsk = pick(ROUNDS_BETWEEN_QUESTIONS);
    this.question.value = null;
  }

  /**
   * The indices' move, and a way to grade the player's. Null where the chart decides.
   * @param {Position} position
   */
  playAt(position) {
    const { remaining, cards, upcard, others = [] } = position;
    if (!remaining) return null;
    const counts = trueCounts(shoeCount(this.#guide, remaining, [...cards, upcard, ...others]));
    const [play, ...judged] = counts.map((count) => indexPlay(this.#guide, position, count));
    if (!play) return null;
    /** Gives the coach's remark. @param {Choice} choice @param {boolean} wasAdvised */
    function grade(choice, wasAdvised) {
      if (choice === "per_hand") return null;
      const isRight = recordAnswer(
        "index",
        [play, ...judged].some((it) => it?.move === choice),
      );
      if (!play || (wasAdvised && choice === play.move)) return null;
      return isRight && choice !== play.move
        ? t("Right: the true count is too near the index to call.")
        : indexVerdict(position, play, counts[0], isRight);
    }
    return { move: play.move, grade };
  }

  /** Adds the round that has just ended, or starts again where the player can't have seen it. @param {State["view"]} view */
  #count({ last, remaining, round }) {
    const whole = wholeShoe(this.#session.info.peek().terms.rules.decks);
    const { running } = shoeCount(this.#guide, remaining ?? whole);
    if (remaining !== whole && last?.round === this.#round && round === this.#round + 1) {
      const cards = [
        ...last.hands.flatMap((it) => it.cards),
        ...last.dealer.flatMap((it) => it ?? []),
      ];
      const step = {
        round: last.round,
        cards,
        count: countAfter(this.#stretch) + countOf(this.#guide, cards),
      };
      this.#stretch = { ...this.#stretch, steps: [...this.#stretch.steps, step] };
    } else {
      this.#stretch = { from: running, steps: [] };
      this.#tell(running);
    }
  }

  /** @param {number} running */
  #tell(running) {
    notify(
      t("The running count between rounds is {count}.", { count: signed(running) }),
      CountingCoach,
    );
  }

  /** All the boxes together are the bet. The table's limits and the balance bound the spread. @param {State} before @param {Hand[]} hands */
  #gradeBet({ view, you }, hands) {
    if (!view.remaining) return;
    const { min_stake, max_stake } = this.#session.info.peek().terms;
    const boxes = new Set(hands.map(({ box }) => box)).size;
    const staked = hands.reduce((sum, hand) => sum + hand.initial_stake, 0);
    const counts = trueCounts(shoeCount(this.#guide, view.remaining));
    const bets = counts.map((count) => {
      const bet = unitsAt(ownSpread.peek() ?? this.#guide.spread, count) * bettingUnit.peek();
      return Math.min(Math.max(bet, min_stake), max_stake * boxes, you.balance);
    });
    if (recordAnswer("bet", bets.includes(staked))) return;
    notify(
      t("At a true count of {count}, your spread bets {due}, not {staked}.", {
        count: signed(counts[0]),
        due: credits(bets[0]),
        staked: credits(staked),
      }),
    );
  }
}

/** The coach works while this is on the page. Its question lies over the chips. @param {{session: TableSession}} props */
export function CountQuestion({ session }) {
  const { name } = session.info.value.terms.rules;
  const { answer } = useQuery(() => client.strategy(name), [name, isOnline.value]);
  const guide = answer?.counting;
  const coach = useMemo(() => guide && new CountingCoach(session, guide), [answer?.rules]);
  useEffect(() => {
    if (!coach) return;
    session.coach.counting.value = coach;
    const stop = session.state.subscribe((state) => coach.follow(state));
    return () => {
      stop();
      session.coach.counting.value = null;
    };
  }, [coach]);
  const stretch = coach?.question.value;
  if (!stretch || session.animator.busy.value) return null;
  return html`
    <${NumberQuestion}
      key=${stretch}
      label=${t("Running count")}
      from=${stretch.from}
      answer=${(/** @type {number} */ said) => coach.answer(said)}
    >
      <button
        type="button"
        class="tool"
        aria-label=${t("Tell me the count")}
        title=${t("Tell me the count")}
        onClick=${() => coach.answer()}
      >
        <${Icon} name="close" />
      </button>
    <//>
  `;
}
