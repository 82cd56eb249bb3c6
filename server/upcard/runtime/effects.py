"""What a committed turn sets going outside the table, so that the mailbox never waits for it."""

import asyncio
from collections.abc import Callable

from upcard.history import statistics
from upcard.runtime import indexes
from upcard.runtime.failures import refusal_for
from upcard.runtime.services import Services
from upcard.store.interface import Unavailable
from upcard.table.batch import Turn
from upcard.table.messages import Letter, Refresh, TransferFailed, Transferred
from upcard.table.state import Deal, TableState, Transfer, read_table
from upcard.table.table import Table

RETRY_SECONDS = 1.0
DAMAGED_SECONDS = 4.0  # Longer, but a command that waits on it still gets its answer within 5 s.

Post = Callable[[Letter], object]


def after_turn(
    services: Services, table: Table, turn: Turn, under_way: set[str], post: Post
) -> None:
    state = table.state
    for player, member in state.members.items():
        if member.transfer is not None and member.transfer.id not in under_way:
            under_way.add(member.transfer.id)
            services.background.spawn(
                _finish_transfer(services, state.id, player, member.transfer, under_way, post)
            )
    for deal in table.finished:
        _after_round(services, state, deal)
    if turn.timed_out:
        services.metrics.timeouts += 1
    if table.freed_a_box and state.listed:
        services.background.spawn(indexes.offer_boxes(services.store, state))


async def _finish_transfer(
    services: Services, table: str, player: str, transfer: Transfer, under_way: set[str], post: Post
) -> None:
    async def still_open() -> bool:
        state = await read_table(services.store, table)
        member = state.members.get(player) if state else None
        return member is not None and member.transfer == transfer

    try:
        receipt = await services.accounts.apply_transfer(
            player, table, transfer.id, transfer.to_table, still_open
        )
    except Exception as error:
        post(TransferFailed(player, refusal_for(error)))
        await asyncio.sleep(RETRY_SECONDS if isinstance(error, Unavailable) else DAMAGED_SECONDS)
        post(Refresh())  # That turn finds the transfer still open, and starts again.
    else:
        post(Transferred(player, receipt))
    under_way.discard(transfer.id)


def _after_round(services: Services, state: TableState, deal: Deal) -> None:
    metrics = services.metrics
    if deal.void:
        metrics.voids += 1
    else:
        metrics.staked[deal.rules.name] += deal.round.staked()
        metrics.returned[deal.rules.name] += deal.round.returned()
    if deal.number % statistics.CHECKPOINT_ROUNDS == 0:
        for player, member in state.members.items():
            if member.visit:
                session = member.session(state.id, player)
                services.background.spawn(statistics.checkpoint(services.store, session))
