"""What a chart file leaves in doubt, as the faults that `notes` words."""

from upcard.odds.charts.layout import Entry
from upcard.odds.charts.words import ACE, ChartRow, RowRange, folded, hands_of, move_of
from upcard_protocol.codes import Value

Given = dict[tuple[ChartRow, int], Entry]
"""A file's entries, by hand and upcard."""
Doubt = tuple[Entry, str, dict[str, Value]]
"""The cell, the fault's code and its values."""


def doubtful_range(given: Given) -> Doubt | None:
    forms = {hands.form: it for it in given.values() if (hands := hands_of(it.label, it.kind))}
    if "dashed range" not in forms or "dashed cards" not in forms:
        return None
    entry, cards = forms["dashed range"], forms["dashed cards"].label
    return entry, "range_or_cards", {"label": entry.label, "other_label": cards}


def doubtful_s(given: Given) -> Doubt | None:
    """`S` stands, unless the file shows that it could split or surrender."""
    high = {it.move for (hand, _), it in given.items() if hand.kind == "hard" and hand.number > 16}
    stands = {folded(word) for word in high if move_of(word) == "S"}
    splits = any(move_of(it.move) in ("P", "Rp", "Ph", "Y") for it in given.values())
    for (hand, upcard), entry in given.items():
        if folded(entry.move) != "s":
            continue
        if stands and "s" not in stands:
            return entry, "s_is_not_stand", {**hand.against(upcard), "text": min(stands)}
        if not splits and _stands_only_as_a_pair(given, hand, upcard):
            return entry, "s_could_split", {**hand.against(upcard)}
    return None


def _stands_only_as_a_pair(given: Given, hand: ChartRow, upcard: int) -> bool:
    if hand.kind != "pair" or given[hand, upcard].label == hand.row():  # An export means stand.
        return False
    total = given.get((hand.unsplit(), upcard))
    return move_of(total.move) == "H" if total else hand.number in (2, 3, ACE)


def unknown_move(hand: ChartRow, upcard: int, entry: Entry) -> Doubt:
    detail = "unknown_move" if entry.move else "blank_cell"
    return entry, detail, {**hand.against(upcard), "move": entry.move[:20]}


def unknown_hand(entry: Entry) -> Doubt:
    label, detail = entry.label[:20], "unknown_hand"
    named = f"{entry.kind or ''} {folded(label)}".strip()
    if named[:1] == "p" and named[-2:] in ("12", "14", "16", "18", "20"):
        detail = "pair_as_total"
    elif named[:1] == "s" and named[-1] in "23456789" and not named[-2].isdigit():
        detail = "soft_without_ace"
    return entry, detail, {"label": label}


def conflict(hand: ChartRow, upcard: int, hands: RowRange, earlier: Entry, entry: Entry) -> Doubt:
    moves = {**hand.against(upcard), "move": earlier.move[:20], "other_move": entry.move[:20]}
    if earlier.upcard != entry.upcard:
        columns = {"text": earlier.upcard, "other_text": entry.upcard}
        return entry, "twice_in_columns", {**moves, **columns}
    detail = "twice_by_number" if hands.form == "number" else "twice_in_rows"
    labels = {"label": earlier.label, "other_label": entry.label}
    return entry, detail, {**moves, **labels, "other_row": earlier.line}
