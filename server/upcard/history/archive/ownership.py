"""Which store owns an archive. No other may read or change it.

A copy of a store has all its bytes, the link to the archive too. Two things tell it from the owner:

- The link names its *holder* by the store's identity, which a copy elsewhere does not share.
- Each second the owner writes a new *beat*, a time, first to its link and then to the archive. An
  older copy lacks the latest beat. So does an exact clone, once either of the two has been served.

The archive is owned in *terms*, and each take-over begins one. Every statement names the term in
which it was admitted, and fails in a later one. Every row records the term that added it or set it
aside, and a link lists the terms of its own store's past, so a take-over can undo all the others.

For example, a store runs in term 1. Its backup takes the archive over, with the terms [1, 2], and
sets the later rounds aside. Then the first store takes it back, with [1, 3]. What term 2 added is
now set aside, and what it set aside comes back.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from upcard.errors import BadInput, Unreadable
from upcard.history.archive import schema
from upcard.history.archive.errors import NOT_SET, ArchiveUnavailable, NoSchema, NotOwner
from upcard.history.archive.link import LINKS, Link, disown
from upcard.history.archive.schema import ArchiveStatus
from upcard.store.documents import Draft
from upcard.store.interface import TIMEOUT_SECONDS, Store, Unavailable
from upcard.store.numbering import FORMAT

if TYPE_CHECKING:
    from upcard.history.archive.database import Database, Purpose

BEAT_SECONDS = 1.0
SILENT_SECONDS = 5.0  # An owner that has not been heard for so long has stopped.
RIVAL_SECONDS = 60.0  # No failover leaves two primaries at work for so long.
WRITE_SECONDS = 20.0
TAKE_OVER_SECONDS = 3600.0

WRONG_DATABASE = (
    "Correct `archive`, restore its backup, or give its rounds up with `upcard forget-archive`."
)
NEW_STORE = "It belongs to another store. Give this one a database of its own."
COPY = (
    "It belongs to another store, of which this one is a copy or an earlier state. To try this one "
    "out, run `upcard forget-archive` on it, and serve it without that `archive`. To put it in the "
    "other's place, stop the other and run `upcard take-over-archive`."
)
WENT_BACK = "The store has gone back. A server takes the archive up again within seconds."

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Sides:
    """What the archive and the store each say of ownership.

    The archive is read first, so a true owner's link is never behind it.
    """

    archive: ArchiveStatus
    draft: Draft[Link]
    identity: str

    @property
    def holds_link(self) -> bool:
        return self.draft.value is not None and self.draft.value.holder in (None, self.identity)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the link has the archive's latest beat, or a later one that the archive lacks."""
        link, beat = self.draft.value, self.archive.beat
        return link is not None and (beat == link.beat or beat <= link.previous_beat)

    @property
    def is_owner(self) -> bool:
        if self.draft.value is None:
            return self.archive.holder is None
        return self.holds_link and self.is_up_to_date


class Ownership:
    def __init__(self, store: Store, database: "Database | None") -> None:
        self.term: int | None = None  # The term in which this process was last admitted.
        self._store = store.reserve
        self._database = database
        self._checked_fsync = False
        self._rival_since: float | None = None

    @property
    def database(self) -> "Database":
        if self._database is None:
            raise BadInput(NOT_SET)
        return self._database

    async def admit(self, seconds: float = TIMEOUT_SECONDS) -> int:
        """The term for this store's statements. Raises `NotOwner` if it may make none."""
        while True:
            sides = await self._look(seconds, "reading")
            if not sides.is_owner:
                raise self._refusal(sides)
            link = sides.draft.value
            if link is None or link.terms == sides.archive.terms or await self._record(sides):
                self.term = (link or sides.archive).terms[-1]
                return self.term

    async def beat(self) -> None:
        """Show the archive that its owner is live. The first beat links the store to it."""
        try:
            await self._beat()
        except Unavailable as error:
            if error.part == "store" and self.term is not None:  # The owner is still live.
                heard = "SELECT upcard.start_writing($1)"
                await self.database.fetch(
                    heard, self.term, seconds=WRITE_SECONDS, purpose="draining"
                )
            raise

    async def check_take_over(self) -> float | None:
        """Raise `BadInput` if `take_over` would. Gives the time when its server was last heard.

        That is None where no server has run since the last take-over.
        """
        archive = (await self._free()).archive
        return None if archive.terms[-1:] == [archive.beat] else archive.heard_at

    async def take_over(self) -> float | None:
        """Make this store the owner, unless another is live. No server may be using this one.

        It is safe to repeat. Gives the time when the former owner was last heard.
        """
        while True:
            sides = await self._free()
            archive, link = sides.archive, sides.draft.value
            if archive.format < FORMAT:
                await schema.upgrade(self.database)
                continue
            if link and link.holder == sides.identity and sides.is_up_to_date:
                done = await self._record(sides)
            else:
                if archive.holder is not None and self._store.epoch <= archive.epoch:
                    await self._store.raise_epoch()  # The owner may have revealed its seeds.
                is_same = archive.holder in (None, sides.identity)
                past = link.terms if link else archive.terms if is_same else []
                done = await self._advance(sides, past)
            if done:
                return archive.heard_at

    async def _beat(self) -> None:
        while True:
            sides = await self._look(WRITE_SECONDS, "draining")
            archive, link = sides.archive, sides.draft.value
            if not (archive.fsync or self._checked_fsync):
                log.warning("PostgreSQL has fsync off, so a power cut could lose archived rounds")
            self._checked_fsync = True
            if not sides.is_owner:
                done = await self._resume(sides)
            elif link is None or link.holder is None:
                done = await self._advance(sides, link.terms if link else archive.terms)
            elif link.beat != archive.beat:
                done = await self._record(sides)
            else:  # Another process of this store may have just done it.
                is_recent = abs(archive.now - archive.beat / 1e6) < BEAT_SECONDS
                done = is_recent or await self._advance(sides)
            if done and sides.draft.value:
                self.term, self._rival_since = sides.draft.value.terms[-1], None
                return

    async def _resume(self, sides: _Sides) -> bool:
        """Take the archive up again after the store went back, unless a rival is still beating.

        A failover may lose the latest beat, but a detached replica lacks it too. In that case the
        true owner goes on beating. So may an old primary, for a short while after a failover.
        """
        seen, link = sides.archive, sides.draft.value
        if link is None or not self._went_back(sides):
            raise self._refusal(sides)
        if await self._falls_silent(seen, seen.beat / 1e6, lambda it: it.beat / 1e6 > seen.now):
            return await self._advance(sides, link.terms)
        if (await self._look(WRITE_SECONDS, "draining")).is_owner:
            return False  # That beat was from another process of this store.
        self.term, self._rival_since = None, self._rival_since or seen.now
        if seen.now - self._rival_since >= RIVAL_SECONDS:
            await disown(self._store)  # Otherwise this copy would take over at the owner's restart.
        raise NotOwner(COPY)

    def _went_back(self, sides: _Sides) -> bool:
        is_named = sides.holds_link and sides.archive.holder == sides.identity
        return is_named and self._store.epoch > sides.archive.epoch

    def _refusal(self, sides: _Sides) -> ArchiveUnavailable:
        self.term = None
        if self._went_back(sides):
            return ArchiveUnavailable(WENT_BACK)
        return NotOwner(COPY if sides.draft.value else NEW_STORE)

    async def _free(self) -> _Sides:
        try:
            sides = await self._read(WRITE_SECONDS, "draining")
            archive = sides.archive
            if archive.format < FORMAT:
                await schema.check_no_old_server(self.database)
            elif archive.holder and not sides.is_owner and await self._is_live(archive):
                at = datetime.fromtimestamp(archive.heard_at or archive.now, UTC)
                raise BadInput(
                    f"The archive belongs to another store, which is live: it was heard at "
                    f"{at:%H:%M:%S} UTC, and again since. Stop its servers first."
                )
        except ArchiveUnavailable as error:
            raise BadInput(str(error)) from None
        return sides

    async def _is_live(self, seen: ArchiveStatus) -> bool:
        heard_at = seen.heard_at
        return not await self._falls_silent(seen, heard_at or 0, lambda it: it.heard_at != heard_at)

    async def _falls_silent(
        self, seen: ArchiveStatus, since: float, is_heard: Callable[[ArchiveStatus], bool]
    ) -> bool:
        """Whether nobody is heard for `SILENT_SECONDS`. PostgreSQL's own downtime doesn't count."""
        until, latest = min(max(since, seen.started_at), seen.now) + SILENT_SECONDS, seen
        while latest.now < until:
            await asyncio.sleep(BEAT_SECONDS / 4)
            latest = await schema.read_status(self.database, WRITE_SECONDS, "draining")
            if is_heard(latest):
                return False
        return True

    async def _advance(self, sides: _Sides, past: list[int] | None = None) -> bool:
        """Write a new beat. Given the `past` terms of this store, it begins another."""
        store, archive = self._store, sides.archive
        link = sides.draft.value = sides.draft.value or Link(archive.id, store.epoch)
        link.holder, link.previous_beat = sides.identity, archive.beat
        link.beat = max(int(1e6 * archive.now), archive.beat + 1, link.beat + 1)
        if past is not None:
            link.terms = [*past, link.beat]
        if link.epoch == store.epoch:
            link.noted_at = store.now()
        return await sides.draft.save() and await self._record(sides)

    async def _record(self, sides: _Sides) -> bool:
        """Copy the link to the archive. False if the archive's beat has moved meanwhile."""
        link, archive = sides.draft.value, sides.archive
        assert link
        ((recorded,),) = await self.database.fetch(
            "SELECT upcard.record_owner($1, $2, $3, $4, $5)",
            *(archive.beat, sides.identity, self._store.epoch, link.terms, link.beat),
            seconds=WRITE_SECONDS if link.terms == archive.terms else TAKE_OVER_SECONDS,
            purpose="draining",
        )
        return bool(recorded)

    async def _look(self, seconds: float, purpose: "Purpose") -> _Sides:
        """Read both sides.

        An older archive is upgraded first, but only by the store that filled it.
        """
        sides = await self._read(seconds, purpose)
        if sides.archive.format == FORMAT:
            return sides
        link = sides.draft.value
        if link is None or not sides.holds_link:
            raise self._refusal(sides)
        await schema.check_no_old_server(self.database)
        if await schema.is_ahead_of(self.database, link.noted_at):
            raise self._refusal(sides)
        await schema.upgrade(self.database)
        return await self._read(seconds, purpose)

    async def _read(self, seconds: float, purpose: "Purpose") -> _Sides:
        store, key = self._store, LINKS.key("all")
        try:
            archive = await schema.read_status(self.database, seconds, purpose)
        except NoSchema:
            if await store.load(key):
                raise ArchiveUnavailable(f"The database is empty. {WRONG_DATABASE}") from None
            await schema.create(self.database)
            archive = await schema.read_status(self.database, seconds, purpose)
        sides = _Sides(archive, Draft(store, key), await store.identity())
        if document := await store.load(key):
            sides.draft.etag = document.etag
            try:
                sides.draft.value = LINKS.unpack(document.body, key)
            except Unreadable:  # The archive's record can rebuild a damaged link.
                sides.draft.value = Link(
                    *(archive.id, archive.epoch, archive.heard_at or 0, archive.holder),
                    *(archive.terms or [0], archive.beat, archive.beat),
                )
        if sides.draft.value and sides.draft.value.archive != archive.id:
            cause = "The database is not the one that has this store's rounds."
            raise ArchiveUnavailable(f"{cause} {WRONG_DATABASE}")
        return sides
