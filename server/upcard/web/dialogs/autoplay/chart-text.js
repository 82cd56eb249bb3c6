// What the server found in a chart file, worded from the codes of odds/charts/notes.py. A file's
// own keywords, such as `hard` and `hit`, are English in every language.

import { COLUMNS, PREFERENCES } from "/client/chart.js";
import { alternatives, listed, series } from "../../language/formats.js";
import { sentences, t } from "../../language/phrases.js";
import { FILE_TOO_LARGE } from "../../ui/errors.js";
import { MOVE_NAMES, columnName, rowName } from "../../ui/words.js";

/** @import {Assumption} from "/client/types.js" */
/** @typedef {Record<string, (values: Record<string, any>) => string>} Wording */

/** @type {Wording[string]} */
const givenTwice = (it) =>
  t(
    "{cell} is given twice: as {move} for {label} in row {other_row}, and as {other_move} for {other_label} here.",
    it,
  );
/** @type {Wording[string]} */
const unknownUpcard = (it) => t("No upcard is named {text}.", it);
/** @type {Wording[string]} */
const missing = (it) => t("{cell} is missing.", it);
const USE_A_MOVE = t("Use a word such as hit or double, or one of {cells}.", {
  cells: alternatives(Object.keys(PREFERENCES)),
});

/** @type {Wording} */
const FAULTS = {
  too_large: () => FILE_TOO_LARGE,
  too_many_rows: (it) => t("The file is too long for a chart, which has {most} rows at most.", it),
  open_quote: () => t("The file has a cell that is too long, or a quote left open."),
  no_header: () =>
    t("The file has no header row such as {grid} or {lines}.", {
      grid: quoted(`hand,${COLUMNS}`),
      lines: quoted("hand,upcard,move"),
    }),
  extra_cells: (it) => t("{label} has more cells than the header.", it),
  unknown_upcard: unknownUpcard,
  numbered_court: (it) => sentences(unknownUpcard(it), t("Head the columns 2 to 10 and A.")),
  missing_column: (it) => t("The column for upcard {upcard} is missing.", it),
  two_ace_columns: () => t("The ace has two columns, so 11 could be a jack."),
  column_twice: (it) => t("The column for upcard {upcard} is given twice.", it),
  either_column: (it) => t("The columns {text} and {other_text} seem to hold the same thing.", it),
  unknown_kind: (it) => t("{text} is not hard, soft or pair.", it),
  unknown_hand: (it) =>
    t("No hand is named {label}. Write it like 16, A7, 88, hard 16, soft 18 or pair 8.", it),
  pair_as_total: (it) =>
    t("Pair {label} is a total, so 8 could be two fours or two eights. Name the card.", it),
  soft_without_ace: (it) =>
    t("Soft {label} could count the ace as one, or leave it out. Write it like A7.", it),
  range_or_cards: (it) =>
    t(
      "{label} could be a range of totals, or two cards like {other_label}. For a range, write hard before it.",
      it,
    ),
  s_is_not_stand: (it) =>
    t("{cell} is S, which could be split or surrender, since {text} is stand. Write a word.", it),
  s_could_split: (it) =>
    t("{cell} is S, which could be stand or split, since nothing else splits. Write a word.", it),
  unknown_move: (it) => sentences(t("{cell} is {move}, which names no one move.", it), USE_A_MOVE),
  blank_cell: (it) => sentences(missing(it), USE_A_MOVE),
  missing_cell: missing,
  twice_in_columns: (it) =>
    t("{cell} is given twice: as {move} under {text}, and as {other_move} under {other_text}.", it),
  twice_in_rows: givenTwice,
  twice_by_number: (it) =>
    sentences(
      givenTwice(it),
      t("A number alone could be hard, soft or a pair: write it like H16, S18, P8."),
    ),
  not_a_pair: (it) => t("{cell} is {move}, but only a pair can be split.", it),
  conditional_split: (it) =>
    t(
      "{cell} is {move}, which could mean split where it is allowed, or only if doubling may follow.",
      it,
    ),
  missing_rows: (it) => t("The file has no row for {hands}.", it),
  many_missing_rows: (it) => t("The file has no row for {hands} and {more} more.", it),
};

/** @type {Wording} */
const ASSUMPTIONS = {
  number: (it) => t("Rows named by a number alone, such as {texts}, are hard totals.", it),
  digits: (it) => t("Rows named by a card twice, such as {texts}, are pairs.", it),
  dashed_range: (it) => t("Rows such as {texts} are a range of totals.", it),
  pair_as_total: (it) => t("A pair with no row plays as its total: {hands}.", it),
  pairs_by_total: () => t("Pairs are named by their totals, so 8 is two fours."),
  unsplit_aces: () =>
    t("Of the two rows for a pair of aces, the one that never splits is soft 12."),
  numbered_ace: (it) => t("Upcard {upcards} is the ace.", { upcards: listed(it.upcards) }),
  passed_over: (it) => t("Rows that never need a move are passed over: {texts}.", it),
  conditional_split: (it) => t("{texts} is split, since this game doubles after a split.", it),
  yes_or_no: () => t("Yes splits a pair, and no plays it as its total."),
  second_move: (it) => t("If {move} is not offered, the move is {other_move}: {hands}.", it),
  left_out: (it) => t("Rows that are left out always get {move}: {hands}.", it),
};

/** @param {string} text */
function quoted(text) {
  return t("“{text}”", { text });
}

/**
 * The values, with hands named and the file's own words quoted.
 * @param {Record<string, any>} values @param {(move: any) => string} moveName
 */
function shown(values, moveName) {
  const { hand, hands = [], texts = [], upcard = "" } = values;
  const named = Object.entries(values).map(([name, value]) => {
    if (name.endsWith("move")) return [name, moveName(value)];
    return [name, /(label|text)$/.test(name) ? quoted(value) : value];
  });
  return {
    ...Object.fromEntries(named),
    upcard: columnName(upcard),
    cell: hand && t("{hand} against {upcard}", { hand: rowName(hand), upcard: columnName(upcard) }),
    hands: series(hands.map(rowName)),
    texts: series(texts.map(quoted)),
  };
}

/** Nothing for any other refusal. @param {import("/client/codes.js").Refusal} refusal */
export function chartFault({ code, detail, values }) {
  const fault = code === "bad_chart" && FAULTS[detail ?? ""]?.(shown(values, quoted));
  return fault && values.row ? t("Row {row}: {fault}", { row: `${values.row}`, fault }) : fault;
}

/** @param {Assumption} assumed */
export const assumption = ({ detail, values }) =>
  ASSUMPTIONS[detail]?.(
    shown(values, (/** @type {keyof typeof MOVE_NAMES} */ move) => MOVE_NAMES[move]),
  );
