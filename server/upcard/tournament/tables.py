"""What a tournament's tables should be, given what is stored of it."""

from collections.abc import Mapping

from upcard.table.batch import Entropy
from upcard.table.member import Fence, Member, Seated
from upcard.table.modes.tournament import Contestant, TournamentPlay
from upcard.table.scores import Orders, ScoreReport
from upcard.table.seating.names import UNNAMED
from upcard.table.snapshot import Snapshot
from upcard.table.state import SEED_BYTES, Limits, TableState
from upcard.tournament.state import Entrant, StageTable, TournamentDocument
from upcard_protocol.model import LeaveReason


def orders_for(it: TournamentDocument, table: StageTable | None) -> Orders:
    """A table's orders. `table` is None for an unknown one, as from a start that the store lost."""
    if table is None or table.result is not None or not it.running:
        return Orders(it.version, over=True)
    dismissed: dict[str, LeaveReason] = {}
    for player in table.players:
        if (entrant := it.entrants[player]).disqualified or entrant.gave_up:
            dismissed[player] = "removed" if entrant.disqualified else "asked"
    return Orders(it.version, it.paused, it.holds_last_round, dismissed)


def is_early(it: TournamentDocument, report: ScoreReport) -> bool:
    """Whether a report is from a final that was made before the store went back to the heat."""
    return it.phase == "heat" and report.final


def new_stage_table(
    it: TournamentDocument,
    table: StageTable,
    visits: Mapping[str, int],
    *,
    epoch: int,
    cold_start: int,
    now: float,
    entropy: Entropy,
) -> TableState:
    """A new table, with its players seated as if they had dropped. An erased one has no visit."""
    contestants, members = {}, {}
    for seat, player in enumerate(table.players):
        name = it.entrants[player].name if visits[player] else UNNAMED
        contestants[player] = Contestant(name, seat)
        seated = Seated({seat: 0}, seat, int(now))
        member = members[player] = Member(seated, 1, Fence(), int(now), visits[player], name=name)
        member.dropped_at = now
    play = TournamentPlay(it.rules, it.rounds, contestants, code=it.code, clocks=it.clocks)
    play.final, play.alone = table is it.final, len(it.stage) == 1
    play.orders = Orders(paused=it.paused, holds_last_round=not play.alone)
    rules, limits = play.terms(it.rules, Limits(0, 0, 0))
    secrets = (entropy(SEED_BYTES), epoch, cold_start, int(now))
    state = Snapshot(table.id, play, False, None, rules.name, rules, limits, *secrets)
    state.members = members
    return state


def hosted_by(report: ScoreReport, epoch: int, now: float) -> TournamentDocument:
    """The tournament that a table's host has started."""
    hosting = report.hosting
    assert hosting is not None
    it = TournamentDocument(
        report.code,
        "",
        hosting.organiser,
        hosting.organiser_name,
        hosting.rules,
        hosting.rounds,
        hosting.clocks,
        now,
        epoch,
        hosted=True,
        phase="heat",
    )
    it.entrants = {player: Entrant(name) for player, name in hosting.names.items()}
    it.heat, it.max_entrants = [StageTable(report.table, [*hosting.names])], len(hosting.names)
    return it
