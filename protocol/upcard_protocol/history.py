"""A player's past: logged rounds and the statistics of a game session."""

from msgspec import Struct

from upcard_protocol.model import Move, Record, Rules


class Decision(Struct, gc=False):
    box: int
    move: Move
    by_server: bool  # After a time-out, or for a player who left.
    hand: int | None = None  # An index into the round's `hands`. A CSV export leaves it out.


class LoggedRound(Record, kw_only=True, gc=False):
    """A round as one player's log has it. One line of a JSON Lines export."""

    time: str  # When it ended: RFC 3339, in UTC.
    player: str
    rules: Rules
    cards: list[str | None]  # In dealing order.
    decisions: list[Decision]  # Everyone's, in order.
    carried: int  # What the player's last round here left. Zero if they have since left.
    bought_in_before: int  # Since then.
    balance_before: int  # Before the bet: the sum of those two.
    bought_in: int  # While the round was open.
    staked: int  # This player's wagers, of every kind. Zero if void.
    returned: int
    balance_after: int
    tournament: bool = False  # The amounts are chips, not credits.


class Grid(Struct, gc=False):
    """`counts[r][c]` hands fell in row r and column c; `percents` are of the row."""

    rows: list[str]
    columns: list[str]
    counts: list[list[int]]
    percents: list[list[float]]


class OutcomeShare(Struct, gc=False):
    outcome: str
    count: int
    percent: float


class SideBetTotals(Struct, gc=False):
    bet: str
    count: int = 0
    wins: int = 0
    staked: int = 0
    returned: int = 0


class SessionStatistics(Struct, omit_defaults=True, gc=False):
    seconds: float
    rounds: int
    hands: int
    hands_per_hour: float
    staked: int
    returned: int
    outcomes: list[OutcomeShare]
    highest_wins: list[int]  # Up to three, highest first, each with its stake.
    dealer_final: Grid  # Rows: the upcard. Columns: the dealer's final hand.
    starting_hands: Grid  # Rows: the player's starting hand. Columns: the upcard.
    final_hands: Grid  # Rows: the player's final hand. Columns: the dealer's.
    side_bets: list[SideBetTotals] = []  # They are part of `staked` and `returned` too.
