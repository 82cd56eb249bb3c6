"""Who is still there: dropped connections, and seats that nobody is using.

A killed process says no goodbyes. So a player who misses a deadline is marked as dropped, and a
process that does have their connection *vouches* for them.
"""

from collections.abc import Container

from upcard.settings.model import Settings
from upcard.table.batch import Batch
from upcard.table.member import Leaving, Member, Watching
from upcard.table.messages import Identity
from upcard.table.seating import seats
from upcard.table.state import TableState
from upcard.times import is_from_fast_clock


def disconnect(table: TableState, who: Identity, batch: Batch) -> None:
    """Mark a player as dropped. They keep everything, and may come back."""
    member = table.fetch(who.player)
    if table.shared and member and member.fence.connection == who.connection_id:
        seats.drop(member, batch)


def missed_deadline(member: Member, batch: Batch) -> None:
    if member.fence.connection not in batch.connected:
        seats.drop(member, batch)


def wrongly_dropped(table: TableState, connected: Container[int]) -> list[Member]:
    members = table.members.values()
    return [it for it in members if it.dropped_at is not None and it.fence.connection in connected]


def vouch(table: TableState, batch: Batch) -> None:
    for member in wrongly_dropped(table, batch.connected):
        seats.vouch_for(table, member, batch)


def chatted(table: TableState, player: str, batch: Batch) -> None:
    if table.shared and (member := table.fetch(player)):
        member.active_at = max(member.active_at, int(batch.now))


def idle_at(table: TableState, player: str, member: Member, settings: Settings) -> float | None:
    """When the player will be sent home for doing nothing.

    A player with a wager in play is never idle: deadlines deal with them, and allow for outages.
    A watcher with no balance may stay for as long as they are connected.
    """
    seat, since = member.seat, member.active_at
    if not table.shared or member.transfer or type(seat) is Leaving or table.is_playing(player):
        return None
    if type(seat) is Watching and not member.purse.balance:
        since = max(since, seat.seen_at)
    return since + settings.idle_seconds + 1  # The times were rounded down.


def is_overdue(table: TableState, now: float) -> bool:
    unchanged_for = abs(now - table.changed_at)  # The clock may have been set back.
    return table.deadline is not None and unchanged_for > table.deadline.seconds + 1


def is_neglected(table: TableState, settings: Settings, now: float) -> bool:
    """Whether the table has work to do that a running actor would have done by now."""
    awaits_orders = table.deadline is None and any(map(table.mode.is_contestant, table.members))
    if is_overdue(table, now) or awaits_orders or table.reports:
        return True
    return any(
        member.transfer
        or (table.shared and _has_future_times(member, now))
        or now > (idle_at(table, player, member, settings) or now)
        for player, member in table.everyone().items()
    )


def sweep(table: TableState, batch: Batch) -> None:
    settings, now = batch.settings, batch.now
    for player, member in table.everyone().items():
        table.fetch(player)
        if _has_future_times(member, now):
            seats.bring_back_to_now(member, batch)
        if member.fence.connection in batch.connected:
            if member.dropped_at is not None:
                seats.vouch_for(table, member, batch)
            seat = member.seat
            if type(seat) is Watching and now - seat.seen_at > settings.idle_seconds / 2:
                seats.seen(member, batch)
        if now > (idle_at(table, player, member, settings) or now):
            seats.leave(table, player, "idle", batch)
        elif seated := member.seated:
            seats.free_unused(table, member, seated, batch)
    if not table.free_boxes():
        _make_room_for_a_player(table, batch)


def _make_room_for_a_player(table: TableState, batch: Batch) -> None:
    """Nobody misses a round that is never dealt, so a full table also frees boxes by time."""
    resting = [
        (member, seat)
        for player, member, seat in table.seated()
        if batch.now - seat.played_at > batch.settings.idle_seconds and not table.is_playing(player)
    ]
    for member, seat in resting:
        seats.free(member, seat, sorted(seat.boxes)[1:], batch)
    is_watched = any(it.is_watching for it in table.members.values())
    if table.listed and is_watched and not table.free_boxes():
        unprotected = [it for it in resting if it[1].keep_box_until <= batch.now]
        if longest := min(unprotected, key=lambda it: it[1].played_at, default=None):
            seats.free(*longest, list(longest[1].boxes), batch)


def _has_future_times(member: Member, now: float) -> bool:
    times = [member.active_at, member.dropped_at or 0, member.returned_at or 0]
    if seat := member.seated:
        times += [seat.played_at, seat.keep_box_until]
    elif type(member.seat) is Watching:
        times.append(member.seat.seen_at)
    return is_from_fast_clock(max(times), now)
