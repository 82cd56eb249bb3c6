"""Keeping an account's list of tables true, and saying what the player has where."""

import asyncio
import time
from collections.abc import Collection

from upcard.accounts.account import Account, Visit, visits_key
from upcard.formats import Unreadable, pack
from upcard.history.log_entry import log_key
from upcard.runtime.services import Services
from upcard.runtime.tables import Tables
from upcard.store.interface import Append
from upcard.table.seating import is_idle
from upcard.table.state import TableState, read_table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, Holding

SEEN_PRECISION_SECONDS = 3600  # So that most `hello`s write nothing.


class Cashier:
    def __init__(self, services: Services, tables: Tables) -> None:
        self._services = services
        self._accounts = services.accounts
        self._tables = tables

    async def review(self, token: str) -> tuple[Account, list[Holding]]:
        """The account and its holdings at one moment. A player with nothing left is refilled."""
        settings = self._services.settings
        while True:
            account, etag = await self._accounts.authenticate(token)
            states = await self._read(account.listings)
            if await self._tend(account.player, states):
                continue
            before = pack(account)
            appends = await self._unlist(account, states)
            holdings = _holdings(account.player, states)
            all_read = account.listings.keys() <= states.keys()
            if all_read and _is_broke(account, holdings, settings.min_stake * CREDIT):
                account.credits += settings.refill_credits * CREDIT
                account.issued += settings.refill_credits * CREDIT
            if time.time() - account.seen_at > SEEN_PRECISION_SECONDS:
                account.seen_at = time.time()

            if pack(account) != before:
                if await self._accounts.save(account, etag, appends):
                    return account, holdings
            elif not states or (await self._accounts.authenticate(token))[1] == etag:
                return account, holdings  # No transfer came between the reads.

    async def admit(self, token: str, table: str) -> None:
        """List a table that the player is about to join, if they may have one more."""
        most = self._services.settings.tables_per_player
        tidied = False
        while True:
            account, etag = await self._accounts.authenticate(token)
            if table in account.listings:
                return
            if len(account.listings) < most:
                account.listing(table)
                if await self._accounts.save(account, etag):
                    return
            elif tidied:
                raise Refusal(
                    ErrorCode.TOO_MANY_TABLES,
                    f"You are at {most} tables, the most (`tables_per_player`). "
                    f"Leave one first, such as {next(iter(account.listings))}.",
                )
            else:
                await self.review(token)
                tidied = True

    async def check_out(self, token: str, table: str) -> int:
        """The account's credits, once a table that the player has left is off its list."""
        while True:
            account, etag = await self._accounts.authenticate(token)
            states = await self._read(account.listings.keys() & {table})
            if await self._tend(account.player, states):
                continue
            listed = len(account.listings)
            appends = await self._unlist(account, states)
            if len(account.listings) == listed or await self._accounts.save(account, etag, appends):
                return account.credits

    async def _read(self, tables: Collection[str]) -> dict[str, TableState | None]:
        """A damaged table is left out, so it stays listed and troubles nothing else."""
        store = self._services.store
        reads = (read_table(store, table) for table in tables)
        states: dict[str, TableState | None] = {}
        results = await asyncio.gather(*reads, return_exceptions=True)
        for table, result in zip(tables, results, strict=True):
            if not isinstance(result, BaseException):
                states[table] = result
            elif not isinstance(result, Unreadable):
                raise result
        return states

    async def _tend(self, player: str, states: dict[str, TableState | None]) -> bool:
        """Finish what a dead process left undone for this player. False if there is nothing."""
        idle_seconds = self._services.settings.idle_seconds
        for table, state in states.items():
            if state is None or state.retired or player not in state.members:
                continue
            member = state.members[player]
            if member.transfer or (
                member.boxes and is_idle(state, player, time.time(), idle_seconds)
            ):
                await self._tables.tend(table, player)
                return True
        return False

    async def _unlist(self, account: Account, states: dict[str, TableState | None]) -> list[Append]:
        """The receipt goes last: only once the table has forgotten the player."""
        appends = []
        for table, state in states.items():
            if state is None or account.player not in state.members:
                listing = account.listings.pop(table)
                rounds = log_key(table, account.player, listing.visit)
                if listing.receipt and await self._services.store.read_log(rounds, limit=1):
                    account.visits_logged += 1
                    visit = Visit(table, listing.visit, int(time.time() * 1000))
                    appends.append((visits_key(account.player), account.visits_logged, pack(visit)))
        return appends


def _holdings(player: str, states: dict[str, TableState | None]) -> list[Holding]:
    holdings = []
    for table, state in states.items():
        if state is not None and (member := state.members.get(player)):
            unfinished = state.has_hand(player) or member.seed is not None
            if member.balance or unfinished:
                shared = state.owner is None
                holdings.append(
                    Holding(table, member.balance, unfinished, state.rules.name, shared)
                )
    return holdings


def _is_broke(account: Account, holdings: list[Holding], min_stake: int) -> bool:
    total = account.credits + sum(holding.balance for holding in holdings)
    return total < min_stake and not any(holding.unfinished for holding in holdings)
