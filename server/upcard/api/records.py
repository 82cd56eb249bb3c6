"""Answers about a player's past: logs, exports and statistics."""

import msgspec

from upcard.api.casino import Casino
from upcard.api.session import PlayerSession
from upcard.history import export
from upcard.history.logged_round import logged_round
from upcard.history.pages import History
from upcard.history.reenact import events_of
from upcard.history.statistics import session_statistics
from upcard.table.seating import not_at_table
from upcard.table.state import read_table
from upcard_protocol.replies import Export, Logs, Statistics
from upcard_protocol.requests import GetExport, GetLogs

PAGE_BYTES = 256 * 1024  # A page ends early once it has this much.
EXPORT_ROUNDS = 200


async def get_logs(casino: Casino, session: PlayerSession, query: GetLogs) -> Logs:
    history = await _history(casino, session, query.cursor)
    page, size = Logs([], [], None), 0
    while len(page.rounds) < query.limit and size < PAGE_BYTES and (found := await history.next()):
        table, number, entry = found
        round = logged_round(table, session.who.player, number, entry)
        events = events_of(round, entry.rules)
        page.rounds.append(round)
        page.replays.append(events)
        size += len(msgspec.json.encode((round, events)))
    page.cursor = history.cursor()
    await casino.log_pages.wait_to_send(size)
    return page


async def get_export(casino: Casino, session: PlayerSession, query: GetExport) -> Export:
    history = await _history(casino, session, query.cursor)
    text = export.header(query.format) if query.cursor is None else ""
    for _ in range(EXPORT_ROUNDS):
        if len(text) >= PAGE_BYTES or not (found := await history.next()):
            break
        table, number, entry = found
        text += export.line(query.format, logged_round(table, session.who.player, number, entry))
    await casino.log_pages.wait_to_send(len(text))
    return Export(query.format, text, history.cursor())


async def get_statistics(casino: Casino, session: PlayerSession) -> Statistics:
    store, table, player = casino.services.store, session.table, session.who.player
    state = await read_table(store, table)
    if state is None or player not in state.members:
        raise not_at_table()
    return Statistics(await session_statistics(store, state.members[player].session(table, player)))


async def _history(casino: Casino, session: PlayerSession, cursor: str | None) -> History:
    account, _ = await casino.services.accounts.authenticate(session.token)
    return await History.open(casino.services.store, account, cursor)
