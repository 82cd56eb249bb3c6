"""Making a table safe to serve after its store may have gone back in time.

Play may have gone on in the history that was lost. So players may know the table's seed, and may
have seen and sent numbers that it has not reached. Each counter jumps to the time in milliseconds:
no table counts that fast, so that is also past all that followed an earlier jump.
"""

from upcard.table import rounds, shoe
from upcard.table.batch import Batch
from upcard.table.deal import Rewind
from upcard.table.state import SEED_BYTES, TableState
from upcard_protocol.events import Rewound, Shuffled


def start_afresh(table: TableState, epoch: int, batch: Batch) -> None:
    """Void the open round, and draw a new seed and new numbers.

    The old seed is not revealed, since this store may be a copy of one that is still using it.
    """
    first_lost = table.round
    batch.events.append(Rewound())
    if table.has_wagers():
        rounds.void(table, batch, reveal_seed=False)
    table.epoch, table.redrawn_from = max(table.epoch, epoch), None
    table.version = max(table.version + 1, _ahead(table, batch))
    _skip_rounds(table, first_lost, batch)
    table.rewound_to = table.round
    for player in table.everyone():
        if member := table.fetch(player):
            member.seq = table.version
            member.active_at = int(batch.now)  # The lost time was not idleness.


def redraw(table: TableState, batch: Batch) -> None:
    """No server ran for a while, so an older copy of the store may have been put back unnoticed.

    More likely nothing was lost, so a round with wagers goes on, and this waits for its end.
    """
    if not table.has_wagers():
        table.redrawn_from = table.redrawn_from or table.round
        _skip_rounds(table, table.round, batch)


def _skip_rounds(table: TableState, first_lost: int, batch: Batch) -> None:
    if not shoe.is_whole(table):
        batch.events.append(Shuffled("rewind"))
    table.server_seed = batch.entropy(SEED_BYTES)
    table.cold_start = batch.cold_start
    table.round = max(table.round + 1, _ahead(table, batch))
    table.last_prompt = max(table.last_prompt + 1, _ahead(table, batch))
    batch.rewind = Rewind(first_lost, table.round, int(batch.now * 1000))


def _ahead(table: TableState, batch: Batch) -> int:
    return max(int(batch.now * 1000), table.epoch)
