// The host's form for a table's stakes, boxes and clocks.

import { useState } from "preact/hooks";
import { CREDIT } from "../language/formats.js";
import { t, tn } from "../language/phrases.js";
import { client, house, isOnline } from "../session/connection.js";
import { amountOrNull } from "../ui/amounts.js";
import { closeDialog } from "../ui/dialog.js";
import { InputError } from "../ui/errors.js";
import { AmountField } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { notify } from "../ui/notices.js";
import { Problem, submitted, useAction } from "../ui/requests.js";

/** @typedef {{session: import("../play/shown-table.js").ShownTable}} Props */

const CLOCK = { least: 3, most: 120, unit: 1 };

/**
 * Reads a whole number, or says what is wrong with it.
 * @param {string} typed @param {{label: string, least: number, most: number}} field
 */
export function wholeNumber(typed, { label, least, most }) {
  const number = (amountOrNull(typed) ?? NaN) / CREDIT;
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new InputError(
    t("“{field}” takes a whole number from {least} to {most}.", { field: label, least, most }),
  );
}

/** Each term by its name on the wire, where it is `unit` times what the host types. @param {Props} props */
function fieldsOf({ session }) {
  const info = session.info.value;
  const [terms, clocks] = [info.next_terms ?? info.terms, info.next_clocks ?? info.clocks];
  const widest =
    house.value?.rule_sets.find(({ rules }) => rules.name === terms.rules.name) ?? terms;
  const stake = { least: widest.min_stake / CREDIT, most: widest.max_stake / CREDIT, unit: CREDIT };
  const boxes = { least: 1, most: widest.rules.boxes_per_player, unit: 1 };
  return Object.entries({
    min_stake: { label: t("Lowest stake"), now: terms.min_stake / CREDIT, ...stake },
    max_stake: { label: t("Highest stake"), now: terms.max_stake / CREDIT, ...stake },
    boxes_per_player: { label: t("Boxes a player"), now: terms.rules.boxes_per_player, ...boxes },
    bet_seconds: { label: t("Seconds to bet"), now: clocks?.bet_seconds, ...CLOCK },
    offer_seconds: { label: t("Seconds for an offer"), now: clocks?.offer_seconds, ...CLOCK },
    decision_seconds: { label: t("Seconds for a move"), now: clocks?.decision_seconds, ...CLOCK },
  });
}

/** @param {Props} props */
export function TermsForm({ session }) {
  const { run, isBusy, problem } = useAction();
  const fields = fieldsOf({ session });
  const [shown] = useState(() => Object.fromEntries(fields.map(([name, { now }]) => [name, now])));
  const [[, stake], , [, boxes]] = fields;

  /** @param {Record<string, string>} typed */
  async function save(typed) {
    /** @type {Record<string, number>} */
    const terms = {};
    for (const [name, field] of fields) {
      // Only changes are sent, so none undoes another tab's. The operator's clocks may be out of range.
      if (typed[name] !== `${shown[name]}`)
        terms[name] = wholeNumber(typed[name], field) * field.unit;
    }
    const [lowest, highest] = fields.map(([name, { now = 0 }]) => terms[name] ?? now * CREDIT);
    if (lowest > highest) throw new InputError(t("The lowest stake can't be above the highest."));
    const { info } = await client.setTerms(terms);
    if (!info || info.next_terms) notify(t("Saved. Any change starts with the next round."));
    closeDialog();
  }
  return html`
    <form class="column" onSubmit=${submitted((typed) => run(() => save(typed)))}>
      <div class="pair">
        ${fields.map(
          ([name, { label }]) =>
            html`<${AmountField}
              label=${label}
              name=${name}
              inputmode="numeric"
              defaultValue=${shown[name]}
            />`,
        )}
      </div>
      <p class="muted">
        ${tn(boxes.most, "The house allows stakes of {lowest} to {highest}, {count} box a player, and {shortest} to {longest} seconds. Changes start with the next round, and everyone is told.", "The house allows stakes of {lowest} to {highest}, {count} boxes a player, and {shortest} to {longest} seconds. Changes start with the next round, and everyone is told.", { lowest: stake.least, highest: stake.most, shortest: CLOCK.least, longest: CLOCK.most })}
      </p>
      <${Problem} text=${problem} />
      <button class="button primary" disabled=${isBusy || !isOnline.value}>
        ${t("Save the terms")}
      </button>
    </form>
  `;
}
