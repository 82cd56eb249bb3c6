"""What is said about a chart file: each fault and assumption by its code, with its English.

The page words the same codes in the player's language, in web/dialogs/autoplay/chart-text.js.
"""

from upcard.errors import BadInput
from upcard_protocol.chart import COLUMNS, PREFERENCES
from upcard_protocol.codes import ErrorCode, Refusal, Value
from upcard_protocol.replies import Assumption

_CELL = "{at}: {hand} against {upcard}"
_USE_A_MOVE = f"Use a word such as hit or double, or one of {', '.join(PREFERENCES)}."
_TWICE = _CELL + " is given twice: as {move!r} and {other_move!r}"
_TWICE_IN_ROWS = _TWICE + ", for {label!r} in row {other_row} and {other_label!r} here."

FAULTS = {
    "too_large": "{at} is too long for a chart, which has {most} KiB at most.",
    "too_many_rows": "{at} is too long for a chart, which has {most:,} rows at most.",
    "open_quote": "{at} has a cell that is too long, or a quote left open.",
    "no_header": f"{{at}} has no header row such as `hand,{','.join(COLUMNS)}` or "
    "`hand,upcard,move`.",
    "extra_cells": "{at}: {label!r} has more cells than the header.",
    "unknown_upcard": "{at}: no upcard is named {text!r}.",
    "numbered_court": "{at}: no upcard is named {text!r}. If it is a court card, then 11 could "
    "be a jack or an ace: head the columns 2 to 10 and A.",
    "missing_column": "{at}: the column for upcard {upcard} is missing.",
    "two_ace_columns": "{at}: the ace has two columns, so '11' could be a jack.",
    "column_twice": "{at}: the column for upcard {upcard} is given twice.",
    "either_column": "{at}: the {role} could be in column {text!r} or {other_text!r}.",
    "unknown_kind": "{at}: {text!r} is not hard, soft or pair.",
    "unknown_hand": "{at}: no hand is named {label!r}. "
    "Write it like 16, A7, 88, hard 16, soft 18 or pair 8.",
    "pair_as_total": "{at}: pair {label!r} is a total, so 8 could be two fours or two eights. "
    "Name the card.",
    "soft_without_ace": "{at}: soft {label!r} could count the ace as one, or leave it out. "
    "Write it like A7.",
    "range_or_cards": "{at}: {label!r} could be a range of totals, or two cards like "
    "{other_label!r}. For a range, write 'hard {label}'.",
    "s_is_not_stand": _CELL + " is 'S', which could be split or surrender, since {text!r} is "
    "stand. Write a word.",
    "s_could_split": _CELL + " is 'S', which could be stand or split, since nothing else splits. "
    "Write a word.",
    "unknown_move": _CELL + " is {move!r}, which names no one move. " + _USE_A_MOVE,
    "blank_cell": _CELL + " is missing. " + _USE_A_MOVE,
    "missing_cell": _CELL + " is missing.",
    "twice_in_columns": _TWICE + ", under {text!r} and {other_text!r}. They must agree.",
    "twice_in_rows": _TWICE_IN_ROWS,
    "twice_by_number": _TWICE_IN_ROWS
    + " A number alone could be hard, soft or a pair: write it like H16, S18, P8.",
    "not_a_pair": _CELL + " is {move!r}, but only a pair can be split.",
    "conditional_split": _CELL + " is {move!r}, which could mean split where it is allowed, or "
    "only if doubling may follow.",
    "missing_rows": "{at} has no row for {hands}.",
    "many_missing_rows": "{at} has no row for {hands} and {more} more.",
}

ASSUMPTIONS = {
    "number": "Rows named by a number alone, such as {texts}, are hard totals.",
    "digits": "Rows named by a card twice, such as {texts}, are pairs.",
    "dashed_range": "Rows such as {texts} are a range of totals.",
    "pair_as_total": "A pair with no row plays as its total: {hands}.",
    "pairs_by_total": "Pairs are named by their totals, so 8 is two fours.",
    "unsplit_aces": "Of the two rows for a pair of aces, the one that never splits is soft 12.",
    "numbered_ace": "Upcard {upcards} is the ace.",
    "passed_over": "Rows that never need a move are passed over: {texts}.",
    "conditional_split": "{texts} is split, since this game doubles after a split.",
    "yes_or_no": "Yes splits a pair, and no plays it as its total.",
    "second_move": "If {move} is not offered, the move is {other_move}: {hands}.",
    "left_out": "Rows that are left out always {move}: {hands}.",
}

_LONGEST_QUOTE = 60


class ChartFault(BadInput):
    """`where` names the file. The values are those that `FAULTS[detail]` has."""

    def __init__(self, where: str, detail: str, row: int | None = None, **values: Value) -> None:
        values = {k: v[:_LONGEST_QUOTE] if isinstance(v, str) else v for k, v in values.items()}
        at = where if row is None else f"{where}, row {row}"
        message = FAULTS[detail].format(at=at, **_spelled(values))
        super().__init__(message)
        self.refusal = Refusal(ErrorCode.BAD_CHART, message, detail, row=row, **values)


def sentence(assumption: Assumption) -> str:
    return ASSUMPTIONS[assumption.detail].format(**_spelled(assumption.values))


def _spelled(values: dict[str, Value]) -> dict[str, Value]:
    """The values, with each list as text. `texts` are the file's own words, so they are quoted."""
    return {
        name: ", ".join(map(repr, value) if name == "texts" else value)
        if isinstance(value, list)
        else value
        for name, value in values.items()
    }
