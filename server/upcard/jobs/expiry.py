"""The expiry sweep: old logs, empty tables, guests who never bought in, and what they leave behind.

Whatever is deleted is read before the reason for deleting it is checked, and goes by a
compare-and-set, so a player who turns up meanwhile loses nothing.
"""

import asyncio
import time
from functools import partial

from upcard.accounts import attempts
from upcard.accounts.account import Account, account_key
from upcard.formats import pack
from upcard.jobs import retention
from upcard.jobs.lease import SweepLease
from upcard.jobs.seats import is_neglected, tend
from upcard.runtime.notifications import Changed
from upcard.runtime.retirement import finish_retiring, is_empty, read_ledger, retire
from upcard.runtime.services import Services
from upcard.runtime.tables import Tables
from upcard.store.scan import ACCOUNTS, TABLES, tag_of
from upcard.table import seating
from upcard.table.state import TableState, read_table, table_key, unpack_table
from upcard.table.table import Table

DAY_SECONDS = 86_400


async def sweep_expired(services: Services, tables: Tables, shift: SweepLease) -> None:
    await _Pass(services, tables).run(shift)


class _Pass:
    def __init__(self, services: Services, tables: Tables) -> None:
        self._store = services.store
        self._accounts = services.accounts
        self._settings = settings = services.settings
        self._tables = tables
        now = time.time()
        self._oldest_log_ms = int(1000 * (now - settings.log_days * DAY_SECONDS))
        self._oldest_table = now - settings.empty_table_days * DAY_SECONDS
        self._oldest_guest = now - settings.guest_days * DAY_SECONDS
        self._tables_with_logs: set[str] = set()
        self._ledger = asyncio.Lock()  # Retirements at once would only conflict over it.

    async def run(self, shift: SweepLease) -> None:
        """Each step frees what the next may delete."""
        store = self._store
        await shift.each(store.log_keys("log:"), self._trim_rounds)
        await shift.each(store.log_keys("visits:"), self._trim_visits)
        await shift.each(store.document_keys(TABLES), self._visit_table)
        await shift.each(store.document_keys("ledger:"), self._clear_receipts)
        await shift.each(store.document_keys("tally:"), self._drop_tally)
        await shift.each(store.document_keys(ACCOUNTS), self._drop_guest)
        await shift.each(store.document_keys("charts:"), self._drop_charts)
        await shift.each(
            store.document_keys(attempts.PREFIX), partial(attempts.forget_if_old, store)
        )

    async def _trim_rounds(self, key: str) -> None:
        remains = True  # Also if trimming fails.
        try:
            remains = await retention.trim(
                self._store, key, retention.round_time, self._oldest_log_ms
            )
        finally:
            if remains:
                self._tables_with_logs.add(tag_of(key))

    async def _trim_visits(self, key: str) -> None:
        await retention.trim(self._store, key, retention.visit_time, self._oldest_log_ms)

    async def _visit_table(self, key: str) -> None:
        document = await self._store.load(key)
        if document is None:
            return
        state = unpack_table(document.body, key)
        if state.retired:
            async with self._ledger:
                await finish_retiring(self._store, state.id)
        elif self._has_expired(state):
            await self._retire(state, document.etag)
        elif is_neglected(state, self._settings.idle_seconds):
            await tend(self._tables, state.id)

    def _has_expired(self, state: TableState) -> bool:
        # The same key would make the same id again, whose rounds would start again from 1.
        might_repeat = state.keyed and state.id in self._tables_with_logs
        return is_empty(state) and state.changed_at + 1 < self._oldest_table and not might_repeat

    async def _retire(self, state: TableState, etag: bytes) -> None:
        if any(member.bought_in for member in state.members.values()):
            key = table_key(state.id)
            await self._see_everyone_off(state, etag)
            document = await self._store.load(key)
            if document is None:
                return
            last_round, state, etag = state.round, unpack_table(document.body, key), document.etag
            if state.members or state.retired or state.round != last_round:
                return
        async with self._ledger:
            await retire(self._store, state, etag)
        self._tables.refresh(state.id)

    async def _see_everyone_off(self, state: TableState, etag: bytes) -> None:
        """One who lost it all has nothing to take, but their account has the visit open."""
        table = Table(state, self._settings, time.time())
        for player, member in list(state.members.items()):
            seating.leave(table, player, member)
        state.version += 1
        notification = pack(Changed(state.version, []))
        if await self._store.commit(table_key(state.id), etag, pack(state), (), notification):
            await tend(self._tables, state.id)

    async def _clear_receipts(self, _: str) -> None:
        ledger, _etag = await read_ledger(self._store)
        for table in ledger.receipts:
            await finish_retiring(self._store, table)

    async def _drop_tally(self, key: str) -> None:
        document = await self._store.load(key)
        if document and not await self._is_member(tag_of(key), key.rpartition(":")[2]):
            await self._store.commit(key, document.etag, None)

    async def _drop_guest(self, key: str) -> None:
        found = await self._accounts.find(tag_of(key))
        if found and await self._is_forgettable(found[0]):
            await self._store.commit(key, found[1], None)

    async def _is_forgettable(self, account: Account) -> bool:
        if account.login is not None or account.sent or account.seen_at >= self._oldest_guest:
            return False
        for table in account.listings:
            if await self._is_member(table, account.player):
                return False
        return True

    async def _drop_charts(self, key: str) -> None:
        document = await self._store.load(key)
        if document and await self._store.load(account_key(tag_of(key))) is None:
            await self._store.commit(key, document.etag, None)

    async def _is_member(self, table: str, player: str) -> bool:
        state = await read_table(self._store, table)
        return state is not None and player in state.members
