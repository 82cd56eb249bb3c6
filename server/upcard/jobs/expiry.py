"""The expiry sweep: old logs, empty tables, guests who won't return, and what they leave behind.

Whatever is deleted is read before the reason for deleting it is checked, and goes by a
compare-and-set, so a player who turns up meanwhile loses nothing.
"""

import asyncio
from functools import partial

from upcard.history.announcements import ANNOUNCEMENTS
from upcard.history.archive.link import LINKS
from upcard.history.logs import RoundLogs
from upcard.identity import attempts, directory
from upcard.identity.account import ACCOUNTS, Account
from upcard.identity.charts import CHARTS
from upcard.identity.credentials import CREDENTIALS
from upcard.identity.host_site.accounts import SUBS, release_link
from upcard.identity.login_names import LOOKS, SPELLINGS
from upcard.jobs import retention, tournaments
from upcard.jobs.decision_sweep import drop_old_credentials, resend_decisions
from upcard.jobs.deletion import retire_account, tables_with
from upcard.jobs.erasure import drop_stale_entry, erase
from upcard.jobs.lease import Step, Work
from upcard.jobs.seats import WAIT_SECONDS, players_have_returned, wake_if_neglected
from upcard.lobby.keys import KEY_LINKS, release_key
from upcard.money import journal
from upcard.money.ledger import LEDGERS, finish_retiring
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.runtime.follow_ups import trim_rosters
from upcard.runtime.tables import Tables
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.scan import index_members, tag_of
from upcard.table.messages import Close, Retire
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard.tournament.state import TOURNAMENTS

DAY_SECONDS = 86_400


async def expiry_steps(context: Context, tables: Tables) -> list[Step]:
    await context.clock.note()
    return _Pass(context, tables).steps()


class _Pass:
    def __init__(self, context: Context, tables: Tables) -> None:
        self._context = context
        self._store = context.store.reserve
        self._logs = RoundLogs(self._store, context.archive)
        self._settings = context.settings
        self._tables = tables
        self._retired: set[str] = set()
        self._ledger = asyncio.Lock()

    def steps(self) -> list[Step]:
        """The steps are in this order because each frees what a later one may delete."""
        store = self._store

        def logs(prefix: str, work: Work) -> Step:
            return prefix, partial(store.log_keys, prefix), work

        def each(prefix: str, work: Work) -> Step:
            return prefix, partial(store.document_keys, prefix), work

        return [
            logs(journal.PREFIX, self._trim_journal),
            logs("log:", partial(self._trim, retention.round_time)),
            logs("visits:", partial(self._trim, retention.visit_time)),
            logs(ANNOUNCEMENTS, partial(self._trim, retention.announcement_time)),
            each(LINKS.prefix, self._expire_archive),
            each(LINKS.prefix, lambda _: resend_decisions(self._logs)),
            each(SPELLINGS.kind.prefix, lambda key: SPELLINGS.release(store, tag_of(key))),
            each(LOOKS.kind.prefix, lambda key: LOOKS.release(store, tag_of(key))),
            each(SUBS.prefix, lambda key: release_link(store, tag_of(key))),
            each(attempts.ATTEMPTS.prefix, partial(attempts.forget_if_old, store)),
            each(TOURNAMENTS.prefix, self._visit_tournament),
            each(TABLES.prefix, self._visit_table),
            each(KEY_LINKS.prefix, lambda key: release_key(store, tag_of(key))),
            each(ACCOUNTS.prefix, self._visit_account),
            (
                "directory",
                partial(index_members, store, directory.INDEX),
                partial(drop_stale_entry, store),
            ),
            each(LEDGERS.prefix, lambda _: finish_retiring(store)),
            each("tally:", self._drop_tally),
            each(CHARTS.prefix, self._drop_charts),
            each(CREDENTIALS.prefix, self._drop_credentials),
        ]

    def _ago(self, seconds: float) -> float:
        return self._context.clock.trusted_now() - seconds

    async def _trim_journal(self, key: str) -> None:
        await self._store.trim_log(key, int(1000 * self._ago(journal.KEPT_SECONDS)))

    async def _trim(self, time_of: retention.TimeOf, key: str) -> None:
        oldest = self._ago(self._settings.log_days * DAY_SECONDS)
        await retention.trim(self._store, key, time_of, int(1000 * oldest))

    async def _expire_archive(self, _: str) -> None:
        oldest = self._ago(self._settings.log_days * DAY_SECONDS)
        await retention.expire_archive(self._logs, int(1000 * oldest))

    async def _visit_tournament(self, key: str) -> None:
        oldest = self._ago(self._settings.log_days * DAY_SECONDS)
        await tournaments.expire(self._store, tag_of(key), oldest)

    async def _visit_table(self, key: str) -> None:
        state = await documents.get(self._store, TABLES, tag_of(key))
        if state is None:
            return
        if state.status == "retired" or self._has_expired(state):
            await self._delete_table(state)
            return
        if state.shared:  # An index may have been damaged, or a crash may have come before it.
            await self._store.index_add(indexes.SHARED, state.id)
            await trim_rosters(self._store, state)
            if entry := indexes.lobby_entry(state, self._settings):
                await indexes.relist(self._store, state.game, None, entry)
        if not state.shared or players_have_returned(self._context):
            await wake_if_neglected(self._context, self._tables, state)

    def _has_expired(self, state: TableState) -> bool:
        """A standing table waits for its logs to expire, since a new one would have the same id."""
        days = self._settings.empty_table_days
        if state.standing in self._settings.tables:
            return False
        if state.standing:
            days = max(days, self._settings.log_days)
        elif state.opener:  # Its link may have been sent on one morning for the next night.
            days *= 2
        return state.is_empty() and state.changed_at + 1 < self._ago(days * DAY_SECONDS)

    async def _delete_table(self, state: TableState) -> None:
        if state.status != "retired":
            async with asyncio.timeout(WAIT_SECONDS):
                await self._tables.ask(state.id, Close(state.version))
                await self._tables.ask(state.id, Retire())
        current = await documents.get(self._store, TABLES, state.id)
        if current and current.status == "retired":  # A player's arrival would have stopped that.
            await indexes.forget(self._store, current)
            await trim_rosters(self._store, current)
            await self._fold(TABLES.key(state.id))

    async def _visit_account(self, key: str) -> None:
        async def abandon_if_unseen(draft: Draft[Account]) -> Account | None:
            if (account := draft.value) is None:
                return None
            unseen = account.seen_at < self._ago(self._settings.guest_days * DAY_SECONDS)
            is_unused = not (account.sent or account.deposited)  # No buy-in, and no deposit.
            may_expire = unseen and account.is_guest and is_unused
            if may_expire and not await tables_with(self._store, account):
                account.tokens = []
            await directory.add_if_missing(self._store, account)
            return account if account.is_abandoned else None

        player = tag_of(key)
        abandoned = await documents.update(self._store, ACCOUNTS, player, abandon_if_unseen)
        if abandoned and abandoned.erased:
            await erase(self._logs, self._tables, player)
        elif abandoned and await retire_account(self._logs, self._tables, player):
            await self._fold(key)

    async def _fold(self, key: str) -> None:
        """Fold a retired document into the ledger. Those that wait together share one write."""
        self._retired.add(key)
        async with self._ledger:
            if key in self._retired:
                keys = set(self._retired)
                await finish_retiring(self._store, keys)
                self._retired -= keys

    async def _drop_tally(self, key: str) -> None:
        """A tally only saves reading a log, so one deleted under a returning player is no loss."""
        state = await documents.get(self._store, TABLES, tag_of(key))
        if state is None or not state.member(key.rpartition(":")[2]):
            await documents.delete(self._store, key)

    async def _drop_credentials(self, key: str) -> None:
        long_ago = self._ago(self._settings.guest_days * DAY_SECONDS)
        await drop_old_credentials(self._store, tag_of(key), long_ago)

    async def _drop_charts(self, key: str) -> None:
        if await documents.get(self._store, ACCOUNTS, tag_of(key)) is None:
            await documents.delete(self._store, key)
