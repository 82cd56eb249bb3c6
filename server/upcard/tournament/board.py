"""Who is where: a stored tournament, with its tables' latest reports laid over it."""

from collections.abc import Mapping
from functools import cached_property

from msgspec.structs import replace

from upcard.table.scores import Score, ScoreReport, places, rank_of
from upcard.tournament.state import StageTable, TournamentDocument
from upcard_protocol.model import Standing
from upcard_protocol.tournaments import Awaited, Entry


class Board:
    """A board never changes, so each answer is worked out once. `reports` are by table."""

    def __init__(self, tournament: TournamentDocument, reports: Mapping[str, ScoreReport]) -> None:
        self.tournament = tournament
        self._reports = reports

    @cached_property
    def standings(self) -> list[Standing]:
        """The entrants, by place. Before the start, the latest to enter comes first."""
        return [] if self.tournament.phase == "cancelled" else [*self._standings.values()]

    @cached_property
    def round(self) -> int:
        return min(map(self._round_at, self.tournament.stage), default=0)

    @cached_property
    def still_in(self) -> int:
        is_final = self.tournament.final is not None
        return sum(not it.out and it.finalist == is_final for it in self.standings)

    @cached_property
    def tables_playing(self) -> int:
        it = self.tournament
        waiting = (table.ready if self._holds_last_round else table.result for table in it.stage)
        return sum(scores is None for scores in waiting) if it.running else 0

    @cached_property
    def waiting_for(self) -> Awaited | None:
        it = self.tournament
        if it.phase == "open":
            return "start"
        if it.paused:
            return "resume"
        if 0 < self.tables_playing < len(it.stage):
            return "last_round" if self._holds_last_round else "tables"
        return None

    def entry(self, player: str) -> Entry | None:
        it, standing = self.tournament, self._standings.get(player)
        if standing is None:
            return None
        table = self._tables.get(player)
        report = self._reports.get(table.id) if table else None
        plays = bool(it.running and table and table.result is None and not standing.out)
        if plays and report:
            plays = not report.ended and report.scores.get(player, _OUT).out_in is None
        waiting_for: Awaited | None = None
        if it.phase == "open" or it.paused:
            waiting_for = self.waiting_for
        elif it.phase == "heat" and len(it.heat) > 1 and not standing.out:
            if not plays:
                waiting_for = "tables"
            elif report and report.status == "ready" and self._holds_last_round:
                waiting_for = "last_round"
        return Entry(
            0 if it.phase == "cancelled" else standing.place,
            standing.chips,
            report.table if report and plays else None,  # Only a table with a report exists.
            standing.name,
            self._round_at(table) if table else 0,
            standing.out,
            waiting_for,
            standing.finalist,
            standing.left,
            standing.disqualified,
        )

    @cached_property
    def _holds_last_round(self) -> bool:
        return self.tournament.holds_last_round

    @cached_property
    def _tables(self) -> dict[str, StageTable]:
        """Each player's latest table."""
        return {player: table for table in self.tournament.tables for player in table.players}

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        it, heat = self.tournament, dict[str, Score]()
        yet_to_bet = set[str]()  # Their first round isn't over, so they haven't failed to.
        for table in it.heat:
            heat.update(self._scores(table))
            if self._round_at(table) == 1 and not table.ready:
                yet_to_bet.update(p for p in table.players if heat.get(p, _OUT).out_in is None)
        final = self._scores(it.final) if it.final else {}
        scores, ranks = {}, {}
        for player in reversed(it.entrants) if it.phase == "open" else it.entrants:
            in_heat = heat.get(player, _FRESH)
            score = final.get(player, in_heat)
            if it.entrants[player].disqualified:
                score = replace(score, disqualified=True)
            scores[player] = score
            has_bet = in_heat.last_bet > 0 or player in yet_to_bet
            ranks[player] = rank_of(score, has_bet, player in final)
        standings = {
            player: scores[player].standing(player, it.entrants[player].name, place)
            for player, place in places(ranks).items()
        }
        for player in final:
            standings[player].finalist = True
        return standings

    def _scores(self, table: StageTable) -> Mapping[str, Score]:
        """A table's scores.

        The heat's last round is hidden until all have played it, for fairness.
        """
        it = self.tournament
        if it.phase == "heat" and len(it.heat) > 1 and table.ready:
            return table.ready
        if table.result is not None:
            return table.result
        report = self._reports.get(table.id)
        return report.scores if report else dict.fromkeys(table.players, _FRESH)

    def _round_at(self, table: StageTable) -> int:
        rounds, report = self.tournament.rounds, self._reports.get(table.id)
        if table.result is not None:
            return rounds
        return min(report.played + 1, rounds) if report else 1


_FRESH, _OUT = Score(), Score(0, out_in=0)
