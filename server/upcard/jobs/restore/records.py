"""Gathering the decisions that a backup lacks, from wherever a record of them survives."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

from upcard.errors import Unreadable
from upcard.history.archive.queries import Archive
from upcard.identity.account import ACCOUNTS, Account
from upcard.identity.actions import ACTIONS, Action, new_action, page
from upcard.identity.credentials import CREDENTIALS, CredentialsNote
from upcard.identity.decision_outbox import unpack_entry
from upcard.runtime.clock import NOTES
from upcard.store.documents import get, get_readable
from upcard.store.interface import Store
from upcard.store.scan import BATCH, batches, tag_of

PREFIXES = (ACTIONS.prefix, CREDENTIALS.prefix)

Decided = Action | CredentialsNote


def time_of(decision: Decided) -> float:
    """When it took effect. A payment that was sent again may have done so long after it began."""
    return (decision.concluded_at if isinstance(decision, Action) else None) or decision.at


def is_erasure(decision: Decided) -> bool:
    return isinstance(decision, Action) and decision.kind == "erase"


def was_done(action: Action) -> bool:
    """A restore marks a concluded action as unconfirmed while it applies it again."""
    return action.outcome == "done" or (
        action.outcome == "unconfirmed" and bool(action.concluded_at)
    )


class SurvivingRecords:
    """`backup` is the store as it was backed up. Decisions are told apart by id, never by time."""

    def __init__(self, backup: Store) -> None:
        self.backup = backup
        # Accounts that a decision needs, but the backup lacks.
        self.accounts: dict[str, Account] = {}
        self.damaged: set[str] = set()
        self.known_until = 0.0  # The last sign of life in any record.
        self._decisions: dict[str, Decided] = {}

    def in_order(self) -> list[Decided]:
        return sorted(self._decisions.values(), key=time_of)

    def credentials(self, player: str) -> CredentialsNote | None:
        found = self._decisions.get(CREDENTIALS.key(player))
        return found if isinstance(found, CredentialsNote) else None

    async def add_store(self, store: Store) -> None:
        """Gather a store's decisions.

        The backup is read too, for those of an interrupted restore.
        """
        for prefix in PREFIXES:
            async for keys in batches(store.document_keys(prefix), BATCH):
                found = zip(keys, await asyncio.gather(*map(store.load, keys)), strict=True)
                await self.add((key, document.body) for key, document in found if document)
        with suppress(Unreadable):
            if clock := await get(store, NOTES, "all"):
                self.known_until = max(self.known_until, clock.noted)
        for player in {it.player for it in self._decisions.values() if it.player}:
            with suppress(Unreadable):
                await self._add_account(store, player)

    async def add_archive(self, archive: Archive) -> None:
        after = ""
        while rows := await archive.decisions(after, BATCH):
            await self.add(self._entries(rows))
            after = rows[-1][0]

    async def add_erasures(self, players: list[str], guests_expire_before: float) -> None:
        """Add an erasure for each player whose rounds the archive erased with no recorded action.

        Guests who may only have expired are spared, since that may have been in another copy.
        """
        erased = {it.player for it in self.in_order() if is_erasure(it)}
        async for some in batches(players, BATCH):
            accounts = await get_readable(self.backup, ACCOUNTS, some)
            for player, account in accounts.items():
                if account is None or account.is_abandoned or player in erased:
                    continue
                if not account.is_guest or account.seen_at > guests_expire_before:
                    erasure = new_action(self.backup, "erase", None, account)
                    erasure.outcome = "done"
                    self._decisions[ACTIONS.key(erasure.id)] = erasure

    async def add(self, documents: Iterable[tuple[str, bytes]]) -> None:
        async def add(key: str, body: bytes) -> None:
            kind = ACTIONS if key.startswith(ACTIONS.prefix) else CREDENTIALS
            try:
                await self._add_decision(key, kind.unpack(body, key))
            except Unreadable:
                self.damaged.add(key)

        await asyncio.gather(*(add(*it) for it in documents))

    async def _add_decision(self, key: str, decision: Decided) -> None:
        self.known_until = max(self.known_until, time_of(decision))
        if await self._is_news(key, decision):
            versions = filter(None, (self._decisions.get(key), decision))
            self._decisions[key] = max(versions, key=_progress)

    async def _is_news(self, key: str, decision: Decided) -> bool:
        with suppress(Unreadable):
            if isinstance(decision, CredentialsNote):
                noted = await get(self.backup, CREDENTIALS, tag_of(key))
                return noted is None or noted.at < decision.at
            if (own := await get(self.backup, ACTIONS, tag_of(key))) is None:
                return True
            return own.outcome == "unconfirmed" and bool(_progress(decision)[0])
        return False  # The backup's copy is damaged, and may have been applied.

    async def _add_account(self, store: Store, player: str) -> None:
        if (account := await get(store, ACCOUNTS, player)) is None or store is self.backup:
            return
        if not await self.backup.load(ACCOUNTS.key(player)):
            self.accounts[player] = account
        if (receipt := account.payment) and (action := await get(store, ACTIONS, receipt.action)):
            # A crash can come between a payment and its conclusion.
            action.outcome = "done" if receipt.accepted else "refused"
            action.account = receipt.credits
            await self._add_decision(ACTIONS.key(action.id), action)

    def _entries(self, rows: list[tuple[str, int, bytes]]) -> Iterable[tuple[str, bytes]]:
        for id, _, entry in rows:
            try:
                yield unpack_entry(entry, id)
            except Unreadable:
                self.damaged.add(f"{id} in the archive")


async def are_one_casino(backup: Store, other: Store) -> bool:
    """Players' ids are random, so two stores that know the same player have a common past."""
    is_new = True
    async for players in batches(_players(backup), BATCH):
        is_new = False
        if any(await asyncio.gather(*(_knows(other, player) for player in players))):
            return True
    return is_new or await anext(_players(other), None) is None


async def _players(store: Store) -> AsyncIterator[str]:
    async for key in store.document_keys(ACCOUNTS.prefix):
        yield tag_of(key)


async def _knows(store: Store, player: str) -> bool:
    """Whether a store has the player's account, or any record that it once had."""
    found = await store.load(ACCOUNTS.key(player)) or await store.load(CREDENTIALS.key(player))
    return bool(found or (await page(store, player, None, 1))[0])


def _progress(decision: Decided) -> tuple[float, int]:
    """Of two versions of a decision, the later has the higher value."""
    if isinstance(decision, CredentialsNote):
        return decision.at, decision.revision
    return decision.outcome != "unconfirmed" or was_done(decision), decision.revision
