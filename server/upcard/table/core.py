"""Applying a batch of messages to a table.

Nothing here waits, and nobody is told anything: what should follow is only noted in the batch.
So a table whose commit fails can be thrown away, and the same messages applied to a fresh one.

No rule says that it has changed the table. The snapshot is compared with the one before.

A player has one transfer at a time, and their requests wait for it. Those are tried again when it
closes, in this batch or a later one.
"""

from collections.abc import Sequence

from upcard.errors import Unreadable
from upcard.formats import pack
from upcard.table import commands, recovery, rounds, terms, transfers
from upcard.table.batch import Batch, Memo
from upcard.table.member import Leaving
from upcard.table.messages import (
    Answer,
    AwaitTransfers,
    Chatted,
    Close,
    Command,
    Direct,
    Disconnect,
    ForgetName,
    Join,
    Loaded,
    Message,
    Outcome,
    Recode,
    Remove,
    Request,
    Retire,
    Sweep,
    TimeOut,
    TransferAnswered,
    TransferFailed,
    Void,
    Vouch,
)
from upcard.table.modes import hosted, tournament
from upcard.table.seating import breaks, idleness, seats
from upcard.table.snapshot import snapshot_of
from upcard.table.state import NOBODY, TableState
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import BuyIn, Leave

_PACKED_NOBODY = pack(NOBODY)


class Failure(Exception):
    """A message raised something that is no refusal, and left the table half changed."""

    def __init__(self, message: Message) -> None:
        self.message = message


def apply(table: TableState, messages: Sequence[Message], batch: Batch) -> bool:
    """Change the table in place. True if it now has a new version, to be committed."""
    memo = batch.memo
    if memo.table is not table:
        _note_stored(table, memo)
    for message in messages:
        _take(table, message, batch)
    if table.mode.shared:
        _note_roster(table, batch)
    is_changed = batch.events or batch.roster or _has_applied_a_command(batch)
    if not is_changed and hash(snapshot_of(table)) == memo.snapshot_hash:
        return False
    if not table.balances():
        blamed = rounds.Malfunction if batch.events else AssertionError
        raise Failure(messages[-1]) from blamed("Credits were made or lost.")
    table.version += 1
    table.changed_at = int(batch.now)
    if batch.roster:
        table.roster_version = 0 if batch.roster == _PACKED_NOBODY else table.version
    return True


def take_snapshot(table: TableState, memo: Memo) -> bytes:
    """The snapshot to commit, with which the next batch's will be compared."""
    snapshot = snapshot_of(table)
    memo.snapshot_hash = hash(snapshot)
    return snapshot


def _has_applied_a_command(batch: Batch) -> bool:
    """That advances a `seq`, so like an event it spares the comparison of snapshots."""
    return any(type(request) is Command and answer == "done" for request, answer in batch.answers)


def _note_stored(table: TableState, memo: Memo) -> None:
    """Note what is stored of a table that has just been read."""
    if not table.balances():
        raise Unreadable(f"The table {table.id} does not balance.")
    memo.table, memo.snapshot_hash = table, hash(snapshot_of(table))
    memo.dealer, memo.has_current_terms = None, False
    roster = table.roster if table.roster_version else NOBODY
    if memo.roster is not roster:
        memo.roster, memo.packed_roster = roster, pack(roster)


def _note_roster(table: TableState, batch: Batch) -> None:
    """A roster is replaced whenever it may have changed, so most batches need not pack it."""
    seats.update_roster(table)
    roster, memo = table.roster, batch.memo
    if roster is not memo.roster:
        table.roster_connected = sum(it.dropped_at is None for it in roster.watchers.values())
        packed = pack(roster)
        batch.roster = packed if packed != memo.packed_roster else None
        memo.roster, memo.packed_roster = roster, packed


def _take(table: TableState, message: Message, batch: Batch) -> None:
    try:
        if table.cold_start != batch.cold_start and type(message) is not Loaded:
            recovery.redraw(table, batch)
        if type(message) is Command:
            _command(table, message, batch)
        else:
            _other(table, message, batch)
        if table.cold_start != batch.cold_start:
            recovery.redraw(table, batch)
            table.mode.advance(table, batch)
        if table.next_tournament:
            hosted.start_if_due(table, batch)
    except Refusal as refusal:
        if not isinstance(message, Request):
            raise Failure(message) from refusal
        batch.refused = True
        batch.answers.append((message, refusal.with_traceback(None)))
    except Exception as error:
        raise Failure(message) from error
    if type(message) is TransferAnswered:
        waiting, batch.waiting = batch.waiting, []
        for request in waiting:
            _take(table, request, batch)


def _command(table: TableState, request: Command, batch: Batch) -> None:
    who, command = request.who, request.command
    member = table.members.get(who.player) or table.fetch(who.player)
    outcome: Outcome
    if member is not None and member.fence.connection != who.connection_id:
        outcome = "displaced"
    elif member is not None and member.transfer is not None:
        _wait(table, request, batch)
        return
    elif member is None or type(member.seat) is Leaving:
        if type(command) is not Leave:
            raise seats.not_at_table()
        outcome = "gone"
    elif commands.already_applied(member, command):
        outcome = "repeated"
    elif who.break_until and batch.now < who.break_until and isinstance(command, breaks.REFUSED):
        raise breaks.on_break()
    else:
        commands.apply(table, who.player, member, command, batch)
        table.mode.advance(table, batch)
        if member.transfer is not None and isinstance(command, BuyIn | Leave):
            _wait(table, request, batch)
            return
        outcome = "gone" if type(command) is Leave else "done"
    batch.answers.append((request, outcome))


def _other(table: TableState, message: Message, batch: Batch) -> None:
    outcome: Outcome = "done"
    match message:
        case Join() | Remove() if _must_wait(table, message):
            _wait(table, message, batch)
            return
        case Join():
            if (outcome := seats.join(table, message, batch)) == "done":
                terms.adopt(table, batch)
        case Remove(player, reason, if_empty):
            if table.member(player) and not (if_empty and table.holding(player)):
                seats.leave(table, player, reason, batch)
        case ForgetName(player):
            seats.forget_name(table, player)
        case Close(if_version) if table.status == "open" and if_version in (None, table.version):
            table.status = "closing"
        case Direct(code, orders, epoch) if epoch >= table.epoch:
            tournament.direct(table, code, orders)
        case Recode(code):
            tournament.recode(table, code, batch)
        case Retire() if table.status == "closed":
            table.status = "retired"
        case Loaded(epoch, went_back):
            if went_back or epoch > table.epoch:
                recovery.start_afresh(table, epoch, batch)
            idleness.vouch(table, batch)
            transfers.take_up(table, batch)
        case Vouch():
            idleness.vouch(table, batch)
        case Disconnect(who):
            idleness.disconnect(table, who, batch)
        case Chatted(who):
            idleness.chatted(table, who.player, batch)
        case Sweep():
            transfers.take_up(table, batch)
            if table.shared:
                idleness.sweep(table, batch)
        case TransferAnswered():
            _close_transfer(table, message, batch)
        case TransferFailed(player, refusal):
            _answer(
                [it for it in batch.waiting if _waits_for(it) in (None, player)], refusal, batch
            )
        case TimeOut(deadline) if deadline == table.deadline:
            batch.timed_out = True
            table.mode.time_out(table, batch)
        case Void(round, player) if round == table.round:
            rounds.void(table, batch, reveal_seed=True, also_log_for=player)
    table.mode.advance(table, batch)
    if isinstance(message, Join | ForgetName | Direct | Recode):
        batch.answers.append((message, outcome))
    elif isinstance(message, Request):  # Its answer waits for the transfers that it began.
        if _must_wait(table, message):
            _wait(table, AwaitTransfers(_waits_for(message), asker=message.asker), batch)
        else:
            batch.answers.append((message, outcome))


# Waiting for transfers.


def _close_transfer(table: TableState, answer: TransferAnswered, batch: Batch) -> None:
    player, transfer = answer.player, answer.transfer
    if not transfers.close(table, answer):
        return
    if transfer.reason:
        seats.forget(table, player, batch)
        return
    buy_in = BuyIn(table.members[player].seq + 1, transfer.to_table)
    commands.finish_buy_in(table, player, answer.accepted, batch)
    waiting = [it for it in batch.waiting if type(it) is Command and it.who.player == player]
    declined = Refusal(ErrorCode.INSUFFICIENT_FUNDS, "Your account does not hold that much.")
    asked = [it for it in waiting if it.command == buy_in]
    _answer(asked, "done" if answer.accepted else declined, batch)


def _waits_for(request: Request) -> str | None:
    """The player whose transfer holds up a request. None is anyone."""
    if isinstance(request, Command | Join):
        return request.who.player
    return request.player if isinstance(request, Remove | AwaitTransfers) else None


def _must_wait(table: TableState, request: Request) -> bool:
    player = _waits_for(request)
    return any(it.transfer and player in (None, other) for other, it in table.members.items())


def _wait(table: TableState, request: Request, batch: Batch) -> None:
    batch.waiting.append(request)
    transfers.take_up(table, batch)


def _answer(waiting: Sequence[Request], answer: Answer, batch: Batch) -> None:
    for request in waiting:
        batch.waiting.remove(request)
        batch.answers.append((request, answer))
