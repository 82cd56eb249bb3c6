"""Who holds which box of a shared table, and when one is taken away."""

from collections.abc import Iterable

from upcard.table.member import Member, Presence
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal


def sit(table: Table, presence: Presence, box: int) -> None:
    state = table.state
    if box not in state.free_boxes():
        raise Refusal(ErrorCode.BOX_TAKEN, "That box is taken.")
    if len(presence.boxes) >= (most := state.limits.boxes_per_player):
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"You hold all the boxes that one may: {most}.")
    if not presence.boxes:
        presence.seated_as_of = 1 + max((it.seated_as_of for _, _, it in state.seated()), default=0)
        presence.played_at, presence.sitting_out = int(table.now), False
    # A count is carried from box to box, or moving about would keep one for ever. But any box
    # lasts until the next deal, so that there is time to bet on it.
    missed = max([presence.missed_rounds, *presence.boxes.values()])
    presence.boxes[box] = min(missed, table.settings.missed_rounds - 1)
    presence.freed_boxes = []


def unsit(table: Table, member: Member, presence: Presence, box: int) -> None:
    deal = table.state.deal
    if box not in presence.boxes:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "You are not sitting at that box.")
    wagers = deal.round.hands if deal else member.bet.stakes if member.bet else []
    if any(wager.box == box for wager in wagers):
        raise Refusal(ErrorCode.HAND_IN_PLAY, "That box has a stake in this round.")
    del presence.boxes[box]


def count_misses(table: Table) -> None:
    """As a round is dealt, count it against each player and box that has no stake in it."""
    for _, member, presence in table.state.seated():
        staked = [stake.box for stake in member.bet.stakes] if member.bet else []
        if not staked:
            presence.missed_rounds += 1
        for box, missed in presence.boxes.items():
            presence.boxes[box] = 0 if box in staked else missed + 1


def at_risk(presence: Presence, missed_rounds: int) -> list[int]:
    """The boxes that go if the next round is dealt with no stake on them."""
    return sorted(box for box, missed in presence.boxes.items() if missed + 1 >= missed_rounds)


def free_unused(table: Table, member: Member, presence: Presence) -> None:
    staked = [stake.box for stake in member.bet.stakes] if member.bet else []
    most = table.settings.missed_rounds
    unused = [box for box, missed in presence.boxes.items() if missed >= most and box not in staked]
    if len(unused) == len(presence.boxes) and table.now < presence.keep_box_until:
        unused = unused[1:]
    if unused and not table.state.running:
        free(table, presence, unused)


def free(table: Table, presence: Presence, boxes: Iterable[int]) -> None:
    for box in boxes:
        del presence.boxes[box]
        presence.freed_boxes = sorted({*presence.freed_boxes, box})
        table.effects.changed = table.effects.seats_changed = True
