"""Checking the books of a live store exactly, with no snapshot, no lock and no write.

    accounts -> tables -> accounts, with the ledger read before and after each

Each document must balance by itself, and each account must agree with each of its tables. What is
left to show is that the tables got, in all, what the accounts sent, and the reverse.

That needs a consistent cut: a state of each document such that every transfer is in both of its
sides or in neither. The tables are taken as they were read. A transfer that an account applied
before its first reading is in the cut, and one after its second is not. The few between are in the
account's journal, with a version of their table, which says on which side of the cut each falls.
A document that is deleted before the audit reaches it is taken from the ledger's journal.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple, TypeVar

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.identity.account import ACCOUNTS, Listing
from upcard.money import balances, journal
from upcard.money.balances import credits
from upcard.money.books import Books, Finding, Totals
from upcard.money.ledger import (
    LEDGER_ID,
    LEDGER_KEY,
    Folded,
    Ledger,
    Sums,
    read_ledger,
    receipt_for,
    unpack_folded,
)
from upcard.store.documents import get, read
from upcard.store.interface import Store
from upcard.store.scan import documents, for_each, tag_of
from upcard.table.snapshot import TABLES
from upcard.table.state import TableState

T = TypeVar("T")

ATTEMPTS = 3
REREADS = 100


class _Mark(NamedTuple):
    """How far an account had got, at one reading."""

    position: int = 0
    sent: int = 0
    received: int = 0


async def audit(store: Store) -> Books:
    for _ in range(ATTEMPTS):
        books = await _Audit(store).run()
        if books.findings or books.ok:
            break
    return books


class _Audit:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._books = Books()
        self._findings: dict[Finding, None] = {}
        self._all_read = True
        self._totals = Totals()
        self._sums = Sums()  # The totals of every document in the cut, deleted or not.
        self._first: dict[str, _Mark] = {}  # Each account at its first reading.
        self._second: dict[str, _Mark] = {}
        self._versions: dict[str, int] = {}  # The version of each table in the cut.
        self._open_transfers: set[str] = set()
        # By table, then player.
        self._listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)
        self._doubtful: list[tuple[str, str]] = []

    async def run(self) -> Books:
        books, epoch = self._books, self._store.epoch
        at_start = await self._read_ledger()
        await self._note_accounts()
        before_tables = await self._read_ledger()
        await self._count_tables(before_tables)
        after_tables = await self._read_ledger()
        await self._count_accounts(before_tables)
        at_end = await self._read_ledger()
        await for_each(self._doubtful, lambda visit: self._recheck(*visit))
        if self._all_read:
            await self._count_deleted(at_start, before_tables, after_tables, at_end)
            for player, mark in self._second.items():
                await self._take_back_late_transfers(player, mark)
        if self._store.epoch != epoch:
            books.undecided = "The store may have lost commits during the audit."
        if self._all_read and not books.undecided:
            self._compare_sums()
        books.findings = list(self._findings)
        return books

    async def _read_ledger(self) -> Ledger:
        try:
            ledger = await read_ledger(self._store)
        except Unreadable as error:
            self._unreadable(error)
            return Ledger(Sums())
        self._note([LEDGER_KEY], balances.ledger_faults(ledger))
        return ledger

    async def _note_accounts(self) -> None:
        async for key, _, account in self._readable(ACCOUNTS):
            player = tag_of(key)
            self._first[player] = _Mark(account.journal_position, account.sent, account.received)
            for table, listing in account.listings.items():
                self._listings[table][player] = listing

    async def _count_tables(self, ledger: Ledger) -> None:
        async for key, etag, state in self._readable(TABLES):
            self._note([key], balances.table_faults(key, state))
            self._books.tables += 1
            self._versions[state.id] = state.version
            if ledger.receipts.get(key, b"") != receipt_for(state, etag):
                self._count_table(state)
        for table, listings in self._listings.items():
            self._doubtful += [(table, player) for player, it in listings.items() if it.sent]

    def _count_table(self, state: TableState) -> None:
        totals, listings = self._totals, self._listings[state.id]
        self._sums += Sums.of(state)
        totals.wagers_in_play += state.in_play()
        for player, member in state.members.items():
            listing = listings.pop(player, None)
            totals.balances += member.purse.balance
            if balances.visit_fault(listing, member):
                self._doubtful.append((state.id, player))
            if member.transfer is None:
                continue
            self._open_transfers.add(member.transfer.id)
            coming, going = max(member.transfer.to_table, 0), max(-member.transfer.to_table, 0)
            if balances.applied(listing, member):
                self._sums += Sums(paid_in=coming, paid_out=going)
                totals.transfers_under_way += coming
            else:
                totals.transfers_under_way += going

    async def _count_accounts(self, ledger: Ledger) -> None:
        async for key, etag, account in self._readable(ACCOUNTS):
            self._note([key], balances.account_faults(key, account))
            self._books.accounts += 1
            if ledger.receipts.get(key, b"") != receipt_for(account, etag):
                self._sums += Sums.of(account)
                self._totals.accounts += account.credits
                mark = _Mark(account.journal_position, account.sent, account.received)
                self._second[tag_of(key)] = mark

    async def _count_deleted(
        self, at_start: Ledger, before_tables: Ledger, after_tables: Ledger, at_end: Ledger
    ) -> None:
        """Add the ledger as it was before the tables were read, and all deleted unread since."""
        self._sums += before_tables.sums
        self._totals.forfeited = before_tables.sums.credits
        for folded in await self._folded_between(at_start, before_tables):
            if folded.key.startswith(TABLES.prefix):
                self._versions.setdefault(tag_of(folded.key), folded.version)
        early = await self._folded_between(before_tables, after_tables)
        # A table that was deleted after these was either read, or is newer than the cut.
        for folded in early:
            if folded.key.startswith(TABLES.prefix) and tag_of(folded.key) not in self._versions:
                self._versions[tag_of(folded.key)] = folded.version
                self._sums += folded.sums
        for folded in early + await self._folded_between(after_tables, at_end):
            player, sums = tag_of(folded.key), folded.sums
            if folded.key.startswith(ACCOUNTS.prefix) and player not in self._second:
                self._second[player] = _Mark(folded.version, sums.sent, sums.received)
                self._sums += sums
                self._totals.accounts += sums.credits

    async def _folded_between(self, earlier: Ledger, later: Ledger) -> list[Folded]:
        span = (earlier.journal_position, later.journal_position)
        found = await journal.read(self._store, LEDGER_ID, unpack_folded, *span)
        if sum((folded.sums for folded in found), earlier.sums) != later.sums:
            self._unexplained(LEDGER_KEY)
        return found

    async def _take_back_late_transfers(self, player: str, second: _Mark) -> None:
        """Take out of the sums an account's transfers that its tables had not closed when read."""
        position, sent, received = first = self._first.get(player, _Mark())
        if first == second:
            return
        for transfer in await journal.read(
            self._store, player, journal.unpack_transfer, position, second.position
        ):
            out, back = max(transfer.to_table, 0), max(-transfer.to_table, 0)
            sent, received = sent + out, received + back
            self._books.moved += out + back
            not_begun = self._versions.get(transfer.table, -1) <= transfer.version
            if not_begun or transfer.id in self._open_transfers:
                self._sums += Sums(sent=-out, received=-back)
                self._totals.accounts += transfer.to_table
        if (sent, received) != (second.sent, second.received):
            self._unexplained(ACCOUNTS.key(player))

    def _compare_sums(self) -> None:
        sums, totals = self._sums, self._totals
        totals.issued, totals.house_result = sums.issued, sums.staked - sums.returned
        totals.deposited, totals.withdrawn = sums.deposited, sums.withdrawn
        self._books.totals = totals
        for what, by_accounts, by_tables in (
            ("Buy-ins", sums.sent, sums.paid_in),
            ("Balances paid back", sums.received, sums.paid_out),
        ):
            if by_accounts != by_tables:
                figures = f"{credits(by_accounts)} by the accounts, but {credits(by_tables)}"
                self._note([], [f"{what} come to {figures} by the tables."])

    async def _recheck(self, table: str, player: str) -> None:
        """Check a doubtful visit again.

        A table is read between two equal readings of the account, which shows both at one moment.
        """
        store, keys = self._store, [ACCOUNTS.key(player), TABLES.key(table)]
        try:
            account = await read(store, ACCOUNTS, player)
            for _ in range(REREADS):
                state = await get(store, TABLES, table)
                listing = account.value.listings.get(table) if account.value else None
                fault = balances.visit_fault(listing, state.members.get(player) if state else None)
                if fault is None:
                    return
                etag, account = account.etag, await read(store, ACCOUNTS, player)
                if account.etag == etag:
                    self._note(keys, [fault])
                    return
        except Unreadable as error:
            self._unreadable(error)
        else:
            self._books.undecided = f"{' and '.join(keys)} disagreed, and never stood still."

    async def _readable(self, kind: Kind[T]) -> AsyncIterator[tuple[str, bytes, T]]:
        async for key, document in documents(self._store, kind.prefix):
            try:
                yield key, document.etag, kind.unpack(document.body, key)
            except Unreadable as error:
                self._unreadable(error)

    def _unreadable(self, error: Unreadable) -> None:
        self._all_read = False
        self._findings[Finding.of_damage(error, is_about_credits=True)] = None

    def _unexplained(self, key: str) -> None:
        self._books.undecided = f"{key} changed during the audit, and its journal doesn't say how."

    def _note(self, keys: list[str], faults: Iterable[str]) -> None:
        self._findings |= {Finding(tuple(keys), fault): None for fault in faults}
