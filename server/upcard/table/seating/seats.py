"""Every transition of a seat.

              join             sit
    (nobody) ------> Watching <---> Seated           at a shared table
        |               |    unsit,   |
        | join          |    or freed |
        v               v             v
      Alone --------> Leaving <--------              by `leave`, for any reason
                        |
                        | hands played out, boxes given up, balance sent home
                        v
                    (forgotten)

A person has one seat at a table, however many connections they open: each `join` only moves the
fence. A dropped connection changes no seat. A leaver who joins again before their hands are over
gets back the seat that they had.

A watcher with no stake is kept in the roster, so that a thousand of them add nothing to the cost
of a move. `fetch` brings one into `members`, and `update_roster` puts them back as the batch ends.
The rules in between see no difference.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from upcard.table import transfers
from upcard.table.batch import Batch
from upcard.table.deal import Deal
from upcard.table.member import Alone, Fence, Leaving, Member, Seated, Watching
from upcard.table.messages import Join, Outcome
from upcard.table.seating.names import UNNAMED, distinct_name
from upcard.table.state import TableState
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.events import Departed
from upcard_protocol.model import BOXES, EarlyMove, LeaveReason, PlayChoice, Prompt
from upcard_protocol.requests import PlayEarly

KEEP_BOX_SECONDS = 60
LEAVERS_REMEMBERED = 20
BARRED_IN_SNAPSHOT = 20  # A host's latest removals, which then outlast a damaged roster.
MIDDLE_BOX = BOXES // 2


def no_such_table() -> Refusal:
    return Refusal(ErrorCode.NO_SUCH_TABLE, "There is no table with that id that you can join.")


def not_at_table() -> Refusal:
    return Refusal(ErrorCode.NOT_AT_TABLE, "You are not at a table. Open or join one.")


# Arriving.


def check_admission(table: TableState, player: str, is_standing: bool) -> None:
    """Refuse a player who may not join. Only a standing table opens again once it has closed."""
    if table.status == "retired" or not (table.shared or table.host == player):
        raise no_such_table()
    if player in table.roster.barred:
        raise Refusal(ErrorCode.TABLE_CLOSED, "The host has removed you from this table.")
    if not table.mode.hosted and player not in table.mode.names():
        cause = "This table is a tournament's. Only its own players can join it."
        raise Refusal(ErrorCode.TABLE_CLOSED, cause, "tournament")
    reopens = is_standing and table.status == "closed"
    if table.status != "open" and not table.member(player) and not reopens:
        raise Refusal(ErrorCode.TABLE_CLOSED, "This table has closed.")


def join(table: TableState, request: Join, batch: Batch) -> Outcome:
    """Give the player's place to this connection."""
    who, member = request.who, table.fetch(request.who.player)
    if request.resume and (member is None or member.leaving):
        if not (table.shared or table.host == who.player):
            raise no_such_table()
        return "gone"
    check_admission(table, who.player, table.standing in batch.settings.tables)
    if member is not None and _is_displaced(member.fence, request):
        return "displaced"
    needs_a_box = request.take_a_box and not (member and member.seated)
    if needs_a_box and not table.free_boxes():
        raise Refusal(ErrorCode.TABLE_FULL, "Every box at this table is taken.")

    member = member or _admit(table, who.player, needs_a_box, batch)
    if member.fence.client != who.client or member.leaving:
        begin_session(table, member, batch)
    if type(member.seat) is Leaving:
        member.seat = member.seat.was
    member.fence = Fence(who.connection_id, who.client, who.attempt or 0)
    member.visit = member.visit or request.visit
    member.dropped_at = None
    seen(member, batch)
    if (seat := member.seated) and not seat.sitting_out:
        _come_back(member, batch)
    if not table.mode.hosted:
        member.name = table.mode.names()[who.player]
    elif table.shared:
        others = [it.name for it in table.everyone().values() if it is not member]
        member.name = distinct_name(who.name, others)
    if table.status == "closed":
        table.status = "open"
    if needs_a_box:
        sit(table, member, min(table.free_boxes(), key=lambda it: abs(it - MIDDLE_BOX)), batch)
        member.active_at = int(batch.now)
    return "done"


def begin_session(table: TableState, member: Member, batch: Batch) -> None:
    """Start a game session for statistics.

    Its time is later than the last's, whatever the clock.
    """
    member.session = (max(int(batch.now * 1000), member.session[0] + 1), table.round)


def _is_displaced(fence: Fence, request: Join) -> bool:
    who = request.who
    if fence.client != who.client:
        return request.resume and fence != Fence()  # A tournament seats players before they join.
    # This client may have connected again since, and this message been delayed.
    return who.attempt is not None and who.attempt < fence.attempt


def _admit(table: TableState, player: str, takes_a_box: bool, batch: Batch) -> Member:
    now = int(batch.now)
    if table.shared:
        _limit_watchers(table, not takes_a_box, batch)
    seat = Watching(now) if table.shared else Alone()
    member = table.members[player] = Member(seat, table.version + 1, Fence(), active_at=now)
    member.missed_rounds = table.missed_by_leavers.pop(player, 0)
    return member


def _limit_watchers(table: TableState, adding: bool, batch: Batch) -> None:
    """Keep to `watchers_per_table`, by sending home the watcher who has been gone longest.

    Players who give up their boxes can take the watchers past the limit. Then the newest gives way
    to whoever comes for a box, connected or not.
    """
    watchers = {who: it for who, it in table.everyone().items() if type(it.seat) is Watching}
    if len(watchers) + adding <= batch.settings.watchers_per_table:
        return
    movable = [player for player, member in watchers.items() if not member.transfer]
    if gone := [(at, it) for it in movable if (at := watchers[it].dropped_at) is not None]:
        leave(table, min(gone)[1], "away", batch)
    elif adding:
        raise Refusal(ErrorCode.TABLE_FULL, "This table has no room for another watcher.")
    elif movable:
        leave(table, movable[-1], "away", batch)


# Boxes.


def sit(table: TableState, member: Member, box: int, batch: Batch) -> None:
    if box not in table.free_boxes():
        raise Refusal(ErrorCode.BOX_TAKEN, "That box is taken.")
    seat = member.seated or _new_seat(table, batch)
    if len(seat.boxes) >= (most := table.limits.boxes_per_player):
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"You hold all the boxes that one may: {most}.")
    # A new box starts with the player's count of missed rounds, or changing boxes would keep a seat
    # for ever. It still lasts until the next deal, so that there is time to bet on it.
    missed = max([member.missed_rounds, *seat.boxes.values()])
    seat.boxes[box], seat.freed_boxes = min(missed, batch.settings.missed_rounds - 1), []
    member.seat = seat
    _come_back(member, batch)


def assign(table: TableState, member: Member, box: int, batch: Batch) -> None:
    """Put a player at this box and no other, with no missed round against them."""
    seat = member.seated or _new_seat(table, batch)
    seat.boxes, seat.played_at = {box: 0}, int(batch.now)
    member.seat, member.missed_rounds, member.active_at = seat, 0, int(batch.now)


def unsit(table: TableState, member: Member, box: int, batch: Batch) -> None:
    seat = member.seated
    if seat is None or box not in seat.boxes:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "You are not sitting at that box.")
    wagers = table.deal.round.hands if table.deal else member.bet.stakes if member.bet else []
    if any(wager.box == box for wager in wagers):
        raise Refusal(ErrorCode.HAND_IN_PLAY, "That box has a stake in this round.")
    del seat.boxes[box]
    if not seat.boxes:
        stand_up(member, batch)


def free(member: Member, seat: Seated, boxes: Iterable[int], batch: Batch) -> None:
    """Take boxes away, and note them so that the player is told."""
    for box in boxes:
        del seat.boxes[box]
        seat.freed_boxes = sorted({*seat.freed_boxes, box})
    if not seat.boxes:
        stand_up(member, batch)


def free_unused(table: TableState, member: Member, seat: Seated, batch: Batch) -> None:
    staked, most = _staked_boxes(member), batch.settings.missed_rounds
    unused = [box for box, missed in seat.boxes.items() if missed >= most and box not in staked]
    is_back = member.returned_at is not None and member.dropped_at is None
    keeps_one = is_back or batch.now < seat.keep_box_until
    if len(unused) == len(seat.boxes) and keeps_one:
        unused = unused[1:]
    if unused and not table.mode.fixed_seats:
        free(member, seat, unused, batch)


def stand_up(member: Member, batch: Batch) -> None:
    if seat := member.seated:
        watching = Watching(int(batch.now), seat.freed_boxes)
        member.seat = Leaving(reason, watching) if (reason := member.leaving) else watching


def sit_out(member: Member, out: bool, batch: Batch) -> None:
    if seat := member.seated:
        if seat.sitting_out and not out:
            _come_back(member, batch)
        seat.sitting_out = out


def _come_back(member: Member, batch: Batch) -> None:
    """Note a return after a missed round. Only the first counts, or each would restart the wait."""
    if member.missed_rounds and member.returned_at is None:
        member.returned_at = batch.now


def _new_seat(table: TableState, batch: Batch) -> Seated:
    rank = 1 + max((seat.rank for _, _, seat in table.seated()), default=0)
    return Seated({}, rank, played_at=int(batch.now))


def _staked_boxes(member: Member) -> list[int]:
    return [stake.box for stake in member.bet.stakes] if member.bet else []


# Through a round.


def acted(member: Member, now: float) -> None:
    """Any command shows that the player is there."""
    member.active_at, member.dropped_at = int(now), None
    if type(member.seat) is Seated:
        member.seat.timed_out = False


def has_bet(member: Member, seat: Seated, batch: Batch) -> None:
    member.missed_rounds = 0
    seat.played_at, seat.sitting_out, seat.freed_boxes = int(batch.now), False, []


def count_misses(table: TableState, batch: Batch) -> None:
    """As a round is dealt, count it against each player and box that has no stake in it."""
    for player, member, seat in table.seated():
        staked = _staked_boxes(member)
        if staked and player in table.had_whole_window:
            table.had_whole_window.remove(player)
        elif not staked and member.returned_at is not None and player not in table.had_whole_window:
            table.had_whole_window = [*table.had_whole_window, player][-LEAVERS_REMEMBERED:]
        member.returned_at = None
        member.missed_rounds += not staked
        for box, missed in seat.boxes.items():
            seat.boxes[box] = 0 if box in staked else missed + 1
        if len(staked) < len(seat.boxes):
            free_unused(table, member, seat, batch)


def choose_early(table: TableState, player: str, request: PlayEarly) -> None:
    """Keep a move for a hand's turn.

    It names the hand by box and cards, since splits move indexes.
    """
    deal, seat = table.deal, table.members[player].seated
    waiting = deal.round.hands[deal.round.active :] if deal and deal.number == request.round else []
    for hand in waiting:
        is_named = hand.box == request.box and request.cards in (None, hand.cards)
        if seat and is_named and hand.player == player and hand.outcome is None and hand.total < 21:
            moves = [it for it in seat.early_moves if (it.box, it.cards) != (hand.box, hand.cards)]
            if request.choice:
                moves.append(EarlyMove(hand.box, [*hand.cards], request.choice))
            seat.early_moves = moves
            return
    raise Refusal(ErrorCode.STALE, "That hand is not waiting for its turn.")


def take_early(seat: Seated, deal: Deal, prompt: Prompt) -> PlayChoice | None:
    """Use up the move that was chosen for this prompt's hand. None if it is not offered."""
    for move in seat.early_moves if prompt.kind == "play" else ():
        hand = deal.round.hands[deal.round.active]
        if (move.box, move.cards) == (hand.box, hand.cards):
            seat.early_moves.remove(move)
            return move.choice if move.choice in prompt.options else None
    return None


def missed_move(member: Member) -> None:
    """The player's other hands in this round get no clock, unless they send a command."""
    if seat := member.seated:
        seat.timed_out = True


def round_over(member: Member) -> None:
    if seat := member.seated:
        seat.timed_out, seat.early_moves = False, []


# Dropping, and coming back.


def drop(member: Member, batch: Batch) -> None:
    if member.dropped_at is None:
        member.dropped_at = batch.now
        # A player who is overdue already gets no more time, or dropping would keep a box for ever.
        if (seat := member.seated) and member.missed_rounds < batch.settings.missed_rounds:
            seat.keep_box_until = batch.now + KEEP_BOX_SECONDS


def vouch_for(table: TableState, member: Member, batch: Batch) -> None:
    """The player was marked as dropped, but had only missed a deadline."""
    member.dropped_at = None
    if seat := member.seated:
        seat.keep_box_until = 0.0
        free_unused(table, member, seat, batch)


def seen(member: Member, batch: Batch) -> None:
    if type(member.seat) is Watching:
        member.seat.seen_at = int(batch.now)


def bring_back_to_now(member: Member, batch: Batch) -> None:
    """The player's times were taken from a fast clock, which has since been set right."""
    member.active_at = int(batch.now)
    seen(member, batch)
    if member.dropped_at is not None:
        member.dropped_at = batch.now
    if member.returned_at is not None:
        member.returned_at = batch.now
    if seat := member.seated:
        seat.played_at = int(batch.now)
        seat.keep_box_until = min(seat.keep_box_until, batch.now + KEEP_BOX_SECONDS)


# Leaving.


def leave(table: TableState, player: str, reason: LeaveReason, batch: Batch) -> None:
    """Send a player home with their balance, now or once their hands in this round are settled."""
    member = table.fetch(player)
    assert member is not None and member.transfer is None
    if not isinstance(member.seat, Leaving):
        member.seat = Leaving(reason, member.seat)
    if table.has_hand(player):
        return
    withdraw_bet(table, player)
    stand_up(member, batch)
    if member.missed_rounds:
        leavers = [*table.missed_by_leavers.items(), (player, member.missed_rounds)]
        table.missed_by_leavers = dict(leavers[-LEAVERS_REMEMBERED:])
    table.mode.player_left(table, player, batch)
    if member.bought_in:
        transfers.begin(table, player, -member.purse.balance, batch)
    else:  # They never bought in, so there is nothing to send back.
        forget(table, player, batch)


def remove(table: TableState, player: str, batch: Batch) -> None:
    """The host sends someone home for good. One who is buying in goes when that is done."""
    member = table.member(player)
    if member is None or player == table.host:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "Choose someone else who is at the table.")
    if player == table.opener:
        raise Refusal(
            ErrorCode.NOT_HOST, "A stand-in can't remove the player who opened the table."
        )
    if player not in table.roster.barred:
        table.roster = replace(table.roster, barred=(*table.roster.barred, player))
        table.lately_barred = table.roster.barred[-BARRED_IN_SNAPSHOT:]
    if member.transfer is None:
        leave(table, player, "removed", batch)


def see_off_leavers(table: TableState, batch: Batch) -> None:
    """Between rounds, send home those whose hands held them back, or everyone if it is closing."""
    closing = table.status == "closing"
    # A player with no balance is forgotten at once, and so would miss the last round's state. They
    # leave in the next batch, which the others' transfers are sure to bring.
    shows_last = closing and batch.finished and any(it.bought_in for it in table.members.values())
    for player, member in list((table.everyone() if closing else table.members).items()):
        is_due = type(member.seat) is Leaving or (closing and (member.bought_in or not shows_last))
        if is_due and member.transfer is None:
            leave(table, player, "closed", batch)
    if closing and not table.members:
        table.status = "closed"


def withdraw_bet(table: TableState, player: str) -> None:
    """Give back stakes that no card has been dealt to."""
    member = table.members[player]
    if member.bet:
        table.mode.purse(table, player).balance += member.bet.total
        member.bet = None


def forget(table: TableState, player: str, batch: Batch) -> None:
    reason = table.members.pop(player).leaving
    if player in table.roster.watchers:
        watchers = dict(table.roster.watchers)
        del watchers[player]
        table.roster = replace(table.roster, watchers=watchers)
    if reason and (table.shared or reason != "asked"):
        batch.events.append(Departed(player, reason))


def forget_name(table: TableState, player: str) -> None:
    if table.shared and (member := table.fetch(player)):
        member.name = UNNAMED
    if table.opener == player:
        table.opener = None
    table.mode.rename(player, UNNAMED)
    for report in table.reports:
        if report.hosting:
            report.hosting.rename(player, UNNAMED)


# The roster.


def update_roster(table: TableState) -> None:
    """Move watchers with no stake into the roster, and those who now have one out of it."""
    before, moving = table.roster.watchers, []
    for player, member in table.members.items():
        if player in before or (type(member.seat) is Watching and not _has_stake(member)):
            moving.append((player, member))
    if moving:
        watchers = dict(before)
        for player, member in moving:
            if type(member.seat) is Watching and not _has_stake(member):
                watchers[player] = table.members.pop(player)
            else:
                del watchers[player]
        table.roster = replace(table.roster, watchers=watchers)


def _has_stake(member: Member) -> bool:
    """A watcher who has bought in stays in the snapshot until they leave, for the audit."""
    return bool(member.bought_in or member.transfer)
