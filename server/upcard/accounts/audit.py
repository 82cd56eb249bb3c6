"""Checking the books of a live store, with no snapshot and no lock.

    accounts -> ledger -> tables -> ledger -> accounts

Each document must balance by itself, and each account must agree with each of its tables. What is
left to show is that the tables got, in all, what the accounts sent, and the reverse. Those totals
only grow, so the tables' figure must lie between the two readings of the accounts. The ledger is
read twice for the same reason: a table may fold into it during the walk. If nothing moved, the
readings are equal and the check is exact.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import Self, TypeVar

from msgspec import Struct

from upcard.accounts import balances
from upcard.accounts.account import Listing, account_key, unpack_account
from upcard.accounts.balances import credits
from upcard.accounts.ledger import LEDGER_KEY, Ledger, read_ledger
from upcard.formats import Unpacker, Unreadable
from upcard.store.documents import get
from upcard.store.interface import Store
from upcard.store.scan import ACCOUNTS, documents
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

T = TypeVar("T")

REREADS = 100


class Finding(Struct, frozen=True):
    documents: tuple[str, ...]  # Empty where only the totals disagree.
    problem: str

    @classmethod
    def of_damage(cls, error: Unreadable) -> Self:
        key, _, cause = str(error).partition(" ")
        return cls((key,), f"It {cause}.")


class Totals(Struct):
    """accounts + balances + wagers_in_play + transfers_under_way = issued - house_result."""

    accounts: int = 0
    balances: int = 0
    wagers_in_play: int = 0
    transfers_under_way: int = 0
    issued: int = 0
    house_result: int = 0


class Books(Struct):
    findings: list[Finding] = []
    accounts: int = 0
    tables: int = 0
    totals: Totals | None = None  # None where a document could not be read.
    moved: int = 0  # Transferred during the audit. The totals are checked to within this.


class _Flow(Struct):
    """Credits that have gone from accounts to tables, and back, as one side counts them."""

    bought_in: int = 0
    cashed_out: int = 0

    def add(self, bought_in: int, cashed_out: int) -> None:
        self.bought_in += bought_in
        self.cashed_out += cashed_out


async def audit(store: Store) -> Books:
    return await _Audit(store).run()


class _Audit:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._books = Books()
        self._totals = Totals()
        self._findings: dict[Finding, None] = {}
        self._all_read = True
        self._listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)  # Table, player.
        self._doubtful: list[tuple[str, str]] = []

    async def run(self) -> Books:
        before = await self._read_accounts()
        ledger_before = await self._read_ledger()
        tables = await self._read_tables(ledger_before)
        ledger_after = await self._read_ledger()
        after = _Flow()
        async for _, _, account in self._readable(ACCOUNTS, unpack_account):
            after.add(account.sent, account.received)
        for table, player in self._doubtful:
            await self._recheck(table, player)
        if self._all_read:
            self._totals.house_result += ledger_before.staked - ledger_before.returned
            self._books.totals = self._totals
            self._cross_check(
                "Buy-ins",
                (before.bought_in, after.bought_in),
                (tables.bought_in + ledger_before.paid_in, tables.bought_in + ledger_after.paid_in),
            )
            self._cross_check(
                "Balances paid back",
                (before.cashed_out, after.cashed_out),
                (
                    tables.cashed_out + ledger_before.paid_out,
                    tables.cashed_out + ledger_after.paid_out,
                ),
            )
        self._books.findings = list(self._findings)
        return self._books

    async def _read_accounts(self) -> _Flow:
        flow = _Flow()
        async for key, _, account in self._readable(ACCOUNTS, unpack_account):
            self._note([key], balances.account_faults(key, account))
            self._books.accounts += 1
            self._totals.accounts += account.credits
            self._totals.issued += account.issued
            flow.add(account.sent, account.received)
            for table, listing in account.listings.items():
                self._listings[table][account.player] = listing
        return flow

    async def _read_ledger(self) -> Ledger:
        try:
            ledger = await read_ledger(self._store)
        except Unreadable as error:
            self._unreadable(error)
            return Ledger()
        self._note([LEDGER_KEY], balances.ledger_faults(ledger))
        return ledger

    async def _read_tables(self, ledger: Ledger) -> _Flow:
        flow = _Flow()
        async for key, etag, state in self._readable(TABLES.prefix, TABLES.unpack):
            self._note([key], balances.table_faults(key, state))
            self._books.tables += 1
            if ledger.receipts.get(state.id) != etag:
                self._count_table(state, flow)
        for table, listings in self._listings.items():
            self._doubtful += [(table, player) for player, it in listings.items() if it.sent]
        return flow

    def _count_table(self, state: TableState, flow: _Flow) -> None:
        totals, listings = self._totals, self._listings[state.id]
        flow.add(state.paid_in, state.paid_out)
        totals.wagers_in_play += state.in_play()
        totals.house_result += state.staked - state.returned
        for player, member in state.members.items():
            listing = listings.pop(player, None)
            totals.balances += member.purse.balance
            if balances.visit_fault(listing, member):
                self._doubtful.append((state.id, player))
            if member.transfer is None:
                continue
            coming, going = max(member.transfer.to_table, 0), max(-member.transfer.to_table, 0)
            if balances.applied(listing, member):
                flow.add(coming, going)
                totals.transfers_under_way += coming
            else:
                totals.transfers_under_way += going

    async def _recheck(self, table: str, player: str) -> None:
        """A table read between two equal readings of the account shows both at one moment."""
        key = account_key(player)
        try:
            for _ in range(REREADS):
                document = await self._store.load(key)
                state = await get(self._store, TABLES, table)
                if document == await self._store.load(key):
                    listings = unpack_account(document.body, key).listings if document else {}
                    members = state.members if state else {}
                    if fault := balances.visit_fault(listings.get(table), members.get(player)):
                        self._note([key, TABLES.key(table)], [fault])
                    return
        except Unreadable:
            return  # The walk has named it.

    def _cross_check(self, what: str, accounts: tuple[int, int], tables: tuple[int, int]) -> None:
        """Each side has an early and a late figure. The two ranges must meet."""
        self._books.moved += accounts[1] - accounts[0] + tables[1] - tables[0]
        if accounts[0] > tables[1] or tables[0] > accounts[1]:
            by_accounts, by_tables = (
                " to ".join(map(credits, dict.fromkeys(side))) for side in (accounts, tables)
            )
            fault = f"{what} come to {by_accounts} by the accounts, but {by_tables} by the tables."
            self._note([], [fault])

    async def _readable(
        self, prefix: str, unpack: Unpacker[T]
    ) -> AsyncIterator[tuple[str, bytes, T]]:
        async for key, document in documents(self._store, prefix):
            try:
                yield key, document.etag, unpack(document.body, key)
            except Unreadable as error:
                self._unreadable(error)

    def _unreadable(self, error: Unreadable) -> None:
        self._all_read = False
        self._findings[Finding.of_damage(error)] = None

    def _note(self, keys: list[str], faults: Iterable[str]) -> None:
        self._findings |= {Finding(tuple(keys), fault): None for fault in faults}
