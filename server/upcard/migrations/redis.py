"""Redis's keys in format 1, which did not list each log in a directory (see logs.lua)."""

from upcard.store.interface import Store
from upcard.store.scan import for_each


def has_directories(format: int | None) -> bool:
    return format != 1


async def add_directories(store: Store) -> None:
    """A directory is stored as an index is. This is safe to repeat."""

    async def list_log(key: str) -> None:
        start, brace, name = key.partition("}:")
        if name:
            await store.reserve.index_add(start + brace, name)

    await for_each(store.log_keys(""), list_log)
