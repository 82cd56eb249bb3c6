"""The guard against a jump of the store's clock, for all that is sent home or deleted by age.

Servers note that clock in the store every minute. A long step between two notes is a gap: a jump or
a real downtime, which look the same. A gap counts towards no age until servers have run for
`clock_trust_hours` since, which leaves time to set a clock right.
"""

import asyncio
import logging
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.identity.account import ACCOUNTS
from upcard.settings.model import Settings
from upcard.store import documents, scan
from upcard.store.documents import Draft
from upcard.store.interface import Store

NOTE_SECONDS = 60.0
LONGEST_STEP_SECONDS = 3600  # A longer step is a gap. A restart takes less.
JUMP_SECONDS = 5.0  # The smallest jump that a running server notices.
WARN_SECONDS = 3600

Seconds = Annotated[float, Meta(ge=0)]

log = logging.getLogger(__name__)


class Gap(Struct, array_like=True):
    seconds: Seconds
    waited: Seconds = 0  # For how long servers have run since.


class ClockNote(Struct, array_like=True, tag=2):
    noted: Seconds
    gaps: list[Gap] = []

    def advance(self, now: float, wait: float) -> None:
        step, self.noted = now - self.noted, now
        if step > LONGEST_STEP_SECONDS:
            self.gaps.append(Gap(step))
        elif step >= 0:
            self.gaps = [Gap(gap.seconds, gap.waited + step) for gap in self.gaps]
        else:  # The clock was set back, which undoes the latest jumps.
            for gap in reversed(self.gaps):
                undone = min(gap.seconds, -step)
                gap.seconds, step = gap.seconds - undone, step + undone
        self.gaps = [
            gap for gap in self.gaps if gap.seconds > LONGEST_STEP_SECONDS and gap.waited < wait
        ]

    def trusted(self) -> float:
        return self.noted - sum(gap.seconds for gap in self.gaps)


NOTES = Kind("clock", ClockNote, hint=True)


class ClockGuard:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._time = asyncio.get_running_loop().time
        self._note = ClockNote(0)
        self._offset: float | None = None  # The store's clock less the loop's, which never jumps.
        self._jumped_at = float("-inf")

    def trusted_now(self) -> float:
        """The time by which to judge an age. It moves forward only with `note`."""
        return min(self._note.trusted(), self._store.now())

    def steady_for(self, seconds: float) -> bool:
        """Whether this server has seen no jump in the last so many seconds."""
        self._look_for_jump()
        return self._jumped_at < self._time() - seconds

    async def note(self) -> None:
        async def advance(draft: Draft[ClockNote]) -> ClockNote:
            note = draft.value = draft.value or ClockNote(await _time_of_the_data(self._store))
            note.advance(self._store.now(), self._settings.clock_trust_hours * 3600)
            return note

        self._look_for_jump()
        self._note = await documents.update(self._store.reserve, NOTES, "all", advance)

    async def keep_noting(self) -> None:
        warn_at = 0.0
        while True:
            await self.note()
            if (gaps := self._note.gaps) and self._time() >= warn_at:
                warn_at = self._time() + WARN_SECONDS
                hours_left = self._settings.clock_trust_hours - gaps[-1].waited / 3600
                figures = {
                    "gap_hours": round(sum(gap.seconds for gap in gaps) / 3600, 1),
                    "trusted_in_hours": round(hours_left, 1),
                }
                log.warning("expiry does not yet trust the store's clock", extra=figures)
            elif warn_at and not gaps:
                warn_at = 0
                log.info("expiry trusts the store's clock again")
            await asyncio.sleep(min(NOTE_SECONDS, self._settings.expiry_sweep_seconds))

    def _look_for_jump(self) -> None:
        before, self._offset = self._offset, self._store.now() - self._time()
        if before is not None and abs(self._offset - before) > JUMP_SECONDS:
            log.warning("the store's clock jumped", extra={"seconds": self._offset - before})
            self._jumped_at = self._time()


async def _time_of_the_data(store: Store) -> float:
    """Where the note is missing or damaged, this gives a time from before any recent jump."""
    times = [store.now()]
    async for key, document in scan.documents(store, ACCOUNTS.prefix):
        with suppress(Unreadable):
            times.append(ACCOUNTS.unpack(document.body, key).seen_at)
        if len(times) > scan.BATCH:
            break
    return min(times)
