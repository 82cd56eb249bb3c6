"""Finding players."""

import asyncio
import base64
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from upcard.admin import lookup
from upcard.admin.census import Census
from upcard.admin.handlers.rounds import logs_of
from upcard.admin.model import Cursor, Limit, Player, PlayerPage, PlayerSummary, Who, time_of
from upcard.admin.operations import operation
from upcard.admin.problems import unusable
from upcard.api.casino import Casino
from upcard.errors import Unreadable
from upcard.identity import directory
from upcard.identity.account import Account
from upcard.identity.login_names import owner_of
from upcard.jobs.last_seen import PRECISION_SECONDS


class Players:
    def __init__(self, casino: Casino, census: Census) -> None:
        self._casino = casino
        self._store = casino.context.store
        self._census = census

    @operation("GET", "/players")
    async def find_players(
        self,
        q: Annotated[str, Meta(max_length=300)] = "",
        online: bool = False,
        after: Cursor | None = None,
        limit: Limit = 50,
    ) -> PlayerPage:
        """Find players.

        `q` is an id, a round's reference, or the start of a name, login or `sub`. With `online`,
        and no `q`, this lists those who are connected to any process.
        """
        if online and q.strip():
            raise unusable("Give `q` or `online`, not both.")
        if online:
            players, cursor = await self._census.page("players", after, limit)
            accounts = await self._accounts(players)
        else:
            accounts, cursor = await self._search(q.strip(), after, limit)
        summaries = [lookup.summary_of(it, self._store.now()) for it in accounts]
        await self._mark_connected(summaries)
        return PlayerPage(summaries, cursor)

    @operation("GET", "/players/{player}")
    async def get_player(self, player: Who) -> Player:
        """A player, with their credits at each table."""
        account = await lookup.require(self._casino, player)
        found = await lookup.player_of(self._casino, account.player)
        await self._mark_connected([found])
        return found

    async def _mark_connected(self, players: list[PlayerSummary]) -> None:
        """Show connected players as seen now. An account has only when its player last left."""
        now = self._store.now()
        unseen = {it.player: it for it in players if it.seen < time_of(now - PRECISION_SECONDS)}
        for player in await self._census.connected([*unseen]) if unseen else ():
            unseen[player].seen = time_of(now)

    async def _search(
        self, text: str, cursor: str | None, limit: int
    ) -> tuple[list[Account], str | None]:
        """Exact matches lead. A cursor has how many of those were given, and a directory entry."""
        given, after = _read_cursor(cursor) if cursor else (0, "")
        exact = await self._exact(text) if text else {}
        accounts = [*exact.values()][given : given + limit]
        given += len(accounts)
        if room := limit - len(accounts):
            found, last = await directory.search(self._store, text, after, room)
            accounts += [it for it in found if it.player not in exact]
            if last is None:
                return accounts, None
            after = last
        return accounts, base64.urlsafe_b64encode(f"{given} {after}".encode()).decode()

    async def _exact(self, text: str) -> dict[str, Account]:
        in_round = [logged.player for logged in await logs_of(self._casino.context.logs, text)]
        accounts = await self._accounts([text, lookup.SUB + text, *in_round])
        with suppress(Unreadable):
            if owner := await owner_of(self._store, text):
                accounts.append(owner)
        return {account.player: account for account in accounts}

    async def _accounts(self, names: list[str]) -> list[Account]:
        async def readable(who: str) -> Account | None:
            with suppress(Unreadable):
                return await lookup.find(self._casino, who)
            return None

        return [it for it in await asyncio.gather(*map(readable, names)) if it]


def _read_cursor(cursor: str) -> tuple[int, str]:
    with suppress(ValueError):
        given, entry = base64.b64decode(cursor, b"-_", validate=True).decode().split(" ", 1)
        if 0 <= int(given) < 100:
            return int(given), entry
    raise unusable("`after` is not the `cursor` of a page of players.")
