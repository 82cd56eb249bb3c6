import { chip, totalOf } from "../play/betting.js";
import { client } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { clamp } from "../table/geometry.js";
import { parseAmount } from "../ui/amounts.js";
import { Dialog, closeDialog, openDialog } from "../ui/dialog.js";
import { InputError } from "../ui/errors.js";
import { AmountField } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, submitted, useAction } from "../ui/requests.js";
import { CREDIT, count, credits } from "../ui/words.js";
import { StrategyDialog } from "./strategy.js";

/** @typedef {{session: import("../play/table-session.js").TableSession}} Props */

const MOST_ROUNDS = 1000;
const LIMITS = {
  lossLimit: "Before losing more than",
  winLimit: "After winning in all",
  singleWinLimit: "After one round's net win above",
};

const form = remembered("autoplay", /** @type {Record<string, string>} */ ({ rounds: "10" }));

/** The chips on the felt, or else the last bet, or else one chip. @param {Props["session"]} session */
function stakesFor({ betting, info }) {
  const { min_stake, max_stake } = info.value.terms;
  const boxes = betting.boxes.value;
  if (betting.stakes.value.length || !boxes.length) return betting.stakes.value;
  if (betting.allows(betting.again(1))) return betting.again(1);
  return [{ box: boxes[boxes.length >> 1], amount: clamp(min_stake, chip.value, max_stake) }];
}

/** @param {Props} props */
export function AutoPlayForm({ session }) {
  const { run, isBusy, problem } = useAction();
  const rules = session.info.value.terms.rules.name;
  const stakes = stakesFor(session);
  const isAllowed = session.betting.allows(stakes);

  const start = submitted((fields) =>
    run(async () => {
      const rounds = parseAmount(fields.rounds) / CREDIT;
      if (!Number.isInteger(rounds) || rounds < 1 || rounds > MOST_ROUNDS) {
        throw new InputError(`AutoPlay plays from 1 to ${count(MOST_ROUNDS, "round")}.`);
      }
      const set = Object.keys(LIMITS).filter((name) => fields[name].trim());
      const limits = Object.fromEntries(set.map((name) => [name, parseAmount(fields[name])]));
      if (Object.values(limits).includes(0))
        throw new InputError("A limit is above 0. For none, leave it empty.");
      const { chart } = await client.strategy(rules);
      closeDialog();
      session.autoplay.start(chart, stakes, rounds, limits);
    }),
  );
  /** @param {{target: HTMLInputElement}} input */
  const keep = ({ target }) => (form.value = { ...form.value, [target.name]: target.value });
  /** @param {string} name @param {string} label @param {object} rest */
  const number = (name, label, rest) => html`
    <${AmountField} label=${label} name=${name} value=${form.value[name] ?? ""} ...${rest} />
  `;

  return html`
    <form class="column" onSubmit=${start} onInput=${keep}>
      <p>
        ${
          isAllowed
            ? `Each round bets ${credits(totalOf(stakes))} on ${count(stakes.length, "box", "boxes")}${stakes.some(({ side }) => side) ? ", side bets included," : ""} and follows your strategy table. Insurance and even money are declined. If a double or split could pass your loss limit, it stops and leaves that move to you.`
            : "First take a box and place a bet that the table and your balance allow."
        }
      </p>
      ${number("rounds", "Rounds", { inputmode: "numeric" })}
      <fieldset class="limits">
        <legend>Stop early</legend>
        ${Object.entries(LIMITS).map(([name, label]) => number(name, label, { placeholder: "No limit" }))}
      </fieldset>
      <${Problem} text=${problem} />
      <div class="pair">
        <button
          type="button"
          class="button"
          onClick=${() => openDialog(StrategyDialog, { rules, done: () => openDialog(AutoPlayDialog, { session }) })}
        >
          Strategy table
        </button>
        <button class="button primary" disabled=${isBusy || !isAllowed || !session.mayAct.value}>
          Start
        </button>
      </div>
    </form>
  `;
}

/** @param {Props} props */
export const AutoPlayDialog = ({ session }) =>
  html`<${Dialog} title="AutoPlay"><${AutoPlayForm} session=${session} /><//>`;
