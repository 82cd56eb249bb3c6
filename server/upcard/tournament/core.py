"""Applying a message to a tournament. One that is refused has changed nothing.

Every message can be applied twice. Nothing here touches a table: `tables.py` works out from the
stored tournament what they should be, and any process can then make them so.
"""

from upcard.table.batch import Entropy
from upcard.table.modes.tournament import cannot_disqualify
from upcard.table.scores import ScoreReport
from upcard.table.seating.names import UNNAMED, distinct_name
from upcard.tournament import draw
from upcard.tournament.board import Board
from upcard.tournament.messages import (
    Enter,
    Expel,
    Released,
    Reported,
    Run,
    TournamentMessage,
    Withdraw,
)
from upcard.tournament.state import Entrant, TournamentDocument
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.tournaments import MOST_ENTRANTS, TournamentAction, TournamentPhase

LOTS_BYTES = 32


def no_such_tournament() -> Refusal:
    return Refusal(ErrorCode.NO_SUCH_TOURNAMENT, "No tournament has that code.")


def apply(it: TournamentDocument, message: TournamentMessage, now: float, entropy: Entropy) -> None:
    match message:
        case Enter(player, name):
            _enter(it, player, name)
        case Withdraw(player):
            _withdraw(it, player)
        case Run(by, action):
            _check_organiser(it, by)
            _run(it, action, now, entropy)
        case Expel(by, player):
            _check_organiser(it, by)
            _expel(it, by, player)
        case Reported(reports, epoch) if epoch >= it.epoch:
            _record(it, reports, now)
        case Released(epoch) if epoch >= it.epoch and it.ended_at is not None:
            it.released = True


def start_if_due(it: TournamentDocument, now: float, entropy: Entropy) -> None:
    if it.is_due(now):
        _start(it, entropy)


def start_afresh(it: TournamentDocument, epoch: int, now: float) -> None:
    """Jump the version ahead after a rollback, since tables may have had later orders."""
    it.epoch = max(it.epoch, epoch)
    it.version = max(it.version, int(now * 1000), epoch)


def forget(it: TournamentDocument, player: str, now: float) -> None:
    """Take out all that an erased player typed. Their place stays, so that no other changes."""
    _withdraw(it, player)
    if entrant := it.entrants.get(player):
        entrant.name = UNNAMED
    if player == it.organiser:
        it.title, it.organiser_name, it.league = "", UNNAMED, it.league and ""
        if it.phase == "open" or it.paused:  # Only the organiser could start or resume it.
            cancel(it, now)


def cancel(it: TournamentDocument, now: float) -> None:
    _end(it, "cancelled", now)


def bar(it: TournamentDocument, player: str) -> None:
    """Keep a player out, or once it has started, disqualify them."""
    if it.phase == "open":
        it.entrants.pop(player, None)
        if player != it.organiser and player not in it.removed:
            it.removed = [*it.removed, player][-MOST_ENTRANTS:]
    elif player in it.entrants:
        it.entrants[player].disqualified = True


def _enter(it: TournamentDocument, player: str, name: str) -> None:
    if player not in it.entrants:
        if player in it.removed:
            raise Refusal(ErrorCode.ENTRY_CLOSED, "The organiser has removed you.", "removed")
        if it.phase != "open":
            raise Refusal(ErrorCode.ENTRY_CLOSED, "It is too late to enter, but you can watch.")
        if len(it.entrants) >= it.max_entrants:
            raise Refusal(ErrorCode.ENTRY_CLOSED, "It is full, but you can watch.", "full")
    if it.phase == "open":
        others = (entrant.name for other, entrant in it.entrants.items() if other != player)
        it.entrants[player] = Entrant(distinct_name(name, others))


def _withdraw(it: TournamentDocument, player: str) -> None:
    if it.phase == "open":
        it.entrants.pop(player, None)
    elif it.running and player in it.entrants:
        it.entrants[player].gave_up = True


def _check_organiser(it: TournamentDocument, by: str | None) -> None:
    if by not in (None, it.organiser):
        raise Refusal(ErrorCode.NOT_ORGANISER, "Only the tournament's organiser can do that.")


def _run(it: TournamentDocument, action: TournamentAction, now: float, entropy: Entropy) -> None:
    match action, it.phase:
        case "start", "open":
            if len(it.entrants) < 2:
                raise Refusal(ErrorCode.ILLEGAL_CHOICE, "It needs two entrants or more.", "too_few")
            _start(it, entropy)
        case "pause" | "resume", "heat" | "final":
            it.paused = action == "pause"
        case "pause" | "resume", "open":
            raise Refusal(ErrorCode.ILLEGAL_CHOICE, "It has not started.", "not_started")
        case "cancel", "open" | "heat" | "final":
            cancel(it, now)
        case ("cancel", "finished") | ("start", "cancelled"):
            raise _has_ended()


def _expel(it: TournamentDocument, by: str | None, player: str) -> None:
    entrant = it.entrants.get(player)
    if player in it.removed or (entrant and entrant.disqualified):
        return
    if entrant is None:
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, "That player has not entered.", "not_entered")
    if it.ended_at is not None:
        raise _has_ended()
    if it.running and by in it.entrants:
        raise cannot_disqualify()
    bar(it, player)


def _has_ended() -> Refusal:
    return Refusal(ErrorCode.ILLEGAL_CHOICE, "The tournament has ended.", "ended")


def _start(it: TournamentDocument, entropy: Entropy) -> None:
    it.phase, it.lots = "heat", entropy(LOTS_BYTES)
    it.heat = draw.heat(it)


def _record(it: TournamentDocument, reports: list[ScoreReport], now: float) -> None:
    """Only a table's first report of each kind counts."""
    tables = {table.id: table for table in it.stage}
    for report in reports:
        table = tables.get(report.table)
        if table is None or table.result is not None or report.status == "playing":
            continue
        table.ready = table.ready or report.scores
        table.result = report.scores if report.ended else None
        if report.status == "cancelled" and it.running:
            cancel(it, now)
    if it.running and all(table.result is not None for table in it.stage):
        for table in it.stage:
            table.ready = {}
        if it.phase == "heat" and len(it.heat) > 1 and (final := draw.final(it)):
            it.phase, it.final = "final", final
        else:
            _end(it, "finished", now)


def _end(it: TournamentDocument, phase: TournamentPhase, now: float) -> None:
    it.phase, it.ended_at, it.paused = phase, now, False
    it.released = not it.heat
    for standing in Board(it, {}).standings:
        it.entrants[standing.player].place = standing.place
