"""Answers about a player's past: logs, exports and statistics."""

import msgspec

from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import answers
from upcard.history.exports import export
from upcard.history.logged_round import events_of, logged_round
from upcard.history.logs import RoundLogs
from upcard.history.pages import PlayerRounds
from upcard.history.statistics.checkpoints import session_statistics
from upcard.history.statistics.session import session_of
from upcard.identity.accounts import Accounts
from upcard.store import documents
from upcard.table.seating.seats import not_at_table
from upcard.table.snapshot import TABLES
from upcard_protocol.replies import Export, Logs, Statistics
from upcard_protocol.requests import GetExport, GetLogs, GetStatistics

PAGE_BYTES = 256 * 1024  # A page ends early once it has this much.
EXPORT_ROUNDS = 200
ROUND_COST = 0.00012  # In seconds.


class Records:
    def __init__(self, logs: RoundLogs, accounts: Accounts) -> None:
        self._logs = logs
        self._accounts = accounts

    @answers(GetLogs, cost_ms=1)
    async def get_logs(self, caller: Caller, query: GetLogs) -> Logs:
        history = await self._history(caller, query.cursor)
        page, size = Logs([], [], None), 0
        for _ in range(query.limit):
            if size >= PAGE_BYTES or not (found := await history.next()):
                break
            table, number, entry = found
            round = logged_round(table, caller.player, number, entry)
            events = events_of(caller.player, number, entry)
            page.rounds.append(round)
            page.replays.append(events)
            size += len(msgspec.json.encode((round, events)))
            await caller.pay_for_step(ROUND_COST)
        page.cursor = history.cursor()
        return page

    @answers(GetExport, cost_ms=1)
    async def get_export(self, caller: Caller, query: GetExport) -> Export:
        history = await self._history(caller, query.cursor)
        text = export.header(query.format) if query.cursor is None else ""
        for _ in range(EXPORT_ROUNDS):
            if len(text) >= PAGE_BYTES or not (found := await history.next()):
                break
            table, number, entry = found
            text += export.line(query.format, logged_round(table, caller.player, number, entry))
            await caller.pay_for_step(ROUND_COST)
        return Export(query.format, text, history.cursor())

    @answers(GetStatistics, cost_ms=3)
    async def get_statistics(self, caller: Caller, query: GetStatistics) -> Statistics:
        table, player = caller.session.table, caller.player
        state = await documents.get(self._logs.store, TABLES, table)
        if state is None or state.member(player) is None:
            raise not_at_table()
        session = session_of(state, player)
        return Statistics(await session_statistics(self._logs, session, state.rules))

    async def _history(self, caller: Caller, cursor: str | None) -> PlayerRounds:
        account, _ = await self._accounts.authenticate(caller.token)
        return await PlayerRounds.open(self._logs, account, cursor)
