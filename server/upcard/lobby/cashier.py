"""Keeping an account's list of tables true, and saying what the player has where.

A table is listed in the account before it is joined, and unlisted only after it has forgotten
the player. So the list names every table that may hold something of theirs.
"""

from collections.abc import Iterable

from upcard.bucket import TokenBucket
from upcard.formats import pack
from upcard.identity.account import ACCOUNTS, Account, Visit, log_key, visits_key
from upcard.identity.accounts import Accounts
from upcard.runtime.context import Context
from upcard.runtime.tables import Tables
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.table.messages import AwaitTransfers, Remove
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState
from upcard.times import is_from_fast_clock
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, Holding

JOINING_SECONDS = 10  # How long a new listing is kept while its table doesn't know the player.

TableStates = dict[str, TableState | None]


class StillJoining(Refusal):
    """The player is joining too many tables at once. It is no outage, so only they wait."""


def seen_precision(settings: Settings) -> float:
    """How far a `hello` lets `seen_at` lag, in seconds, so that most of them write nothing.

    It can lag as far again before `jobs/last_seen.py` next notes who is connected.
    """
    return min(1800, settings.guest_days * 86_400 / 8)


async def read_tables(store: Store, ids: Iterable[str]) -> TableStates:
    """The tables by id, with None for one that has gone. A damaged one is left out."""
    states = await documents.get_readable(store, TABLES, ids)
    return {id: None if it and it.status == "retired" else it for id, it in states.items()}


class Cashier:
    def __init__(self, context: Context, tables: Tables) -> None:
        self.accounts = Accounts(context.store)
        self._settings = context.settings
        self._store = context.store
        self._logs = context.logs
        self._tables = tables

    async def review(self, token: str, told: int = 0) -> tuple[Account, list[Holding]]:
        """The account and its holdings at one moment. A player who can't bet is refilled.

        The notices up to the number `told` are dropped.
        """
        while True:
            account, draft = await self.accounts.authenticate(token)
            states = await read_tables(self._store, account.listings)
            if await self._finish_transfers(account.player, states):
                continue
            before, now = draft.body(), self._store.now()
            account.notices = [it for it in account.notices if it.number > told]
            holdings = _holdings(account.player, states)
            all_read = account.listings.keys() <= states.keys()
            if account.gets_gifts and all_read and self._is_broke(account, holdings):
                self._refill(account, now)
            await self._unlist(draft, account, states, now - JOINING_SECONDS)
            if abs(now - account.seen_at) > seen_precision(self._settings):
                account.seen_at = now

            if draft.body() != before:
                if await draft.save():
                    return account, holdings
            elif not states or (await self.accounts.authenticate(token))[1].etag == draft.etag:
                return account, holdings  # No transfer came between the reads.

    async def inspect(self, player: str) -> tuple[Account, list[TableState]] | None:
        """Like `review`, for the operator: nobody is refilled, or counted as seen."""
        while account := await documents.get(self._store, ACCOUNTS, player):
            states = await read_tables(self._store, account.listings)
            if await self._finish_transfers(player, states):
                continue
            again = await documents.get(self._store, ACCOUNTS, player)
            if again and (again.sent, again.received) == (account.sent, account.received):
                return again, [it for it in states.values() if it]
        return None

    async def admit(self, token: str, table: str) -> int:
        """List a table that the player is about to join, and give the number of the visit."""
        while True:
            account, draft = await self.accounts.authenticate(token)
            if (
                table in account.listings
                or len(account.listings) < self._settings.tables_per_player
            ):
                if table not in account.listings and self._settings.rate_limits:
                    self._count_visit(account)
                listing = account.listing(table)
                listing.listed_at = self._store.now()
                account.departures = [it for it in account.departures if it.table != table]
                if await draft.save():
                    return listing.visit
            else:
                await self._make_room(account)

    async def check_out(self, player: str, table: str) -> Account | None:
        """The account, once a table that the player has left is off its list."""

        async def unlist(draft: Draft[Account]) -> Account | None:
            if account := draft.value:
                tables = account.listings.keys() & {table}
                states = await read_tables(self._store, tables)
                while await self._finish_transfers(player, states):
                    states = await read_tables(self._store, tables)
                await self._unlist(draft, account, states, float("inf"))
            return account

        while True:
            account = await documents.update(self._store, ACCOUNTS, player, unlist)
            current = await documents.get(self._store, ACCOUNTS, player)
            if current == account:  # If they differ, a transfer closed meanwhile, so read again.
                return account

    def _count_visit(self, account: Account) -> None:
        """Limit the rate of visits, since each takes more room in the store than a round does."""
        now, most = self._store.now(), self._settings.visits_per_player_per_minute
        set_back = is_from_fast_clock(account.visits_full_at, now)
        bucket = TokenBucket(most / 60, most, now if set_back else account.visits_full_at)
        if not bucket.take(now):
            raise Refusal(
                ErrorCode.RATE_LIMITED, "You are changing tables too fast. Wait a moment."
            )
        account.visits_full_at = bucket.full_at

    async def _make_room(self, account: Account) -> None:
        """Take the player away from their oldest table that holds nothing of theirs."""
        player, states = account.player, await read_tables(self._store, account.listings)
        held = [holding.table for holding in _holdings(player, states)]
        settled_by = self._store.now() - JOINING_SECONDS
        for table in sorted(states.keys() - held, key=lambda it: account.listings[it].listed_at):
            state = states[table]
            if state and state.member(player):
                await self._tables.ask(table, Remove(player, "away", if_empty=True))
            elif account.listings[table].listed_at > settled_by:
                continue
            await self.check_out(player, table)
            return
        if len(held) < len(states):
            raise StillJoining(ErrorCode.UNAVAILABLE, "You are joining too many tables at once.")
        raise Refusal(
            ErrorCode.TOO_MANY_TABLES,
            f"You have credits or hands at {len(account.listings)} tables. Leave one first.",
        )

    async def _finish_transfers(self, player: str, states: TableStates) -> bool:
        """Finish a transfer that a dead process left open for this player.

        False if there is none.
        """
        for table, state in states.items():
            if state and (member := state.members.get(player)) and member.transfer:
                await self._tables.ask(table, AwaitTransfers(player))
                return True
        return False

    async def _unlist(
        self, draft: Draft[Account], account: Account, states: TableStates, listed_before: float
    ) -> None:
        """Unlist the tables that have forgotten the player. Until then, a receipt may be needed."""
        player = account.player
        for table, state in states.items():
            listing = account.listings[table]
            if (state and state.member(player)) or listing.listed_at > listed_before:
                continue
            del account.listings[table]
            if await self._logs.has_rounds(log_key(table, player, listing.visit)):
                account.visits_logged += 1
                visit = Visit(table, listing.visit, int(self._store.now() * 1000))
                draft.appends.append((visits_key(player), account.visits_logged, pack(visit)))

    def _refill(self, account: Account, now: float) -> None:
        if amount := self._settings.refill_credits * CREDIT:
            account.credits += amount
            account.issued += amount
            account.note("refill", now, amount=amount)

    def _is_broke(self, account: Account, holdings: list[Holding]) -> bool:
        """Whether the account can bring no table's balance up to the lowest stake."""
        most = account.credits + max((holding.balance for holding in holdings), default=0)
        playing = any(holding.unfinished for holding in holdings)
        return most < self._settings.min_stake * CREDIT and not playing


def _holdings(player: str, states: TableStates) -> list[Holding]:
    return [it for state in states.values() if state and (it := state.holding(player))]
