// The chart that AutoPlay follows. The server keeps it, and reads imported files.

import { useEffect, useRef, useState } from "preact/hooks";
import { COLUMNS, PREFERENCES, ROWS } from "/client/chart.js";
import { Refusal } from "/client/codes.js";

import { sentences, t, tc } from "../../language/phrases.js";
import { client } from "../../session/connection.js";
import { strategyEdits } from "../../session/strategy.js";
import { Dialog } from "../../ui/dialog.js";
import { FILE_TOO_LARGE, InputError, reasonFor } from "../../ui/errors.js";
import { download, readText } from "../../ui/files.js";
import { html } from "../../ui/html.js";
import { Problem, useAction, useQuery } from "../../ui/requests.js";
import { Tabs } from "../../ui/tabs.js";
import { MOVE_NAMES, columnName, rowName } from "../../ui/words.js";
import { assumption, chartFault } from "./chart-text.js";

/** @import {Cell, Chart} from "/client/chart.js" */
/** @import {Strategy} from "/client/types.js" */

/** Larger files aren't even read. The client refuses any whose text is past its own limit. */
const LARGEST_FILE = 1_000_000;
const CELLS = /** @type {Cell[]} */ (Object.keys(PREFERENCES));

/** @param {Cell} cell */
function meaning(cell) {
  const [first, otherwise] = PREFERENCES[cell];
  return first === otherwise
    ? MOVE_NAMES[first]
    : t("{move}, else {other}", { move: MOVE_NAMES[first], other: MOVE_NAMES[otherwise] });
}

/** @param {File} file */
async function chartText(file) {
  // No text has a NUL, and a spreadsheet's file has one in its first few bytes.
  if ((await readText(file.slice(0, 1024))).includes("\0"))
    throw new InputError(
      t(
        "That is a spreadsheet's own file, or another that isn't text. Save it as CSV, and import that.",
      ),
    );
  if (file.size > LARGEST_FILE) throw new InputError(FILE_TOO_LARGE);
  return readText(file);
}

/** A lost connection leaves it unknown whether the file was saved. @param {unknown} error */
function sayUnchanged(error) {
  const isRefused =
    error instanceof InputError ||
    (error instanceof Refusal && ["bad_chart", "bad_message", "stale"].includes(error.code));
  if (!isRefused) throw error;
  const cause = (error instanceof Refusal && chartFault(error)) || reasonFor(error);
  throw new InputError(sentences(t("Nothing was changed."), cause));
}

/** @param {{assumptions: Strategy["assumptions"] & {}}} props */
const Assumed = ({ assumptions }) => html`
  <div role="note" aria-label=${t("Assumed")}>
    <p><b>${t("Your file left some things unsaid. Please check what was assumed:")}</b></p>
    <ul>
      ${assumptions.map((it) => html`<li>${assumption(it)}</li>`)}
    </ul>
  </div>
`;

/** @param {{kind: string, strategy: Strategy, edit: (chart: Chart) => void, isLocked: boolean}} props */
function ChartEditor({ kind, strategy: { chart, basic }, edit, isLocked }) {
  const offered = CELLS.filter((it) => kind === "pair" || !PREFERENCES[it].includes("split"));
  /** @param {string} row @param {number} column */
  const cell = (row, column) => html`
    <td>
      <select
        aria-label=${t("{hand} against {upcard}", { hand: rowName(row), upcard: columnName(COLUMNS[column]) })}
        data-cell=${chart[row][column]}
        class=${chart[row][column] === basic[row][column] ? "" : "edited"}
        value=${chart[row][column]}
        disabled=${isLocked}
        onChange=${(/** @type {{target: {value: Cell}}} */ { target }) =>
          edit({ ...chart, [row]: chart[row].with(column, target.value) })}
      >
        ${offered.map((it) => html`<option value=${it}>${it}</option>`)}
      </select>
    </td>
  `;
  return html`
    <table class="grid chart">
      <caption>
        ${t("Dealer's card")}
      </caption>
      <thead>
        <tr>
          <th scope="col">${t("Hand")}</th>
          ${COLUMNS.map((upcard) => html`<th scope="col">${columnName(upcard)}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${ROWS.filter((row) => row.startsWith(kind)).map(
          (row) => html`
            <tr>
              <th scope="row">${columnName(row.split(" ")[1])}</th>
              ${COLUMNS.map((_, column) => cell(row, column))}
            </tr>
          `,
        )}
      </tbody>
    </table>
    <ul class="key">
      ${offered.map((it) => html`<li><b data-cell=${it}>${it}</b>${meaning(it)}</li>`)}
    </ul>
  `;
}

/** @param {{rules: string, done: () => void}} props */
export function StrategyDialog({ rules, done }) {
  const {
    answer: strategy,
    setAnswer,
    problem: loadProblem,
  } = useQuery(() => client.strategy(rules));
  const { run, isBusy, problem } = useAction();
  const saves = useRef(0);
  const [isImporting, setImporting] = useState(false);
  const [undo, setUndo] = useState(/** @type {{done: string, chart: Chart} | null} */ (null));

  /** @param {{chart?: Chart, csv?: string}} source */
  async function save(source) {
    const turn = ++saves.current;
    const saved = await client.saveStrategy(rules, source);
    strategyEdits.value++;
    if (turn === saves.current) setAnswer(saved); // An older reply would undo a newer edit.
  }
  // The whole chart is saved at each edit, so one that is out of date would undo another tab's.
  useEffect(() => {
    if (!strategy || isBusy) return;
    const turn = saves.current;
    client.strategy(rules).then((now) => {
      if (turn === saves.current && now.csv !== strategy.csv) setAnswer(now);
    }, reasonFor);
  }, [strategyEdits.value, isBusy]);
  /** Replaces the whole chart, keeping the old one for Undo. @param {{csv?: string}} source @param {string} done */
  async function replace(source, done) {
    const isUntouched = JSON.stringify(strategy?.chart) === JSON.stringify(strategy?.basic);
    await save(source);
    // A second Reset must not lose the chart that the first one replaced.
    if (strategy) setUndo({ done, chart: undo && isUntouched ? undo.chart : strategy.chart });
  }
  /** @param {Chart} chart */
  function edit(chart) {
    setUndo(null);
    if (strategy) setAnswer({ ...strategy, chart });
    run(() => save({ chart }));
  }
  /** @param {{target: HTMLInputElement}} change */
  function importFile({ target }) {
    const file = target.files?.[0];
    target.value = "";
    if (!file) return;
    setImporting(true); // A large file takes a moment, and would overwrite an edit made meanwhile.
    const load = async () => replace({ csv: await chartText(file) }, t("Imported."));
    run(() => load().catch(sayUnchanged)).then(() => setImporting(false));
  }

  /** @param {string} kind */
  const grid = (kind) =>
    html`<${ChartEditor} kind=${kind} strategy=${strategy} edit=${edit} isLocked=${isImporting} />`;
  // What an earlier file did must not pass for the result of this one.
  const isNews = !problem && !isImporting;
  const footer = html`
    <${Problem} text=${problem || loadProblem} />
    ${
      undo &&
      html`<div class="aside">
        <p role="status">${isNews && undo.done}</p>
        <button class="button small" onClick=${() => edit(undo.chart)}>
          ${isNews ? t("Undo") : t("Undo the earlier change")}
        </button>
      </div>`
    }
    <button
      class="button"
      disabled=${isBusy || !strategy}
      onClick=${() => run(() => replace({}, t("Reset to basic strategy.")))}
    >
      ${t("Reset")}
    </button>
    <label class="button"
      >${t("Import")}<input
        class="unseen"
        type="file"
        accept=".csv,.tsv,.txt,.md"
        onChange=${importFile}
    /></label>
    <button
      class="button"
      disabled=${isBusy || !strategy}
      onClick=${() => download(`strategy-${rules}.csv`, strategy?.csv ?? "")}
    >
      ${t("Export")}
    </button>
    <button class="button primary" disabled=${isBusy} onClick=${done}>${t("OK")}</button>
  `;
  return html`
    <${Dialog} title=${t("Strategy table")} shape="wide" footer=${footer}>
      ${isNews && strategy?.assumptions && html`<${Assumed} assumptions=${strategy.assumptions} />`}
      ${strategy && html`<${Tabs} panels=${{ [t("Hard")]: grid("hard"), [t("Soft")]: grid("soft"), [tc("hands", "Pairs")]: grid("pair") }} />`}
    <//>
  `;
}
