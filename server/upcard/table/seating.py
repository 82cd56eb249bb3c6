"""Joining a table and leaving it."""

from upcard.table import boxes, rounds, terms, tournament, transfers
from upcard.table.member import Connection, Member, Presence
from upcard.table.messages import Join, Outcome
from upcard.table.names import UNNAMED, distinct_name
from upcard.table.state import TableState
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import LeaveReason

LEAVERS_REMEMBERED = 20


def no_such_table() -> Refusal:
    return Refusal(ErrorCode.NO_SUCH_TABLE, "There is no table with that id that you can join.")


def not_at_table() -> Refusal:
    return Refusal(ErrorCode.NOT_AT_TABLE, "You are not at a table. Open or join one.")


def check_admission(state: TableState, player: str, reopen: bool = False) -> None:
    if state.status == "retired" or not (state.shared or state.host == player):
        raise no_such_table()
    if player in state.barred:
        raise Refusal(ErrorCode.TABLE_CLOSED, "The host has removed you from this table.")
    reopens = reopen and state.status == "closed"
    if state.status != "open" and player not in state.members and not reopens:
        raise Refusal(ErrorCode.TABLE_CLOSED, "This table has closed.")


def join(table: Table, message: Join) -> Outcome:
    """Give the player's place to this connection."""
    state, who = table.state, message.who
    member = state.members.get(who.player)
    if message.resume and (member is None or member.leaving):
        if not (state.shared or state.host == who.player):
            raise no_such_table()
        return "gone"
    check_admission(state, who.player, message.reopen)
    if member is not None and _is_displaced(member.connection, message):
        return "displaced"
    needs_a_box = message.take_a_box and not (member and member.presence and member.presence.boxes)
    if needs_a_box and not state.free_boxes():
        raise Refusal(ErrorCode.TABLE_FULL, "Every box at this table is taken.")

    if member is None:
        if state.shared:
            _limit_watchers(table, adding=not needs_a_box)
        member = state.members[who.player] = _new_member(table, who.player)
    if member.connection.client != who.client or member.leaving:
        begin_session(table, member)
    member.connection = Connection(who.connection_id, who.client, who.attempt or 0)
    member.visit = member.visit or message.visit
    member.leaving = None
    if state.status == "closed":
        state.status = "open"
    terms.adopt(table)
    if presence := member.presence:
        others = (it.presence for it in state.members.values() if it is not member)
        presence.name = distinct_name(who.name, [other.name for other in others if other])
        presence.dropped_at, presence.seen_at = None, int(table.now)
        if needs_a_box:
            boxes.sit(table, presence, state.free_boxes()[0])
            member.active_at = int(table.now)
    table.effects.changed = True
    return "done"


def begin_session(table: Table, member: Member) -> None:
    """A later session has a later time, whatever the clock has done."""
    member.session = (max(int(table.now * 1000), member.session[0] + 1), table.state.round)


def leave(table: Table, player: str, reason: LeaveReason) -> None:
    """The balance goes back now or, with a hand in the round, when that is settled."""
    member = table.state.members[player]
    member.leaving = member.leaving or reason
    table.effects.changed = True
    if not table.state.has_hand(player):
        see_off(table, player)


def see_off(table: Table, player: str) -> None:
    """Free the boxes of a leaving player who has no hand, and send their balance home."""
    state, member = table.state, table.state.members[player]
    rounds.withdraw_bet(state, player)
    if presence := member.presence:
        presence.boxes = {}
        if presence.missed_rounds:
            leavers = [*state.missed_by_leavers.items(), (player, presence.missed_rounds)]
            state.missed_by_leavers = dict(leavers[-LEAVERS_REMEMBERED:])
        if state.host == player:
            state.host = None
        tournament.forfeit(table, player)
    table.effects.seats_changed = True
    transfers.begin_cash_out(table, player)


def forget_name(table: Table, player: str) -> None:
    member, contest = table.state.members.get(player), table.state.tournament
    for named in (member and member.presence, contest and contest.entrants.get(player)):
        if named and named.name != UNNAMED:
            named.name, table.effects.changed = UNNAMED, True


def _is_displaced(current: Connection, message: Join) -> bool:
    who = message.who
    if current.client != who.client:
        return message.resume
    # This client may have connected again since, and this message been delayed.
    return who.attempt is not None and who.attempt < current.attempt


def _new_member(table: Table, player: str) -> Member:
    state, now = table.state, int(table.now)
    member = Member(state.version + 1, Connection(), active_at=now, visit=0)
    if state.shared:
        member.presence = Presence("", now, missed_rounds=state.missed_by_leavers.pop(player, 0))
    return member


def _limit_watchers(table: Table, *, adding: bool) -> None:
    """The watcher who has been gone longest gives way, and their balance goes home.

    Players who give up their boxes can take the watchers past the limit. Then the newest gives way
    to whoever comes for a box, connected or not.
    """
    members = table.state.members
    watchers = {
        player: member.presence.dropped_at
        for player, member in members.items()
        if member.presence and not (member.presence.boxes or member.leaving)
    }
    if len(watchers) + adding <= table.settings.watchers_per_table:
        return
    movable = [player for player in watchers if not members[player].transfer]
    if gone := [(at, player) for player in movable if (at := watchers[player]) is not None]:
        leave(table, min(gone)[1], "away")
    elif adding:
        raise Refusal(ErrorCode.TABLE_FULL, "This table has no room for another watcher.")
    elif movable:
        leave(table, movable[-1], "away")
