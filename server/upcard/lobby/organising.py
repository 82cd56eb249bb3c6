"""Making a tournament, and finding results."""

import hmac
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from hashlib import sha256
from itertools import count

from upcard.runtime.context import Context
from upcard.runtime.tournaments import indexes
from upcard.store import documents
from upcard.store.ids import new_id
from upcard.store.interface import Store
from upcard.table import terms
from upcard.table.modes.tournament import tournament_rules
from upcard.table.scores import CODE_LENGTH, CODE_LETTERS, new_code
from upcard.table.seating.names import folded, tidied
from upcard.tournament.core import no_such_tournament
from upcard.tournament.results import LeagueTally, summary_of
from upcard.tournament.state import TOURNAMENTS, TournamentDocument
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import Clocks
from upcard_protocol.replies import League, TournamentList
from upcard_protocol.requests import CreateTournament
from upcard_protocol.tournaments import MOST_ENTRANTS

LATE_SECONDS = 60  # A start time may be this far past, since people pick whole minutes.
FARTHEST_DAYS = 366

Pace = Callable[[TournamentDocument], Awaitable[None]]
"""It is awaited after each tournament is read, so that a long list holds up nobody."""


def checked_code(typed: str) -> str:
    code = "".join(typed.replace("-", " ").split()).upper()
    if len(code) != CODE_LENGTH or not set(code) <= set(CODE_LETTERS):
        raise no_such_tournament()
    return code


async def create(
    context: Context,
    request: CreateTournament,
    organiser: str | None,
    name: str,
    secret: bytes,
    limit: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> TournamentDocument:
    """Make a tournament. Its code comes from `key` and `secret`, so a repeat finds the same one."""
    store = context.store
    given = request.key.encode() if request.key else context.entropy(16)
    key = hmac.digest(secret, b"tournament " + given, "sha256")
    for attempt in count():
        code = new_code(hmac.digest(key, b"%d" % attempt, "sha256"))
        draft = await documents.read(store, TOURNAMENTS, code)
        while draft.value is None:
            draft.value = _new(context, request, code, organiser, name)
            draft.value.key = key
            with limit():
                if not await draft.save():
                    draft = await documents.read(store, TOURNAMENTS, code)
        if draft.value.key == key:
            break
    assert draft.value is not None
    await indexes.add(store, draft.value)
    return draft.value


def _new(
    context: Context, request: CreateTournament, code: str, organiser: str | None, name: str
) -> TournamentDocument:
    settings, now = context.settings, context.store.now()
    if not (title := tidied(request.title)):
        raise Refusal(ErrorCode.BAD_MESSAGE, "A tournament needs a title.", "no_title")
    rules = tournament_rules(terms.offered_rules(settings, request.rules))
    clocks = Clocks(*(getattr(request, it) or getattr(settings, it) for it in terms.CLOCKS))
    it = TournamentDocument(
        code, title, organiser, name, rules, request.rounds, clocks, now, context.store.epoch
    )
    it.changed_at, it.max_entrants = now, request.max_entrants or MOST_ENTRANTS
    if league := tidied(request.league or ""):
        it.league = league
        it.league_id = new_id(16, sha256(f"{organiser} {folded(league)}".encode()).digest())
    if (at := request.starts_at) is not None:
        it.starts_at = at.timestamp() if isinstance(at, datetime) else at
        if not now - LATE_SECONDS <= it.starts_at <= now + FARTHEST_DAYS * 86_400:
            cause = "Choose a start time in the future, and within a year."
            raise Refusal(ErrorCode.BAD_MESSAGE, cause, "bad_start")
    return it


async def list_tournaments(
    store: Store, player: str | None, cursor: str | None, limit: int, pace: Pace
) -> TournamentList:
    """A page of one player's tournaments, or of everybody's if `player` is None."""
    index = indexes.ALL if player is None else indexes.of_player(player)
    entries, found = await store.index_page(index, cursor or "", limit + 1), []
    async for it in indexes.read(store, entries[:limit]):
        if player is None or it.involves(player):
            found.append(summary_of(it, player))
        await pace(it)
    return TournamentList(found, entries[limit - 1] if len(entries) > limit else None)


async def league_of(store: Store, it: TournamentDocument, player: str | None, pace: Pace) -> League:
    """The league that a tournament is in, with all of its standings."""
    if it.league_id is None:
        raise Refusal(ErrorCode.NO_SUCH_TOURNAMENT, "That tournament is in no league.", "no_league")
    tally, counted = LeagueTally(), []
    async for other in indexes.read_all(store, indexes.of_league(it.league_id)):
        if other.phase == "finished":
            tally.add(other)
            counted.append(summary_of(other, player))
        await pace(other)
    return League(it.league or "", counted, tally.standings(), None)


def page_bounds(cursor: str | None, limit: int, length: int) -> tuple[slice, str | None]:
    """The part of some standings that a page has, and the cursor of the next."""
    if cursor is not None and not (cursor.isascii() and cursor.isdigit()):
        raise Refusal(ErrorCode.BAD_MESSAGE, "That is not the `cursor` of a page of standings.")
    start = int(cursor or 0)
    return slice(start, start + limit), str(start + limit) if start + limit < length else None
