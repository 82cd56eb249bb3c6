// The coach at the table: the chart's move before the player's, and a grade after it.

import { computed, signal } from "@preact/signals";
import { signedCredits } from "../language/formats.js";
import { t, tx } from "../language/phrases.js";
import { client, house, me } from "../session/connection.js";
import { coachesCount, coaching, gradesOnly } from "../session/options.js";
import { strategyEdits } from "../session/strategy.js";
import { reasonFor } from "../ui/errors.js";
import { classes, html } from "../ui/html.js";
import { notify } from "../ui/notices.js";
import { CHOICE_NAMES } from "../ui/words.js";

/** @import {Choice} from "/client/client.js" */
/** @import {Hint, Position, Prompt} from "/client/types.js" */
/** @import {ShownTable} from "./shown-table.js" */
/** @typedef {{move: Choice, grade: (choice: Choice, wasAdvised: boolean) => string | null}} IndexPlay */
/** @typedef {{playAt: (position: Position) => IndexPlay | null}} IndexAdviser */
/** @typedef {{key: string, position: Position, stake: number, hint: Promise<Hint>}} Question */

/** A buy-in adds options to a prompt, and leaves its id. An edit changes its hint. @param {Prompt} prompt */
const keyOf = ({ id, options }) => `${id} ${options} ${strategyEdits.value}`;

export class Coach {
  /** @type {Question | null} */
  #question = null;
  #answer = signal(
    /** @type {{key: string, hint: Hint, stake: number, position: Position} | null} */ (null),
  );
  #session;
  #isOn = computed(() => coaching.value && !!house.value?.hints);

  coachesCount = computed(() => {
    const { shared, terms } = this.#session.info.value;
    return this.#isOn.value && coachesCount.value && !shared && !!terms.rules.penetration;
  });
  /** The counting coach sets this once its code has loaded, for as long as it is on the page. */
  counting = signal(/** @type {IndexAdviser | null} */ (null));

  /** The hint for the open prompt, and the stake that its values are in. */
  advice = computed(() => {
    const [answer, prompt] = [this.#answer.value, this.#session.prompt.value];
    const isWanted = this.#isOn.value && !gradesOnly.value;
    if (!isWanted || !prompt || answer?.key !== keyOf(prompt)) return null;
    const { hint, stake, position } = answer;
    const move = this.counting.value?.playAt(position)?.move;
    return move
      ? { hint: { ...hint, move, better: null }, stake, isIndexPlay: true }
      : { hint, stake };
  });
  best = computed(() => this.advice.value?.hint.move);

  /** @param {ShownTable} session */
  constructor(session) {
    this.#session = session;
  }

  /** Run as an effect: asks for a hint for each prompt. Play goes on without one. */
  watch() {
    const prompt = this.#session.prompt.value;
    if (!prompt || !this.#isOn.value || this.#questionAt(prompt)) return;
    const { position, stake } = this.#seenAt(prompt);
    // A quick move closes the prompt before its hint has come.
    const hint = client.hint(prompt).catch(() => client.hintFor(position));
    const key = keyOf(prompt);
    this.#question = { key, position, stake, hint };
    hint.then((hint) => {
      // Replies can overtake each other.
      if (this.#question?.key === key) this.#answer.value = { key, hint, stake, position };
    }, reasonFor);
  }

  /**
   * Call this as the player moves, and what it returns once the table has taken the move. Moves by
   * AutoPlay or the dealer never come here.
   * @param {Prompt} prompt @param {Choice} choice
   */
  grader(prompt, choice) {
    const question = this.#isOn.value && this.#questionAt(prompt);
    if (!question) return () => {};
    const { position, stake } = question;
    const isChips = this.#session.isTournament.value;
    const move = { position, choice, stake, isChips, wasAdvised: !!this.advice.value };
    const indexPlay = this.counting.value?.playAt(position);
    if (indexPlay) {
      return () => {
        const remark = indexPlay.grade(choice, move.wasAdvised);
        if (remark) notify(remark, Coach);
      };
    }
    return () =>
      Promise.all([question.hint, import("../trainer/grading.js")]).then(
        ([hint, { gradeAtTable }]) => {
          const remark = gradeAtTable(move, hint);
          if (remark) notify(remark, Coach);
        },
        () => notify(t("Coach: that move couldn't be graded.")),
      );
  }

  /** @param {Prompt} prompt */
  #questionAt(prompt) {
    return keyOf(prompt) === this.#question?.key ? this.#question : null;
  }

  /** @param {Prompt} prompt @returns {{position: Position, stake: number}} */
  #seenAt({ kind, boxes, options }) {
    const { hands, active, dealer, remaining } = this.#session.state.value.view;
    const asked =
      active === null
        ? hands.filter(({ box, player }) => player === me.value && boxes.includes(box))
        : [hands[active]];
    const [held] = asked;
    const position = {
      rules: this.#session.info.value.terms.rules.name,
      kind,
      options,
      cards: held.cards,
      upcard: `${dealer[0]}`,
      others: hands.flatMap((hand) => (hand === held ? [] : hand.cards)),
      hands_in_box: hands.filter(({ box }) => box === held.box).length,
      remaining,
    };
    return { position, stake: asked.reduce((sum, { stake }) => sum + stake, 0) };
  }
}

/** Each option's average gain, the chart's move first. @param {{hint: Hint, stake: number}} props */
function Gains({ hint: { move, values }, stake }) {
  const ranked = Object.entries(values).sort(
    ([a, gainA], [b, gainB]) => +(b === move) - +(a === move) || gainB - gainA,
  );
  return html`
    <ul aria-label=${t("Average gain")}>
      ${ranked.map(([choice, value]) => {
        const gain = Math.round(value * stake);
        return html`<li>
          ${CHOICE_NAMES[/** @type {Choice} */ (choice)]}
          <span class=${gain < 0 ? "loss" : "gain"}>${signedCredits(gain)}</span>
        </li>`;
      })}
    </ul>
  `;
}

/** @param {{advice: {hint: Hint, stake: number, isIndexPlay?: boolean}}} props */
export const Advice = ({ advice: { hint, stake, isIndexPlay } }) => html`
  <div
    class=${classes("advice", { "with-aside": hint.better })}
    role="note"
    aria-label=${t("Coach")}
  >
    <p>
      ${isIndexPlay ? tx("The count says <b>{move}</b>", { move: CHOICE_NAMES[hint.move] }) : tx("The chart says <b>{move}</b>", { move: CHOICE_NAMES[hint.move] })}
      ${hint.better && html`<small>${t("These exact cards favour {move}.", { move: CHOICE_NAMES[hint.better] })}</small>`}
    </p>
    <${Gains} hint=${hint} stake=${stake} />
  </div>
`;
