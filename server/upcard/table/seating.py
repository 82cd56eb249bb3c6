"""Who is at a table: arriving, sitting, going away and leaving."""

from collections.abc import Container
from typing import Literal

from upcard.runtime.viewer import Identity
from upcard.table import rounds as deal
from upcard.table import transfers
from upcard.table.state import Member, TableState
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal

Arrival = Literal["joined", "gone", "displaced"]


def no_such_table() -> Refusal:
    return Refusal(ErrorCode.NO_SUCH_TABLE, "There is no table with that id that you can join.")


def not_at_table() -> Refusal:
    return Refusal(ErrorCode.NOT_AT_TABLE, "You are not at a table. Open or join one.")


def admits(state: TableState, player: str) -> bool:
    return not state.retired and state.owner in (None, player)


def arrive(table: Table, who: Identity, resume: bool, take_a_box: bool) -> Arrival:
    """Give the player's place to this connection."""
    state = table.state
    if not admits(state, who.player):
        raise no_such_table()
    member = state.members.get(who.player)
    if resume and (member is None or member.leaving):
        return "gone"
    if member is not None and member.client != who.client:
        if resume:
            return "displaced"
    elif member is not None and who.attempt is not None and who.attempt < member.attempt:
        return "displaced"  # This client has connected again since, and this message was delayed.

    needs_a_box = take_a_box and not (member and member.boxes)
    if needs_a_box and not state.free_boxes():
        raise Refusal(ErrorCode.TABLE_FULL, "Every box at this table is taken.")
    if member is None:
        if not needs_a_box:
            _make_room_for_a_watcher(table)
        member = state.members[who.player] = Member(seq=state.version + 1)
    if member.client != who.client or member.leaving:
        begin_session(table, member)
    if needs_a_box:
        sit(table, member, state.free_boxes()[0])
    if not resume:  # A client resumes by itself, which is no sign of a person.
        member.active_at = int(table.now)
    member.place, member.client, member.attempt = who.place, who.client, who.attempt or 0
    member.name = who.name if state.owner is None else ""
    member.away = member.leaving = False
    if state.deal is None and not any(other.seed for other in state.members.values()):
        deal.adopt_terms(table)
    table.changed = True
    return "joined"


def depart(table: Table, who: Identity) -> None:
    """The connection has gone. The player keeps everything, and may come back."""
    member = table.state.members.get(who.player)
    if table.state.owner is None and member and member.place == who.place and not member.away:
        member.away = table.changed = True


def vouch(table: Table, connected: Container[int]) -> None:
    """Another process marks away whoever misses a deadline. This one knows its own better."""
    for member in table.state.members.values():
        if member.away and member.place in connected:
            member.away, table.changed = False, True


def begin_session(table: Table, member: Member) -> None:
    member.session_ms = max(int(table.now * 1000), member.session_ms + 1)
    member.session_round = table.state.round


def sit(table: Table, member: Member, box: int) -> None:
    state = _shared(table)
    if box not in state.free_boxes():
        raise Refusal(ErrorCode.BOX_TAKEN, f"Box {box} is taken.")
    if len(member.boxes) >= state.rules.boxes_per_player:
        most = state.rules.boxes_per_player
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"You hold all the boxes that one may: {most}.")
    if not member.boxes:
        member.missed_rounds = 0
    member.boxes = sorted([*member.boxes, box])


def unsit(table: Table, player: str, member: Member, box: int) -> None:
    state = _shared(table)
    if box not in member.boxes:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"You are not sitting at box {box}.")
    wagers = state.deal.round.hands if state.deal else member.waiting_stakes()
    if any(wager.box == box for wager in wagers):
        raise Refusal(ErrorCode.HAND_IN_PLAY, f"Box {box} has a stake in this round.")
    member.boxes.remove(box)
    table.freed_a_box = True


def leave(table: Table, player: str, member: Member) -> None:
    """The balance goes back now or, with a hand in the round, when that is settled."""
    has_hand = table.state.has_hand(player)
    if has_hand and table.state.owner is not None:
        raise Refusal(ErrorCode.HAND_IN_PLAY, "Finish the round first. It waits for you.")
    member.leaving = table.changed = True
    if not has_hand:
        see_off(table, player, member)


def see_off(table: Table, player: str, member: Member) -> None:
    deal.withdraw_bet(member)
    table.freed_a_box |= bool(member.boxes)
    member.boxes = []
    transfers.begin_cash_out(table, player, member)


def is_idle(state: TableState, player: str, now: float, idle_seconds: float) -> bool:
    """One with something at stake never is: deadlines deal with them, and allow for outages."""
    member = state.members[player]
    return (
        state.owner is None
        and now - member.active_at > idle_seconds + 1  # `active_at` was rounded down.
        and not (member.transfer or member.seed or state.has_hand(player))
    )


def remove_the_idle(table: Table, connected: Container[int]) -> None:
    """A watcher may watch for ever: their own process vouches for them, while it lives."""
    state, idle_seconds = table.state, table.settings.idle_seconds
    for player, member in list(state.members.items()):
        if member.place in connected and not member.boxes:
            if is_idle(state, player, table.now, idle_seconds / 2 - 1):
                member.active_at = int(table.now)
                table.changed = True
        elif is_idle(state, player, table.now, idle_seconds):
            leave(table, player, member)


def _make_room_for_a_watcher(table: Table) -> None:
    members, most = table.state.members, table.settings.watchers_per_table
    watchers = [player for player, member in members.items() if not member.boxes]
    if len(watchers) < most:
        return
    for player in watchers:
        member = members[player]
        if member.away and not (member.bought_in or member.transfer):
            del members[player]
            return
    raise Refusal(
        ErrorCode.TABLE_FULL, f"This table has {most} watchers, the most (`watchers_per_table`)."
    )


def _shared(table: Table) -> TableState:
    if table.state.owner is not None:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "All the boxes of a private table are yours.")
    return table.state
