// Pieces of forms and reports.

import { html } from "./html.js";

/** @param {{label: string}} props The rest go to the input. */
export const Field = ({ label, ...input }) =>
  html`<label class="field"><span>${label}</span><input ...${input} /></label>`;

/** A number for `parseAmount` to read. @param {{label: string}} props The rest go to the input. */
export const AmountField = (props) =>
  html`<${Field} inputmode="decimal" autocomplete="off" maxlength="20" ...${props} />`;

/** @param {{label: string}} props The rest go to the input. */
export const Check = ({ label, ...input }) =>
  html`<label class="check"><input type="checkbox" ...${input} />${label}</label>`;

/** @param {{values: Record<string, unknown>, look?: string}} props */
export const Facts = ({ values, look = "figures" }) => html`
  <dl class=${look}>
    ${Object.entries(values).map(
      ([name, value]) =>
        value &&
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>
`;
