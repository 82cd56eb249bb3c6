"""A player's rights over their data: a copy of it all, and its erasure."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
from starlette.responses import Response

from upcard.admin import lookup
from upcard.admin.model import Credentials, Erasure, OperatorAction, PlayerExport, Reason, Who, Why
from upcard.admin.operations import operation
from upcard.admin.responses import json_stream
from upcard.api.casino import Casino
from upcard.history.logged_round import logged_round
from upcard.history.pages import PlayerRounds
from upcard.identity import actions
from upcard.identity.account import ACCOUNTS
from upcard.identity.charts import CHARTS
from upcard.jobs.decisions import carry_out
from upcard.jobs.deletion import delete_account
from upcard.jobs.erasure import without_names
from upcard.runtime.tournaments import indexes
from upcard.store.documents import get
from upcard.store.ids import is_id
from upcard.store.interface import Unavailable
from upcard.tournament.results import summary_of
from upcard_protocol.codes import Refusal

RETRY_SECONDS = 1.0
RETRIES = 600  # After those, the expiry sweep finishes an erasure.


class Privacy:
    def __init__(self, casino: Casino) -> None:
        self._casino = casino
        self._store = casino.context.store
        self._logs = casino.context.logs

    @operation("GET", "/players/{player}/export", gives=PlayerExport)
    async def export_player(self, player: Who, reason: Reason | None = None) -> Response:
        """All that is held about a player."""
        store, account = self._store, await lookup.require(self._casino, player)
        shown = await lookup.player_of(self._casino, account.player)
        charts = await get(store, CHARTS, account.player)
        history = await PlayerRounds.open(self._logs, account)
        if archive := self._logs.archive:  # A 503 can be sent only before the first byte.
            await archive.check_readable()
        action = actions.new_action(store, "export", reason, account)
        await actions.begin(store, action)
        export = PlayerExport(
            **msgspec.structs.asdict(shown),
            site_name=account.site_name,
            credentials=Credentials(
                len(account.tokens),
                account.login is not None,
                account.recovery_hash is not None,
                len(account.familiar),
            ),
            charts=charts.by_rules if charts else {},
            actions=[
                OperatorAction.of(it) for it in await actions.all_about(store, account.player)
            ],
            tournaments=[
                summary_of(it, account.player)
                async for it in indexes.read_all(store, indexes.of_player(account.player))
                if it.involves(account.player)
            ],
            rounds=[],
        )
        return json_stream(self._with_rounds(export, history, action.id))

    async def _with_rounds(
        self, export: PlayerExport, history: PlayerRounds, action: str
    ) -> AsyncIterator[bytes]:
        """`rounds` is the last field, so a history of any length is written as it is read."""
        yield msgspec.json.encode(export).removesuffix(b"]}")
        separator = b"\n"
        while found := await history.next():
            table, number, entry = found
            yield separator + msgspec.json.encode(logged_round(table, export.player, number, entry))
            separator = b",\n"
            await asyncio.sleep(0)
        await actions.conclude(self._store, action, "done")
        yield b"]}\n"

    @operation("DELETE", "/players/{player}")
    async def erase_player(self, player: Who, body: Why | None = None) -> Erasure:
        """Erase a player.

        Their hands are played out, and their credits are forfeited.
        """
        store = self._store
        begun = await get(store, ACCOUNTS, player) if is_id(player) else None
        account = begun or await lookup.require(self._casino, player)
        # A repeat no longer knows the names, so it can't take them out of its reason.
        given = body.reason if body and not account.erased else None
        reason = given and without_names(given, account)
        action, player = actions.new_action(store, "erase", reason, account), account.player
        async with self._casino.news.revoking(player):
            await carry_out(self._logs, self._casino.tables, action)
        if not (finished := await get(store, ACCOUNTS, player) is None):
            self._casino.context.background.spawn(self._finish(player))
        return Erasure(player, finished)

    async def _finish(self, player: str) -> None:
        for _ in range(RETRIES):
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(Unavailable, Refusal):
                if await delete_account(self._logs, self._casino.tables, player):
                    return
