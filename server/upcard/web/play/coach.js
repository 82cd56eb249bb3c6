// Shows the best move, and what another one cost.

import { computed, signal } from "@preact/signals";
import { client, house, me } from "../session/connection.js";
import { coaching } from "../session/options.js";
import { reasonFor } from "../ui/errors.js";
import { html } from "../ui/html.js";
import { CHOICE_NAMES, credits, signedCredits } from "../ui/words.js";

/** @import {Choice} from "/client/client.js" */
/** @import {Hint, Prompt} from "/client/types.js" */
/** @import {TableSession} from "./table-session.js" */

export class Coach {
  #hint = signal(/** @type {Hint | null} */ (null));
  #session;

  /** What each option of the open prompt gains on average, best first. */
  advice = computed(() => {
    const [hint, prompt] = [this.#hint.value, this.#session.prompt.value];
    if (!coaching.value || !prompt || hint?.prompt !== prompt.id) return null;
    const stake = this.#stakeAt(prompt);
    return prompt.options
      .filter((choice) => choice in hint.values)
      .map((choice) => ({ choice, gain: Math.round(hint.values[choice] * stake) }))
      .sort((a, b) => hint.values[b.choice] - hint.values[a.choice]);
  });
  best = computed(() => this.advice.value?.[0]?.choice);

  /** @param {TableSession} session */
  constructor(session) {
    this.#session = session;
  }

  /** Run as an effect: asks for a hint for each prompt. Play goes on without one. */
  watch() {
    const prompt = this.#session.prompt.value;
    if (!prompt || !coaching.value || !house.value?.hints) return;
    client.hint(prompt).then((hint) => (this.#hint.value = hint), reasonFor);
  }

  /** @param {Choice} choice */
  remarkOn(choice) {
    const advice = this.advice.value ?? [];
    const chosen = advice.find((it) => it.choice === choice);
    if (!chosen || chosen.gain >= advice[0].gain) return null;
    const cost = credits(advice[0].gain - chosen.gain);
    const best = CHOICE_NAMES[advice[0].choice];
    return `Coach: ${best} was better. ${CHOICE_NAMES[choice]} cost ${cost} on average.`;
  }

  /** @param {Prompt} prompt */
  #stakeAt({ boxes }) {
    const { hands, active } = this.#session.state.value.view;
    if (active !== null) return hands[active].stake;
    const asked = hands.filter(({ box, player }) => player === me.value && boxes.includes(box));
    return asked.reduce((sum, { stake }) => sum + stake, 0);
  }
}

/** @param {{advice: {choice: Choice, gain: number}[]}} props */
export const Advice = ({ advice }) => html`
  <div class="advice" role="note" aria-label="Coach">
    <p>Best move: <b>${CHOICE_NAMES[advice[0].choice]}</b></p>
    <ul aria-label="Average gain">
      ${advice.map(
        ({ choice, gain }) =>
          html`<li>
            ${CHOICE_NAMES[choice]}
            <span class=${gain < 0 ? "loss" : "gain"}>${signedCredits(gain)}</span>
          </li>`,
      )}
    </ul>
  </div>
`;
