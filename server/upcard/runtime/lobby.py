"""Making tables, and finding public ones."""

import asyncio
import hmac
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable

from upcard.accounts.cashier import Cashier
from upcard.formats import Unreadable, pack
from upcard.game.rules import RuleSet
from upcard.runtime import indexes
from upcard.runtime.failures import refusal_for
from upcard.runtime.retirement import finish_retiring
from upcard.runtime.services import Services
from upcard.store.ids import is_id, new_id
from upcard.store.interface import ABSENT, Unavailable
from upcard.table.rounds import new_server_seed
from upcard.table.seating import admits, no_such_table
from upcard.table.state import TableState, read_table, table_key
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import CREDIT, LobbyTable
from upcard_protocol.requests import Open

TABLE_ID_LENGTH = 16  # 80 bits: the id of an unlisted table is its invitation.
QUICK_SEAT_CANDIDATES = 20

SitAt = Callable[[str], Awaitable[None]]


class Lobby:
    def __init__(self, services: Services, cashier: Cashier) -> None:
        self._services = services
        self._store = services.store
        self._cashier = cashier
        self._outage_at = float("-inf")
        self._quick_seat_turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def rules(self, name: str) -> RuleSet:
        offered = self._services.settings.rules
        if name not in offered:
            raise Refusal(
                ErrorCode.NO_SUCH_RULES, f"No such rule set. There are: {', '.join(offered)}."
            )
        return offered[name]

    async def open(self, token: str, request: Open) -> str:
        """The id of a table that now exists, and that the player's account lists."""
        settings = self._services.settings
        rules = self.rules(request.rules)
        account, _ = await self._services.accounts.authenticate(token)
        digest = hmac.digest(account.salt, request.key.encode(), "sha256") if request.key else None
        state = TableState(
            id=new_id(TABLE_ID_LENGTH, digest),
            owner=None if request.shared else account.player,
            listed=request.shared and request.listed,
            keyed=request.key is not None,
            rules=rules,
            min_stake=settings.min_stake * CREDIT,
            max_stake=settings.max_stake * CREDIT,
            server_seed=new_server_seed(),
            changed_at=int(time.time()),
        )
        await self._cashier.admit(token, state.id)
        while await self._store.commit(table_key(state.id), ABSENT, pack(state)) is None:
            existing = await read_table(self._store, state.id)
            if existing is not None and not existing.retired:
                state = existing
                break
            await finish_retiring(self._store, state.id)
        await indexes.enter(self._store, state)
        return state.id

    async def let_in(self, token: str, player: str, table: str) -> None:
        """Check that the player may join a table, and list it in their account."""
        state = await read_table(self._store, table) if is_id(table) else None
        if state is None or not admits(state, player):
            raise no_such_table()
        await self._cashier.admit(token, table)

    async def exists(self, table: str) -> bool:
        return bool(await self._read([table]))

    async def page(self, cursor: str | None, limit: int) -> tuple[list[LobbyTable], str | None]:
        ids = await self._store.index_page(indexes.LISTED, cursor or "", limit + 1)
        states = await self._read(ids[:limit])
        return [_summary(state) for state in states], ids[limit - 1] if len(ids) > limit else None

    async def quick_seat(self, token: str, rules: str, sit_at: SitAt) -> None:
        """Seat the player at the fullest table with room, or at a new one."""
        self.rules(rules)
        account, _ = await self._services.accounts.authenticate(token)
        for state in await self._read(list(account.listings)):
            member = state.members.get(account.player)
            if state.listed and state.rules.name == rules and member and member.boxes:
                await sit_at(state.id)  # So that asking again is safe.
                return
        asked_at = time.monotonic()
        # One at a time, or a crowd that arrives together would open a table each.
        async with self._quick_seat_turns[rules]:
            if self._outage_at > asked_at:  # Rather than each in the queue finding out in turn.
                raise Unavailable("The store failed the player ahead.")
            try:
                await self._find_seat(token, rules, sit_at)
            except (Unavailable, Refusal) as error:
                if refusal_for(error).code == ErrorCode.UNAVAILABLE:
                    self._outage_at = time.monotonic()
                raise

    async def _find_seat(self, token: str, rules: str, sit_at: SitAt) -> None:
        index = indexes.with_room(rules)
        while True:
            ids = await self._store.index_page(index, "", QUICK_SEAT_CANDIDATES)
            states = [state for state in await self._read(ids) if state.free_boxes()]
            for full in set(ids) - {state.id for state in states}:
                await self._store.index_remove(index, full)
            if states:
                table = max(states, key=_company).id
                await self._cashier.admit(token, table)
            elif ids:
                continue
            else:
                table = await self.open(token, Open(rules, shared=True))
            try:
                return await sit_at(table)
            except Refusal as refusal:
                if refusal.code not in (ErrorCode.TABLE_FULL, ErrorCode.NO_SUCH_TABLE):
                    raise

    async def _read(self, ids: list[str]) -> list[TableState]:
        async def readable(table: str) -> TableState | None:
            try:
                return await read_table(self._store, table)
            except Unreadable:
                return None

        states = await asyncio.gather(*map(readable, ids))
        return [state for state in states if state is not None and not state.retired]


def _company(state: TableState) -> tuple[int, int]:
    present = sum(bool(member.boxes) and not member.away for member in state.members.values())
    return present, -len(state.free_boxes())


def _summary(state: TableState) -> LobbyTable:
    names = [member.name for member in state.members.values() if member.boxes]
    return LobbyTable(state.id, state.terms(), state.free_boxes(), names, state.watchers())
