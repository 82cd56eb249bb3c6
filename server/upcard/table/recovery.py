"""Making a table safe to serve after its store may have gone back in time.

Play may have gone on in the history that was lost. So players may know the table's seed, and may
have seen and sent numbers that it has not reached. Each counter jumps to the time in milliseconds:
no table counts that fast, so that is also past all that followed an earlier jump.
"""

from upcard.table import rounds
from upcard.table.effects import Rewind
from upcard.table.table import SEED_BYTES, Table
from upcard_protocol.events import Rewound


def start_afresh(table: Table, epoch: int) -> None:
    state, first_lost = table.state, table.state.round
    table.effects.events.append(Rewound())
    if state.has_wagers():
        rounds.void(table)
    state.server_seed = table.entropy(SEED_BYTES)
    state.epoch = max(state.epoch, epoch)
    ahead = max(int(table.now * 1000), epoch)
    state.version = max(state.version + 1, ahead)
    state.round = max(state.round + 1, ahead)
    state.last_prompt = max(state.last_prompt + 1, ahead)
    for member in state.members.values():
        member.seq = state.version
        member.active_at = int(table.now)  # The lost time was not idleness.
    table.effects.rewind = Rewind(first_lost, state.round, int(table.now * 1000))
    table.effects.changed = True
