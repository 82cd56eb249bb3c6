"""One table of a tournament: a set number of rounds for chips, which never meet its credits.

A tournament makes most of its tables. A *hosted* one is a cash table whose host has started a
tournament: the table comes first, its report makes the tournament, and it ends as a cash table.

Boxes are always dealt and played from 0. So that the first to act moves on, each player keeps a
seat, and the boxes turn under the seats.
"""

from collections.abc import Mapping

from msgspec import field
from msgspec.structs import replace

from upcard.game.rules import RuleSet, rule_set
from upcard.table import rounds, terms
from upcard.table.batch import Batch
from upcard.table.deadlines import BetsDeadline
from upcard.table.member import Bet, Member, Purse, Row
from upcard.table.modes.cash import Cash
from upcard.table.modes.shared import Shared, wait_for
from upcard.table.scores import (
    LEAST_STAKE,
    MOST_STAKE,
    STARTING_CHIPS,
    Hosting,
    Orders,
    Score,
    ScoreReport,
    new_code,
    places,
    rank_of,
)
from upcard.table.seating import seats
from upcard.table.state import Limits, TableState
from upcard_protocol import model, requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import BOXES, Clocks, SideBets, Stake

ARRIVAL_SECONDS = 5  # Added to the first round's clock, while players are brought to the table.

_REFUSED: dict[type, str] = {
    requests.BuyIn: "A tournament has no buy-in.",
    requests.Sit: "Seats open again when the tournament ends.",
    requests.Unsit: "You keep your box until the tournament ends.",
    requests.SitOut: "Nobody sits out of a tournament.",
    requests.SetTerms: "The terms can't change during a tournament.",
    requests.StartTournament: "A tournament is being played already.",
}


class Contestant(Row):
    name: str
    seat: int
    purse: Purse = field(default_factory=lambda: Purse(STARTING_CHIPS))
    # It changes only as a round ends, to hide sealed bets.
    score: Score = field(default_factory=Score)
    timed_out_in: int | None = None  # The latest round in which they timed out.
    # Their `seq` when they fell silent. They are skipped until it rises.
    absent_at: int | None = None


class TournamentPlay(Shared, tag="tournament"):
    for_chips = fixed_seats = sealed_bets = True

    rules: RuleSet
    rounds: int
    contestants: dict[str, Contestant]
    played: int = 0
    organiser: str | None = None  # Only a hosted table knows this.
    code: str = ""  # A hosted table draws its own.
    clocks: Clocks | None = None  # A hosted table keeps its own.
    final: bool = False
    alone: bool = True  # It is the stage's only table, so it ends when one player is left.
    orders: Orders = field(default_factory=Orders)
    first_seat: int = 0  # The seat that has box 0.
    last_first_seat: int = 0  # The `first_seat` of the latest round that was dealt.
    ended: bool = False
    cancelled: bool = False

    @property
    def hosted(self) -> bool:
        return self.clocks is None

    # What may be done.

    def check(self, table: TableState, player: str, command: requests.TableCommand) -> None:
        sits_in = isinstance(command, requests.SitOut) and not command.out
        if type(command) in _REFUSED and not sits_in:
            raise Refusal(ErrorCode.ILLEGAL_CHOICE, _REFUSED[type(command)])
        expels = isinstance(command, requests.RemovePlayer) and command.player in self.contestants
        if expels and (player != self.organiser or player in self.contestants):
            raise cannot_disqualify()

    def stakes_of(self, player: str, stakes: list[Stake]) -> list[Stake]:
        """Once the boxes have turned, a bet follows its player, whichever box it names."""
        if self.ended:
            raise Refusal(ErrorCode.STALE, "This table has played its last round.")
        if self.played and len(stakes) == 1 and player in self.contestants:
            return [replace(stakes[0], box=self._box(self.contestants[player]))]
        return stakes

    def purse(self, table: TableState, player: str) -> Purse:
        contestant = self.contestants.get(player)
        return contestant.purse if contestant else Purse()

    def terms(self, rules: RuleSet, limits: Limits) -> tuple[RuleSet, Limits]:
        limits = replace(limits, min_stake=LEAST_STAKE, max_stake=MOST_STAKE, boxes_per_player=1)
        for name in terms.CLOCKS if self.clocks else ():
            setattr(limits, name, getattr(self.clocks, name))
        return self.rules, limits

    def is_contestant(self, player: str) -> bool:
        contestant = self.contestants.get(player)
        return contestant is not None and contestant.score.out_in is None and not self.ended

    # The rounds.

    def advance(self, table: TableState, batch: Batch) -> None:
        self.code = self.code or new_code(batch.entropy(8))
        for player, reason in self.orders.dismissed.items():
            if self.is_contestant(player) and not table.members[player].transfer:
                seats.leave(table, player, reason, batch)
        super().advance(table, batch)

    def take_bets(self, table: TableState, batch: Batch) -> None:
        """Deal, or set the deadline for bets.

        A table that is held takes bets, but does not deal.
        """
        if not self.ended and self._end_if_over(table, batch):
            table.mode.advance(table, batch)
        elif self.ended or self._waiting_for():
            table.deadline = None
        elif any(self._is_awaited(it, table.members[who]) for who, it in self._still_in().items()):
            arrival = 0 if self.played or self.hosted else ARRIVAL_SECONDS
            wait_for(table, BetsDeadline, table.round, table.limits.bet_seconds + arrival, batch)
        else:
            self.deal(table, batch)
            table.mode.advance(table, batch)

    def time_out(self, table: TableState, batch: Batch) -> None:
        for player, contestant in self._still_in().items():
            member = table.members[player]
            if player in table.deal.round.prompts if table.deal else member.bet is None:
                if contestant.timed_out_in == self.played:
                    contestant.absent_at = member.seq
                contestant.timed_out_in = self.played + 1
        super().time_out(table, batch)

    def deal(self, table: TableState, batch: Batch) -> None:
        """The server bets the least for whoever has not bet."""
        for player, contestant in self._still_in().items():
            member = table.members[player]
            if member.bet is None:
                contestant.purse.stake(LEAST_STAKE)
                member.bet = Bet([Stake(self._box(contestant), LEAST_STAKE)], LEAST_STAKE, None)
            else:
                contestant.score.last_bet = self.played + 1
            if contestant.absent_at == member.seq:
                seats.missed_move(member)
        self.last_first_seat = self.first_seat
        rounds.start(table, batch)

    def round_settled(self, table: TableState, batch: Batch) -> None:
        assert table.last is not None
        self.played += 1
        for player, contestant in self._still_in().items():
            member, score = table.members[player], contestant.score
            score.chips = contestant.purse.balance
            score.staked += table.last.round.staked(player)
            if member.leaving:
                score.left, score.chips, contestant.purse = "during", 0, Purse()
                score.disqualified = member.leaving == "removed"
            if score.chips < LEAST_STAKE:
                score.out_in = self.played
                seats.stand_up(member, batch)
        if not self._end_if_over(table, batch):
            taken = [it.seat for it in self._still_in().values()]
            self.first_seat = min(taken, key=lambda seat: (seat - self.first_seat - 1) % BOXES)
            self.give_boxes(table, batch)

    def player_left(self, table: TableState, player: str, batch: Batch) -> None:
        if self.ended or self._end_if_over(table, batch) or player not in self.contestants:
            return
        contestant = self.contestants[player]
        score = contestant.score
        score.disqualified |= table.members[player].leaving == "removed"
        if score.out_in is None:
            score.out_in, score.left, score.chips = self.played + 1, "before", 0
            contestant.purse = Purse()
            self._end_if_over(table, batch)

    def give_boxes(self, table: TableState, batch: Batch) -> None:
        for player, contestant in self._still_in().items():
            member, box = table.members[player], self._box(contestant)
            seats.assign(table, member, box, batch)
            member.last_stakes = [replace(stake, box=box) for stake in member.last_stakes]

    # The tournament.

    def obey(self, orders: Orders) -> None:
        if orders.over or (orders.version >= self.orders.version and not self.orders.over):
            self.orders = orders

    def report(self, table: TableState) -> ScoreReport:
        scores = {player: replace(it.score) for player, it in self.contestants.items()}
        report = ScoreReport(self.code, table.id, "playing", self.played, scores, self.final)
        if self.ended:
            report.status = "cancelled" if self.cancelled else "finished"
        elif self.played == self.rounds - 1:
            report.status = "ready"
        if self.hosted:
            clocks = Clocks(*(getattr(table.limits, name) for name in terms.CLOCKS))
            names = {player: it.name for player, it in self.contestants.items()}
            organiser = table.member(self.organiser or "")
            name = organiser.name if organiser else ""
            report.hosting = Hosting(self.organiser, name, self.rules, self.rounds, clocks, names)
        return report

    def standings(self) -> model.Tournament:
        everyone = self.contestants
        ranks = {
            player: rank_of(it.score, self.final or it.score.last_bet > 0)
            for player, it in everyone.items()
        }
        return model.Tournament(
            self.rules.name,
            self.rounds,
            self.played,
            self.ended,
            [
                everyone[player].score.standing(player, everyone[player].name, place)
                for player, place in ({} if self.cancelled else places(ranks)).items()
            ],
            self.code,
            self.final,
            self.cancelled,
            None if self.ended else self._waiting_for(),
            self.first_seat,
            self.last_first_seat,
        )

    def names(self) -> Mapping[str, str]:
        return {player: it.name for player, it in self.contestants.items()}

    def rename(self, player: str, name: str) -> None:
        if player in self.contestants:
            self.contestants[player].name = name

    def _still_in(self) -> dict[str, Contestant]:
        return {player: it for player, it in self.contestants.items() if it.score.out_in is None}

    def _box(self, contestant: Contestant) -> int:
        return (contestant.seat - self.first_seat) % BOXES

    def _is_awaited(self, contestant: Contestant, member: Member) -> bool:
        return member.bet is None and contestant.absent_at != member.seq

    def _waiting_for(self) -> model.TableWait | None:
        if self.orders.paused:
            return "resume"
        is_last = self.played == self.rounds - 1
        return "last_round" if is_last and self.orders.holds_last_round else None

    def _end_if_over(self, table: TableState, batch: Batch) -> bool:
        """End the play here if it is over, and say whether it did.

        A dealt round is finished first.
        """
        cancelled = table.status != "open" or self.orders.over
        goes_on = self.played < self.rounds and len(self._still_in()) > self.alone
        if table.deal is not None or (goes_on and not cancelled):
            return False
        self.ended, self.cancelled = True, cancelled
        for player, contestant in self.contestants.items():
            if member := table.fetch(player):
                if member.bet:
                    contestant.score.last_bet = self.played + 1
                seats.withdraw_bet(table, player)
                member.last_stakes = []
        if not self.orders.over:
            table.reports.append(self.report(table))
        if self.hosted:
            self._return_to_cash(table, batch)
        return True

    def _return_to_cash(self, table: TableState, batch: Batch) -> None:
        """Whoever is still here gets the box of their seat, ready for a rematch."""
        self.first_seat, table.last_tournament = 0, self.code
        table.mode = Cash(podium=self.standings())
        for player, contestant in self.contestants.items():
            if (member := table.fetch(player)) and not member.leaving:
                seats.assign(table, member, contestant.seat, batch)
        terms.adopt(table, batch)


def cannot_disqualify() -> Refusal:
    cause = "Once a tournament has started, only an organiser who isn't playing can remove anyone."
    return Refusal(ErrorCode.ILLEGAL_CHOICE, cause)


def tournament_rules(rules: RuleSet) -> RuleSet:
    return rule_set(replace(rules.public(), side_bets=SideBets()))


def play_of(table: TableState) -> TournamentPlay | None:
    return table.mode if isinstance(table.mode, TournamentPlay) else None


def reports_of(table: TableState) -> list[ScoreReport]:
    """The table's reports: of ended tournaments that have not answered, and of this one."""
    play = play_of(table)
    is_new = play is not None and all(it.code != play.code for it in table.reports)
    return [*table.reports, play.report(table)] if play and is_new else [*table.reports]


def news_of(table: TableState) -> tuple[object, ...]:
    """A value that changes whenever the table has something new to report.

    Empty if it never will.
    """
    play, ended = play_of(table), [it.code for it in table.reports]
    return (
        (*ended, play.code, play.played == play.rounds - 1)
        if play and not play.ended
        else (*ended,)
    )


def direct(table: TableState, code: str, orders: Orders) -> None:
    if (play := play_of(table)) and play.code == code:
        play.obey(orders)
    if orders.over:
        table.reports = [it for it in table.reports if it.code != code]


def recode(table: TableState, taken: str, batch: Batch) -> None:
    """A hosted table has drawn a code that another tournament has."""
    code = new_code(batch.entropy(8))
    podium = table.mode.podium if isinstance(table.mode, Cash) else None
    for holder in (play_of(table), podium, *table.reports):
        if holder and holder.code == taken:
            holder.code = code
    if table.last_tournament == taken:
        table.last_tournament = code
