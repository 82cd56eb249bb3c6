"""The lists that lead to shared tables. They hold only ids, and may name a table that is gone."""

from upcard.store.interface import Store
from upcard.table.state import TableState

SHARED = "shared:{all}"
LISTED = "listed:{all}"


def with_room(rules: str) -> str:
    return f"room:{{{rules}}}"


def _indexes(state: TableState) -> list[str]:
    if state.owner is not None:
        return []
    return [SHARED, LISTED, with_room(state.rules.name)] if state.listed else [SHARED]


async def enter(store: Store, state: TableState) -> None:
    for index in _indexes(state):
        await store.index_add(index, state.id)


async def withdraw(store: Store, state: TableState) -> None:
    for index in _indexes(state):
        await store.index_remove(index, state.id)


async def offer_boxes(store: Store, state: TableState) -> None:
    await store.index_add(with_room(state.rules.name), state.id)
