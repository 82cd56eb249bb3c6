import { CREDIT, credits } from "../../language/formats.js";
import { sentences, t, tn } from "../../language/phrases.js";
import { chip, totalOf } from "../../play/betting/betting.js";
import { client } from "../../session/connection.js";
import { remembered } from "../../session/storage.js";
import { clamp } from "../../table/geometry.js";
import { parseAmount } from "../../ui/amounts.js";
import { Dialog, closeDialog, openDialog } from "../../ui/dialog.js";
import { InputError } from "../../ui/errors.js";
import { AmountField } from "../../ui/fields.js";
import { html } from "../../ui/html.js";
import { Problem, submitted, useAction } from "../../ui/requests.js";
import { StrategyDialog } from "./strategy.js";

/** @typedef {{session: import("../../play/table-session.js").TableSession}} Props */

const MOST_ROUNDS = 1000;
const LIMITS = {
  lossLimit: t("Before losing more than"),
  winLimit: t("After winning in all"),
  singleWinLimit: t("After one round's net win above"),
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

/** @param {ReturnType<typeof stakesFor>} stakes */
function eachRound(stakes) {
  const total = { amount: credits(totalOf(stakes)) };
  return stakes.some(({ side }) => side)
    ? tn(
        stakes.length,
        "Each round bets {amount} on {count} box, side bets included, and follows your strategy table.",
        "Each round bets {amount} on {count} boxes, side bets included, and follows your strategy table.",
        total,
      )
    : tn(
        stakes.length,
        "Each round bets {amount} on {count} box and follows your strategy table.",
        "Each round bets {amount} on {count} boxes and follows your strategy table.",
        total,
      );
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
        throw new InputError(t("AutoPlay plays from 1 to {most} rounds.", { most: MOST_ROUNDS }));
      }
      const set = Object.keys(LIMITS).filter((name) => fields[name].trim());
      const limits = Object.fromEntries(set.map((name) => [name, parseAmount(fields[name])]));
      if (Object.values(limits).includes(0))
        throw new InputError(t("A limit is above 0. For none, leave it empty."));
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
            ? sentences(
                eachRound(stakes),
                t(
                  "Insurance and even money are declined. If a double or split could pass your loss limit, it stops and leaves that move to you.",
                ),
              )
            : t("First take a box and place a bet that the table and your balance allow.")
        }
      </p>
      ${number("rounds", t("Rounds"), { inputmode: "numeric" })}
      <fieldset class="limits">
        <legend>${t("Stop early")}</legend>
        ${Object.entries(LIMITS).map(([name, label]) => number(name, label, { placeholder: t("No limit") }))}
      </fieldset>
      <${Problem} text=${problem} />
      <div class="pair">
        <button
          type="button"
          class="button"
          onClick=${() => openDialog(StrategyDialog, { rules, done: () => openDialog(AutoPlayDialog, { session }) })}
        >
          ${t("Strategy table")}
        </button>
        <button class="button primary" disabled=${isBusy || !isAllowed || !session.mayAct.value}>
          ${t("Start")}
        </button>
      </div>
    </form>
  `;
}

/** @param {Props} props */
export const AutoPlayDialog = ({ session }) =>
  html`<${Dialog} title=${t("AutoPlay")}><${AutoPlayForm} session=${session} /><//>`;
