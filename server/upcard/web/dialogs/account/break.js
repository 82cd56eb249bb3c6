// Taking a break from betting, or lengthening one.

import { useState } from "preact/hooks";
import { moment } from "../../language/formats.js";
import { t, tn } from "../../language/phrases.js";
import { currentBreak, describeBreak } from "../../session/break.js";
import { account, client, isOnline } from "../../session/connection.js";
import { Dialog, closeDialog } from "../../ui/dialog.js";
import { html } from "../../ui/html.js";
import { Problem, useAction } from "../../ui/requests.js";

const HOURS = [1, 24, 7 * 24, 30 * 24, 180 * 24];
const HOUR_MS = 3_600_000;

/** @param {number} hours */
const lengthOf = (hours) =>
  hours <= 24
    ? tn(hours, "{count} hour", "{count} hours")
    : tn(hours / 24, "{count} day", "{count} days");

/** @param {number} hours */
const endOf = (hours) => Date.now() + hours * HOUR_MS;

/** @param {number} hours */
function lengthens(hours) {
  const current = currentBreak.value;
  return !current || (!!current.until && endOf(hours) > Date.parse(current.until));
}

export const canTakeBreak = () => HOURS.some(lengthens);

export function BreakDialog() {
  const [hours, setHours] = useState(0); // Nothing is chosen at first, since it can't be undone.
  const { run, isBusy, problem } = useAction();
  async function start() {
    account.value = await client.takeBreak(new Date(endOf(hours)));
    closeDialog();
  }
  const footer = html`
    <${Problem} text=${problem} />
    <button class="button" onClick=${closeDialog}>${t("Not now")}</button>
    <button
      class="button primary"
      disabled=${!hours || isBusy || !isOnline.value}
      onClick=${() => run(start)}
    >
      ${t("Start my break")}
    </button>
  `;
  return html`
    <${Dialog} title=${t("Take a break")} footer=${footer}>
      ${currentBreak.value && html`<p>${describeBreak(currentBreak.value)}</p>`}
      <p>
        ${t("Time away is good for anyone. You can finish a hand that you have begun, and your credits will be here when you come back.")}
      </p>
      <div class="choices" role="radiogroup" aria-label=${t("Length of the break")}>
        ${HOURS.filter(lengthens).map(
          (it) => html`
            <label class="choice">
              <input
                type="radio"
                name="hours"
                checked=${it === hours}
                onChange=${() => setHours(it)}
              />
              ${lengthOf(it)}
            </label>
          `,
        )}
      </div>
      <p class="muted" aria-live="polite">
        ${hours > 0 && t("You won't be able to bet until {time}. You can make a break longer, but not shorter.", { time: moment(endOf(hours)) })}
      </p>
    <//>
  `;
}
