"""The expiry sweep: old logs, empty tables, guests who never bought in, and what they leave behind.

Whatever is deleted is read before the reason for deleting it is checked, and goes by a
compare-and-set, so a player who turns up meanwhile loses nothing.
"""

import asyncio
from functools import partial

from upcard.accounts import attempts
from upcard.accounts.account import Account, account_key
from upcard.accounts.accounts import Accounts
from upcard.accounts.ledger import finish_retiring, read_ledger, retire
from upcard.jobs import retention
from upcard.jobs.lease import SweepLease
from upcard.jobs.seats import is_neglected, tend
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.scan import ACCOUNTS, tag_of
from upcard.table.messages import Close
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

DAY_SECONDS = 86_400


async def sweep_expired(context: Context, tables: Tables, lease: SweepLease) -> None:
    await _Pass(context, tables).run(lease)


class _Pass:
    def __init__(self, context: Context, tables: Tables) -> None:
        self._store = context.store
        self._accounts = Accounts(context.store)
        self._settings = settings = context.settings
        self._tables = tables
        now = context.store.now()
        self._oldest_log_ms = int(1000 * (now - settings.log_days * DAY_SECONDS))
        self._oldest_table = now - settings.empty_table_days * DAY_SECONDS
        self._oldest_guest = now - settings.guest_days * DAY_SECONDS
        self._tables_with_logs: set[str] = set()
        self._ledger = asyncio.Lock()  # Retirements at once would only conflict over it.

    async def run(self, lease: SweepLease) -> None:
        """Each step frees what the next may delete."""
        store = self._store
        await lease.each(store.log_keys("log:"), self._trim_rounds)
        await lease.each(store.log_keys("visits:"), self._trim_visits)
        await lease.each(store.document_keys(TABLES.prefix), self._visit_table)
        await lease.each(store.document_keys("ledger:"), self._clear_receipts)
        await lease.each(store.document_keys("tally:"), self._drop_tally)
        await lease.each(store.document_keys(ACCOUNTS), self._drop_guest)
        await lease.each(store.document_keys("charts:"), self._drop_charts)
        await lease.each(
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
        state = await documents.get(self._store, TABLES, tag_of(key))
        if state is None:
            return
        if state.status == "retired" or self._has_expired(state):
            if state.status == "open":
                await self._tables.ask(state.id, Close(state.version))
            async with self._ledger:
                await retire(self._store, state.id)
            if state.shared and await self._store.load(key) is None:
                await self._store.index_remove(indexes.SHARED, state.id)
        elif is_neglected(state, self._settings, self._store.now()):
            await tend(self._tables, state.id)

    def _has_expired(self, state: TableState) -> bool:
        # The same key would make the same id again, whose rounds would start again from 1.
        might_repeat = state.keyed and state.id in self._tables_with_logs
        return state.is_empty() and state.changed_at + 1 < self._oldest_table and not might_repeat

    async def _clear_receipts(self, _: str) -> None:
        for table in (await read_ledger(self._store)).receipts:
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
        state = await documents.get(self._store, TABLES, table)
        return state is not None and player in state.members
