import { useState } from "preact/hooks";
import { ChipStack } from "../art/chip.js";
import { CREDIT, credits } from "../language/formats.js";
import { t, tn } from "../language/phrases.js";
import { collect } from "../lobby/credits.js";
import { TopUp } from "../lobby/top-up.js";
import { currentBreak, describeBreak } from "../session/break.js";
import { account, chips, client, isOnline, refreshAccount } from "../session/connection.js";
import { play } from "../sound/effects.js";
import { amountOrNull, parseAmount } from "../ui/amounts.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { InputError } from "../ui/errors.js";
import { AmountField, Facts } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { MessageOn } from "../ui/messages.js";
import { Problem, submitted, useAction, useQuery } from "../ui/requests.js";
import { limits } from "../ui/words.js";
import { exitTable } from "./exit.js";

/** @import {Holding} from "/client/types.js" */
/** @typedef {{session: import("../play/shown-table.js").ShownTable}} Props */

/** In minimum stakes. */
const STEPS = [1, 2, 5, 10, 25, 50, 100, 500, 1000, 5000];
const SHOWN = 4;
const SUGGESTED = { least: 100, most: 1000 };

/** The largest steps that the account covers. @param {number} minStake @param {number} available */
function presetsFor(minStake, available) {
  const covered = STEPS.filter((times) => times * minStake <= available).length;
  return STEPS.slice(0, Math.max(covered, SHOWN))
    .slice(-SHOWN)
    .map((times) => times * minStake);
}

/**
 * A preset that leaves half the account for other tables, if there is one.
 * @param {number} minStake @param {number} available
 */
function suggestion(minStake, available) {
  const most = Math.min(SUGGESTED.most * minStake, available / 2);
  const preset = presetsFor(minStake, available).findLast((it) => it <= most) ?? 0;
  return Math.min(Math.max(preset, SUGGESTED.least * minStake), available);
}

/** The least buy-in that allows a bet. In mid-hand, any amount may be of use. @param {Props} props */
function leastBuyIn({ session: { info, state, hasWagered } }) {
  const lacking = info.value.terms.min_stake - state.value.you.balance;
  return hasWagered.value ? 1 : Math.max(lacking, 1);
}

/** @param {Props & {available: number, buy: (typed: string) => void}} props */
function AmountForm({ session, available, buy }) {
  const { min_stake } = session.info.value.terms;
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const text = typed ?? `${suggestion(min_stake, available) / CREDIT}`;
  return html`
    <form id="buy-in" class="column" onSubmit=${submitted(() => buy(text))}>
      <div class="presets">
        ${presetsFor(min_stake, available).map(
          (preset) => html`
            <button
              type="button"
              class="choice"
              aria-pressed=${preset === amountOrNull(text)}
              disabled=${preset > available}
              onClick=${() => setTyped(`${preset / CREDIT}`)}
            >
              <${ChipStack} amount=${preset} values=${chips.value} />${credits(preset)}
            </button>
          `,
        )}
      </div>
      <${AmountField}
        label=${t("Credits to bring to the table")}
        value=${text}
        onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => setTyped(target.value)}
      />
    </form>
  `;
}

/** Credits at other tables, and the way to them. @param {Props & {holdings: Holding[]}} props */
function Elsewhere({ session, holdings }) {
  const { run, isBusy, problem } = useAction();
  const free = holdings.filter(({ unfinished }) => !unfinished);
  const total = free.reduce((sum, { balance }) => sum + balance, 0);
  const [text, action, act] = free.length
    ? [
        tn(
          free.length,
          "You have {amount} at {count} other table. Collecting gives up your place there.",
          "You have {amount} at {count} other tables. Collecting gives up your place there.",
          { amount: credits(total) },
        ),
        t("Collect"),
        () => run(() => collect(free)),
      ]
    : [
        t("You have a round to finish at another table."),
        t("Go to the lobby"),
        () => exitTable(session),
      ];
  return html`
    <div class="aside">
      <p>${text}</p>
      <button class="button small" disabled=${isBusy || !isOnline.value} onClick=${act}>
        ${action}
      </button>
    </div>
    <${Problem} text=${problem} />
  `;
}

/** @param {Props} props */
export function BuyInDialog({ session }) {
  const { terms } = session.info.value;
  const refresh = useQuery(refreshAccount);
  const { run, isBusy, problem } = useAction();
  const available = account.value?.account ?? 0;
  const elsewhere = account.value?.tables.filter((it) => it.table !== session.state.value.table);
  const least = leastBuyIn({ session });
  const canBuy = available >= least && !currentBreak.value;

  /** @param {string} typed */
  async function buy(typed) {
    const amount = parseAmount(typed);
    if (amount > available)
      throw new InputError(t("Your account holds only {amount}.", { amount: credits(available) }));
    if (amount < least)
      throw new InputError(
        t("Bring at least {amount}, to cover a bet.", { amount: credits(least) }),
      );
    await client.buyIn(amount);
    play("chips");
    closeDialog();
  }
  const lack = available
    ? t("Your account holds too little for a bet here.")
    : t("Your account is empty.");
  const shortfall = currentBreak.value ? describeBreak(currentBreak.value) : lack;
  const footer = html`
    <${Problem} text=${problem || refresh.problem} />
    <button
      class="button primary wide"
      form="buy-in"
      autofocus
      disabled=${!canBuy || isBusy || !isOnline.value}
    >
      ${t("Buy In")}
    </button>
  `;
  return html`
    <${Dialog} title=${t("Buy-In")} shape="narrow buy-in" footer=${footer}>
      <${Facts}
        values=${{ [t("Your account")]: credits(available), [t("Table limits")]: limits(terms) }}
      />
      <${MessageOn} topic="credits" />
      ${
        canBuy
          ? html`<${AmountForm}
              session=${session}
              available=${available}
              buy=${(/** @type {string} */ typed) => run(() => buy(typed))}
            />`
          : refresh.answer &&
            html`<p role="alert">${shortfall}</p>
              <${TopUp} />`
      }
      ${refresh.answer && !!elsewhere?.length && html`<${Elsewhere} session=${session} holdings=${elsewhere} />`}
      <p class="muted small-print">
        ${t("Credits are for play and have no cash value. What you don't lose goes back to your account when you exit.")}
      </p>
    <//>
  `;
}
