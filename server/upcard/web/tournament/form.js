// The form that makes a tournament. A host's, for those at their table, needs only its first row.

import { useMemo } from "preact/hooks";
import { randomHex } from "/client/bytes.js";
import { wholeNumber } from "../dialogs/terms.js";
import { t, tx } from "../language/phrases.js";
import { client, house, isOnline } from "../session/connection.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { InputError } from "../ui/errors.js";
import { AmountField, Field } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, submitted, useAction } from "../ui/requests.js";
import { gameName, playerName } from "../ui/words.js";

/** @import {View} from "/client/types.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

const ROUNDS = { label: t("Rounds"), least: 5, most: 30 };
const USUAL_ROUNDS = 10;
/** By their names on the wire. One that is left empty is the house's. */
const LIMITS = {
  max_entrants: { label: t("Most players"), least: 2, most: 1000 },
  bet_seconds: { label: t("Seconds to bet"), least: 3, most: 120 },
  offer_seconds: { label: t("Seconds for an offer"), least: 3, most: 120 },
  decision_seconds: { label: t("Seconds for a move"), least: 3, most: 120 },
};

/**
 * @param {{game?: string, rounds?: number, verb: string, isReady?: boolean, above: unknown,
 *   below?: unknown, make: (fields: Record<string, string>, rounds: number) => Promise<unknown>}} props
 */
function Form({ game, rounds = USUAL_ROUNDS, verb, isReady = true, above, below, make }) {
  const { run, isBusy, problem } = useAction();
  const submit = submitted((fields) =>
    run(async () => make(fields, wholeNumber(fields.rounds, ROUNDS))),
  );
  const footer = html`
    <${Problem} text=${problem} />
    <button
      class="button primary wide"
      form="tournament"
      disabled=${!isReady || isBusy || !isOnline.value}
    >
      ${verb}
    </button>
  `;
  return html`
    <${Dialog} title=${t("Tournament")} footer=${footer}>
      <form id="tournament" class="column" onSubmit=${submit}>
        ${above}
        <div class="pair game-and-rounds">
          <label class="field">
            <span>${t("Game")}</span>
            <select name="rules">
              ${house.value?.rule_sets.map(
                ({ rules: { name } }) =>
                  html`<option value=${name} defaultSelected=${name === game}>
                    ${gameName(name)}
                  </option>`,
              )}
            </select>
          </label>
          <${AmountField}
            label=${ROUNDS.label}
            name="rounds"
            inputmode="numeric"
            defaultValue=${rounds}
          />
        </div>
        <p class="muted">
          ${t("Everyone gets 1,000 chips, and the most chips wins. Nobody's credits are touched.")}
        </p>
        ${below}
      </form>
    <//>
  `;
}

/** @param {string} typed In the player's own time zone. */
function startTime(typed) {
  const time = new Date(typed);
  if (!(time > new Date())) throw new InputError(t("The start time has passed already."));
  return time.toISOString();
}

/** @param {{leagues: string[], open: (code: string) => unknown}} props The leagues are their own. */
export function OrganiseDialog({ leagues, open }) {
  const key = useMemo(() => randomHex(12), []);
  /** @param {Record<string, string>} fields @param {number} rounds */
  async function make({ title, rules, league, starts_at, ...typed }, rounds) {
    if (!title.trim()) throw new InputError(t("Give the tournament a title."));
    const limits = Object.entries(LIMITS)
      .filter(([name]) => typed[name].trim())
      .map(([name, field]) => [name, wholeNumber(typed[name], field)]);
    const { code } = await client.createTournament({
      title,
      rules,
      rounds,
      key,
      league: league.trim() || undefined,
      starts_at: starts_at ? startTime(starts_at) : undefined,
      ...Object.fromEntries(limits),
    });
    await open(code);
  }
  const above = html`<${Field}
    label=${t("Title")}
    name="title"
    maxlength="64"
    autocomplete="off"
    autofocus
  />`;
  const below = html`
    <details>
      <summary>${t("League, start time and clocks")}</summary>
      <div class="column">
        <${Field} label=${t("League")} name="league" maxlength="64" list="leagues" />
        <datalist id="leagues">${leagues.map((name) => html`<option value=${name} />`)}</datalist>
        <${Field} label=${t("Start by itself at")} name="starts_at" type="datetime-local" />
        <div class="pair">
          ${Object.entries(LIMITS).map(
            ([name, { label }]) =>
              html`<${AmountField} label=${label} name=${name} inputmode="numeric" />`,
          )}
        </div>
        <p class="muted">
          ${t("Any of these may stay empty. Your tournaments with the same league name share a table of points.")}
        </p>
      </div>
    </details>
  `;
  return html`<${Form} verb=${t("Get the code")} above=${above} below=${below} make=${make} />`;
}

/** @param {View} view */
const entrants = ({ seats }) => seats.filter((seat) => !seat.sitting_out);

/** Why a host can't start one now, if they can't. @param {View} view */
function obstacle(view) {
  if (view.tournament_next) return t("A tournament starts when this round ends.");
  return (
    entrants(view).length < 2 && t("It needs two or more players, seated and not sitting out.")
  );
}

/** @param {{session: ShownTable}} props */
export function TournamentDialog({ session }) {
  const { view } = session.state.value;
  const names = entrants(view).map(
    ({ name }, i) => html`${i > 0 && ", "}<bdi>${playerName(name)}</bdi>`,
  );
  /** @param {Record<string, string>} fields @param {number} rounds */
  const make = ({ rules }, rounds) => client.startTournament(rules, rounds).then(closeDialog);
  return html`<${Form}
    game=${view.tournament?.rules ?? session.info.value.terms.rules.name}
    rounds=${view.tournament?.rounds}
    verb=${t("Start the tournament")}
    isReady=${!obstacle(view)}
    above=${html`<p role="status">${obstacle(view) || tx("<b>Playing:</b> {names}", { names })}</p>`}
    make=${make}
  />`;
}
