"""Taking turns at a sweep: every process offers, and one at a time does the pass.

The claim only saves work. Each step of a sweep is a compare-and-set of its own, so two passes
that overlap do no harm.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from msgspec import Struct

from upcard.formats import Unpacker, Unreadable, pack
from upcard.runtime.context import Context
from upcard.store.interface import ABSENT, Unavailable
from upcard.store.scan import batches
from upcard_protocol.codes import Refusal

LEASE_SECONDS = 60.0  # A pass that has been silent for this long is taken over.
SETTLE_SECONDS = 30.0  # After a start or an outage, for players to reconnect first.
STEP_KEYS = 20
REST_SECONDS = 0.02

log = logging.getLogger(__name__)


class Claim(Struct, array_like=True, tag=1):
    not_before: float  # When the next pass may start.


_unpack_claim = Unpacker(Claim)


class _Interrupted(Exception):
    """The store faltered, or another process has taken the pass over."""


class SweepLease:
    def __init__(self, context: Context, name: str, period: float) -> None:
        self._store = context.store
        self._health = context.health
        self._name = name
        self._key = f"sweep:{{{name}}}"
        self._period = period
        self._lease = min(period, LEASE_SECONDS)
        self._settle = min(period, SETTLE_SECONDS)
        self._etag = ABSENT
        self._renew_at = 0.0

    async def keep(self, sweep: Callable[["SweepLease"], Awaitable[None]]) -> None:
        """Run `sweep` whenever a pass is due and this process is the first to claim it."""
        await asyncio.sleep(self._settle)
        while True:
            try:
                if self._is_settled() and await self._claim():
                    await self._work(sweep)
            except (Unavailable, _Interrupted):
                pass  # The lease runs out, and some process starts the pass again.
            except Exception:
                log.exception("a sweep failed", extra={"sweep": self._name})
            await asyncio.sleep(self._lease / 4)

    async def each(self, keys: AsyncIterator[str], work: Callable[[str], Awaitable[None]]) -> None:
        """A few keys at a time, with a rest between, so that play never waits for long."""
        async for batch in batches(keys, STEP_KEYS):
            if not self._is_settled():
                raise _Interrupted
            if time.monotonic() > self._renew_at and not await self._hold(self._lease):
                raise _Interrupted
            outcomes = await asyncio.gather(*map(work, batch), return_exceptions=True)
            for key, outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, Exception):
                    self._passed_over(key, outcome)
            await asyncio.sleep(REST_SECONDS)

    async def _work(self, sweep: Callable[["SweepLease"], Awaitable[None]]) -> None:
        started = time.monotonic()
        await sweep(self)
        await self._hold(self._period)
        seconds = round(time.monotonic() - started, 3)
        log.debug("a sweep finished", extra={"sweep": self._name, "seconds": seconds})

    def _is_settled(self) -> bool:
        return self._health.steady_for(self._settle)

    async def _claim(self) -> bool:
        document = await self._store.load(self._key)
        self._etag = document.etag if document else ABSENT
        if document is not None:
            with suppress(Unreadable):
                wait = _unpack_claim(document.body, self._key).not_before - time.time()
                # A far longer wait comes of a wrong clock, or of a period since shortened.
                if 0 < wait < 2 * self._period:
                    return False
        return await self._hold(self._lease)

    async def _hold(self, seconds: float) -> bool:
        etag = await self._store.commit(self._key, self._etag, pack(Claim(time.time() + seconds)))
        self._etag = etag or self._etag
        self._renew_at = time.monotonic() + self._lease / 2
        return etag is not None

    def _passed_over(self, key: str, error: Exception) -> None:
        """One bad document must not keep the sweep from all those after it."""
        expected = isinstance(error, Unreadable | Unavailable | Refusal | TimeoutError)
        log.warning(
            "a sweep passed over a document",
            exc_info=None if expected else error,
            extra={"sweep": self._name, "key": key, "cause": str(error)},
        )
