"""What the game has in fact returned, from the logs."""

from collections import defaultdict

from msgspec import Struct

from upcard.game.rules import RuleSet
from upcard.game.side_bets import house_edges
from upcard.history.log_entry import LogEntry
from upcard.history.logged_round import stored_round
from upcard.history.logs import RoundLogs
from upcard.history.search import logged_entries
from upcard.history.statistics.samples import MAIN, Samples
from upcard.identity.account import ACCOUNTS
from upcard.odds.advice import basic_strategy
from upcard.store.interface import Store
from upcard.store.log_scan import OnDamage, log_damage
from upcard_protocol.model import Rules

FEWEST_FOR_A_SIDE_BET = 2000  # Much of a side bet's return comes of rare results.


class SideBetRtp(Struct):
    bet: str
    rounds: int  # The rounds in which somebody made this bet.
    stakes: int
    actual_percent: float
    interval_percent: tuple[float, float] | None
    theoretical_percent: float


class Rtp(Struct):
    """Percentages are of initial stakes, and leave side bets out."""

    rules: Rules
    rounds: int
    initial_stakes: int
    actual_percent: float
    interval_percent: tuple[float, float] | None  # 95%.
    theoretical_percent: float  # Under basic strategy.
    side_bets: list[SideBetRtp]


def rtp_of(rules: RuleSet, samples: Samples, theoretical: float) -> Rtp:
    side_bets = [
        SideBetRtp(
            name,
            side.rounds,
            side.stakes,
            side.percent(),
            side.interval(FEWEST_FOR_A_SIDE_BET),
            float(100 - 100 * edge),
        )
        for name, edge in house_edges(rules.public()).items()
        if (side := samples.get(name))
    ]
    main = samples[MAIN]
    figures = (main.rounds, main.stakes, main.percent(), main.interval())
    return Rtp(rules.public(), *figures, theoretical, side_bets)


async def measure_rtp(
    logs: RoundLogs, since_ms: int | None, until_ms: int | None, on_damage: OnDamage = log_damage
) -> list[Rtp]:
    """The RTP of each rule set. A name whose rules were changed has one for each version."""
    samples: defaultdict[RuleSet, Samples] = defaultdict(Samples)
    once = _OncePerRound(logs.store)
    async for table, player, number, entry in logged_entries(
        logs, since_ms=since_ms, until_ms=until_ms, on_damage=on_damage
    ):
        if not (entry.void or entry.tournament) and await once.takes(table, player, number, entry):
            samples[entry.rules].add(stored_round(entry, player))
    by_name = sorted(samples, key=lambda rules: rules.name)
    return [rtp_of(rules, samples[rules], basic_strategy(rules)[1]) for rules in by_name]


class _OncePerRound:
    """Picks one copy of a shared round, which every player's log has: the first player's.

    Only where that player has been deleted must a round be remembered, so memory stays small.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._exists: dict[str, bool] = {}
        self._taken: set[tuple[str, int]] = set()

    async def takes(self, table: str, player: str, number: int, entry: LogEntry) -> bool:
        first = entry.players[0] or player
        if len(entry.players) > 1 and first not in self._exists:
            self._exists[first] = await self._store.load(ACCOUNTS.key(first)) is not None
        if len(entry.players) == 1 or self._exists[first]:
            return first == player
        is_new = (table, number) not in self._taken
        self._taken.add((table, number))
        return is_new
