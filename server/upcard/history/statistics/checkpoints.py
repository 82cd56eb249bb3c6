"""The statistics of a game session.

Play keeps no counters. They are folded from the visit's log when asked for, starting at a
checkpoint that follows the log, so the cost doesn't grow with the session.
"""

from msgspec import Struct

from upcard.formats import Kind
from upcard.history.keys import RoundLog
from upcard.history.logs import RoundLogs
from upcard.history.statistics.session import Session
from upcard.history.statistics.tally import SessionTally
from upcard.store import documents
from upcard_protocol.history import SessionStatistics
from upcard_protocol.model import Rules

CHECKPOINT_ROUNDS = 250  # So many take under 1 ms to count. Fewer would query the archive more.
ENTRIES_PER_READ = CHECKPOINT_ROUNDS + 50


class _Checkpoint(Struct, array_like=True, tag=2):
    session: tuple[int, int, int]  # This sorts later sessions higher, whatever the clocks say.
    through: int  # The last round that is counted.
    tally: SessionTally

    def __post_init__(self) -> None:
        if not self.tally.is_whole():
            raise ValueError("its tally has the wrong shape")


_CHECKPOINTS = Kind("tally", _Checkpoint, hint=True)


def tally_key(table: str, player: str) -> str:
    return _CHECKPOINTS.key(table, player)


async def session_statistics(logs: RoundLogs, session: Session, rules: Rules) -> SessionStatistics:
    tally = await _fold(logs, session, keep_after=ENTRIES_PER_READ)
    return tally.report(max(logs.store.now() - session.started_ms / 1000, 0), rules)


async def checkpoint(logs: RoundLogs, session: Session) -> None:
    await _fold(logs, session, keep_after=1)


async def _fold(logs: RoundLogs, session: Session, keep_after: int) -> SessionTally:
    """Count up to the log's end, and move the checkpoint if that took `keep_after` rounds."""
    draft = await documents.read(logs.store, _CHECKPOINTS, session.table, session.player)
    stored = draft.value
    identity = (session.visit, session.first_round, session.started_ms)
    if stored and stored.session == identity:
        point = stored
    else:
        point = _Checkpoint(identity, session.first_round - 1, SessionTally())

    log, folded = RoundLog(session.table, session.player, session.visit), 0
    scan = logs.rounds(log).between(point.through).paged(ENTRIES_PER_READ)
    async for _, entry in scan:
        point.tally.add(entry)
        folded += 1
    point.through = scan.after
    if folded >= keep_after and not (stored and stored.session > identity):
        draft.value = point
        await draft.save()  # On a conflict someone else has moved it, which is as good.
    return point.tally
