import { useState } from "preact/hooks";
import { ChipStack } from "../art/chip.js";
import { account, client, house, isOnline, refreshAccount } from "../session/connection.js";
import { play } from "../sound/effects.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { Facts, Field } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, submitted, useAction, useQuery } from "../ui/requests.js";
import { CREDIT, credits, limits } from "../ui/words.js";

/** In minimum stakes. */
const PRESETS = [100, 500, 1000, 5000];
const SUGGESTED = 1000;
const EMPTY = "Your account is empty. The lobby lists any tables that hold your credits.";

/**
 * A preset that leaves half the account for other tables, if there is one.
 * @param {number} least The minimum stake. @param {number} available
 */
function suggestion(least, available) {
  const times = PRESETS.findLast((it) => it <= SUGGESTED && it * least <= available / 2);
  return Math.min((times ?? PRESETS[0]) * least, available);
}

/** @param {{session: import("../play/table-session.js").TableSession}} props */
export function BuyInDialog({ session }) {
  const { terms } = session.info.value;
  const refresh = useQuery(refreshAccount);
  const { run, isBusy, problem } = useAction();
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const available = account.value?.account ?? 0;
  const text = typed ?? `${suggestion(terms.min_stake, available) / CREDIT}`;
  const amount = Math.round(Number(text) * CREDIT);

  const buy = submitted(() =>
    run(async () => {
      await client.buyIn(amount);
      play("chips");
      closeDialog();
    }),
  );
  return html`
    <${Dialog} title="Buy-In">
      <form class="column" onSubmit=${buy}>
        <${Facts} values=${{ "Your account": credits(available), "Table limits": limits(terms) }} />
        <div class="presets">
          ${PRESETS.map((times) => times * terms.min_stake).map(
            (preset) => html`
              <button
                type="button"
                class="choice"
                aria-pressed=${preset === amount}
                disabled=${preset > available}
                onClick=${() => setTyped(`${preset / CREDIT}`)}
              >
                <${ChipStack}
                  amount=${preset}
                  values=${house.value?.chips ?? []}
                />${credits(preset)}
              </button>
            `,
          )}
        </div>
        <${Field}
          label="Credits to bring to the table"
          type="number"
          inputmode="decimal"
          required
          min="0.01"
          step="0.01"
          max=${available / CREDIT}
          value=${text}
          onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => setTyped(target.value)}
        />
        <${Problem} text=${problem || refresh.problem || (refresh.answer && !available && EMPTY)} />
        <button class="button primary" autofocus disabled=${isBusy || !isOnline.value}>
          Buy In
        </button>
        <p class="muted small-print">
          Credits are for play and have no cash value. What you don't lose goes back to your account
          when you exit.
        </p>
      </form>
    <//>
  `;
}
