"""Making tables, and listing the public ones."""

import asyncio
import hashlib
import hmac
from collections.abc import Iterable

from upcard.game.rules import RuleSet
from upcard.lobby.cashier import Cashier, read_tables
from upcard.lobby.keys import KEY_LINKS, KeyLink
from upcard.money.ledger import finish_retiring
from upcard.runtime import indexes
from upcard.runtime.context import Context
from upcard.store import documents
from upcard.store.ids import is_id, new_id
from upcard.table import terms
from upcard.table.seating.seats import check_admission, no_such_table
from upcard.table.snapshot import TABLES, Access, new_table
from upcard.table.state import TableState
from upcard.table.view import info_of
from upcard_protocol.model import LobbyTable
from upcard_protocol.requests import Open

TABLE_ID_LENGTH = 16  # 80 bits: the id of an unlisted table is its invitation.
READS_PER_PAGE = 3  # Stale entries leave a page short, so it takes up to this many reads.


class Lobby:
    def __init__(self, context: Context, cashier: Cashier) -> None:
        self._context = context
        self._store = context.store
        self._settings = context.settings
        self._cashier = cashier
        self._standing = {_standing_id(name): name for name in context.settings.tables}
        self._by_name = {name.lower(): id for id, name in self._standing.items()}

    def rules(self, name: str) -> RuleSet:
        return terms.offered_rules(self._settings, name)

    def id_of(self, table: str) -> str:
        """A standing table can be asked for by its name, in any case."""
        return self._by_name.get(table.lower(), table)

    def is_standing(self, table: str) -> bool:
        return table in self._standing

    async def open(self, token: str, request: Open) -> tuple[str, int]:
        """The id of a table that now exists, and the number of the player's visit to it."""
        self.rules(request.rules)
        account, _ = await self._cashier.accounts.authenticate(token)
        if not request.key:
            return await self._open_new(token, account.player, request)
        id = new_id(TABLE_ID_LENGTH, hmac.digest(account.salt, request.key.encode(), "sha256"))
        while True:
            link = await documents.read(self._store, KEY_LINKS, id)
            state = (
                await documents.get(self._store, TABLES, link.value.table) if link.value else None
            )
            # A table that has closed stays closed, and gives its key up.
            if state and (state.status == "open" or state.member(account.player)):
                return state.id, await self._cashier.admit(token, state.id)
            table, visit = await self._open_new(token, account.player, request)
            link.value = KeyLink(table)
            if await link.save():  # If a rival won the race, this table expires unused.
                return table, visit

    async def _open_new(self, token: str, player: str, request: Open) -> tuple[str, int]:
        access: Access = "listed" if request.listed else "unlisted"
        state = self.new_table(request.rules, access if request.shared else "private")
        if not state.listed:
            state.host, state.opener = player, player if state.shared else None
        visit = await self._cashier.admit(token, state.id)
        await self.create(state)
        return state.id, visit

    async def let_in(self, token: str, player: str, table: str) -> int:
        """Check that the player may join a table, and give the number of their visit."""
        state = await documents.get(self._store, TABLES, table) if is_id(table) else None
        if self.is_standing(table) and (state is None or state.status == "retired"):
            await self.create(state := self._new_standing_table(table))
        if state is None:
            raise no_such_table()
        check_admission(state, player, self.is_standing(table))
        return await self._cashier.admit(token, table)

    async def page(self, cursor: str | None, limit: int) -> tuple[list[LobbyTable], str | None]:
        """The standing tables, then live ones with room, then the rest of the live ones."""
        states = []
        if cursor is None:
            stored = await self.read(self._standing)
            states = [stored.get(it) or self._new_standing_table(it) for it in self._standing]
        live: list[TableState] = []
        for _ in range(READS_PER_PAGE):
            wanted = limit - len(live)
            entries = await self._store.index_page(indexes.LOBBY, cursor or "", wanted + 1)
            live += await self.check(indexes.LOBBY, entries[:wanted])
            cursor = entries[wanted - 1] if len(entries) > wanted else None
            if cursor is None or len(live) == limit:
                break
        return [self._summary(state) for state in states + live], cursor

    async def check(self, index: str, entries: list[str]) -> list[TableState]:
        """The live tables among an index's entries. Entries that are out of date are mended."""
        states = await self.read(map(indexes.table_of, entries))
        live, repairs = {}, []
        for entry in entries:
            state = states.get(indexes.table_of(entry))
            due = indexes.lobby_entry(state, self._settings) if state else None
            if state and due:
                live[state.id] = state
            if entry != due:
                repairs.append(self._store.index_remove(index, entry))
            if state and entry != due:
                repairs.append(indexes.relist(self._store, state.game, None, due))
        await asyncio.gather(*repairs)
        return list(live.values())

    async def read(self, ids: Iterable[str]) -> dict[str, TableState]:
        """The tables that exist and can be read."""
        return {id: state for id, state in (await read_tables(self._store, ids)).items() if state}

    def new_table(
        self, game: str, access: Access, key: bytes | None = None, standing: str | None = None
    ) -> TableState:
        """A table that is not yet stored. The same `key` gives the same id."""
        entropy = self._context.entropy
        return new_table(
            self._settings,
            new_id(TABLE_ID_LENGTH, key or entropy(TABLE_ID_LENGTH)),
            game,
            access,
            standing=standing,
            epoch=self._store.epoch,
            cold_start=self._store.cold_start,
            now=self._store.now(),
            entropy=entropy,
        )

    async def create(self, state: TableState) -> None:
        """Store a new table, unless one with its id is there already."""
        while not await documents.Draft(self._store, TABLES.key(state.id), value=state).save():
            existing = await documents.get(self._store, TABLES, state.id)
            if existing is not None and existing.status != "retired":
                state = existing
                break
            await finish_retiring(self._store, [TABLES.key(state.id)])
        if state.shared:
            await self._store.index_add(indexes.SHARED, state.id)

    def _new_standing_table(self, table: str) -> TableState:
        name = self._standing[table]
        return self.new_table(self._settings.tables[name].rules, "listed", _key_of(name), name)

    def _summary(self, state: TableState) -> LobbyTable:
        names = [member.name for _, member, _ in state.seated()]
        if state.standing and not state.everyone():  # Show the terms that a newcomer gets.
            state = self._new_standing_table(state.id)
        info = info_of(state, self._settings)
        return LobbyTable(
            state.id, info.terms, state.free_boxes(), names, state.watchers(), info.title
        )


def _key_of(standing: str) -> bytes:
    return hashlib.sha256(f"standing table {standing}".encode()).digest()


def _standing_id(name: str) -> str:
    return new_id(TABLE_ID_LENGTH, _key_of(name))
