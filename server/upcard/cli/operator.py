"""Running an operator's command on a store."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from upcard.errors import BadInput
from upcard.settings import Settings
from upcard.store.connect import open_store
from upcard.store.interface import Store, Unavailable

T = TypeVar("T")


def on_store(settings: Settings, job: Callable[[Store], Awaitable[T]], *, alone: bool = False) -> T:
    """`alone` keeps servers off an embedded store meanwhile. Redis has no such lock."""

    async def run() -> T:
        store = await open_store(settings, serving=False)
        if alone and settings.redis is None:
            await store.close()  # It exists, so opening it as a server does won't make one.
            try:
                store = await open_store(settings, serving=True)
            except BadInput as error:
                raise BadInput(f"This command needs the store to itself. {error}") from None
        try:
            return await job(store)
        except Unavailable as error:
            raise BadInput(f"The store became unavailable. Run this again. {error}") from None
        finally:
            await store.close()

    return asyncio.run(run())
