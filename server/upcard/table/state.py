"""All that is stored of a table, secrets included, and the questions that can be asked of it."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, Literal

from msgspec import Struct

from upcard.game.rules import RuleSet
from upcard.table.batch import Batch
from upcard.table.deadlines import AnyDeadline
from upcard.table.deal import Deal
from upcard.table.member import Member, Purse, Row, Seated
from upcard.table.scores import ScoreReport
from upcard_protocol import model
from upcard_protocol.model import BOXES, Holding, Stake
from upcard_protocol.requests import TableCommand

SEED_BYTES = 32

TableStatus = Literal["open", "closing", "closed", "retired"]
"""A closing table finishes its round and sends everyone home. A retired one is being deleted."""


class Limits(Row):
    """The limits of a round. Amounts are for the initial stake of one box."""

    min_stake: int
    max_stake: int
    boxes_per_player: int
    bet_seconds: float = 0  # A private table has no clocks.
    offer_seconds: float = 0
    decision_seconds: float = 0


class Roster(Struct, array_like=True, frozen=True, tag=3, gc=False):
    """The people who have no stake in a table. It is stored apart, and only when it changes."""

    watchers: Mapping[str, Member] = {}  # Use `TableState.fetch` to change one.
    barred: tuple[str, ...] = ()  # The players whom a host has removed.


NOBODY = Roster()


class NextTournament(Row):
    """A tournament that the host has asked for, which waits for the round to end."""

    rules: RuleSet
    rounds: int
    host: str


class Mode(Row):
    """What kind of game a table holds. Each class in `modes/` overrides the rules that it needs."""

    shared: ClassVar[bool] = True
    for_chips: ClassVar[bool] = False  # Chips are not credits, so the table's totals ignore them.
    fixed_seats: ClassVar[bool] = False
    sealed_bets: ClassVar[bool] = False

    @property
    def hosted(self) -> bool:
        """False for a table that a tournament has made, which only its own players can join."""
        return True

    def stakes_of(self, player: str, stakes: list[Stake]) -> list[Stake]:
        """What a bet comes to, before it is checked."""
        return stakes

    def check(self, table: "TableState", player: str, command: TableCommand) -> None:
        """Refuse a command that this mode doesn't allow. Bets and answers don't come here."""

    def advance(self, table: "TableState", batch: Batch) -> None:
        """After any message, take every step that needs no player's decision."""

    def time_out(self, table: "TableState", batch: Batch) -> None:
        """The table's deadline has passed."""

    def round_settled(self, table: "TableState", batch: Batch) -> None:
        """A round has ended, and was not void."""

    def player_left(self, table: "TableState", player: str, batch: Batch) -> None:
        """A leaver, who has no hand, has given up their boxes."""

    def purse(self, table: "TableState", player: str) -> Purse:
        """What the player bets from."""
        return table.members[player].purse

    def terms(self, rules: RuleSet, limits: Limits) -> tuple[RuleSet, Limits]:
        """The rules and limits of the next round, given the table's own."""
        return rules, limits

    def is_contestant(self, player: str) -> bool:
        """Whether the player has something to lose, even between rounds."""
        return False

    def standings(self) -> model.Tournament | None:
        return None

    def names(self) -> Mapping[str, str]:
        """The names in the standings, by player."""
        return {}

    def rename(self, player: str, name: str) -> None:
        """Change the player's name in the standings."""


class TableState(Struct, array_like=True, tag=3, gc=False):
    """It balances by itself: paid_in - paid_out = held() + staked - returned."""

    id: str
    mode: Mode
    listed: bool
    host: str | None  # A private table's owner, or whoever acts as an unlisted one's host.
    game: str  # The name of its rule set. A tournament may be played under another.
    rules: RuleSet
    limits: Limits
    server_seed: bytes
    epoch: int  # The store's epoch when the seed was last known to be secret.
    cold_start: int  # The store's cold start at that time.
    changed_at: int

    version: int = 0
    round: int = 1
    last_prompt: int = 0  # The last prompt's id, as of the last finished round.
    members: dict[str, Member] = {}  # The people with a stake. Other watchers are in the roster.
    deal: Deal | None = None  # None while betting.
    last: Deal | None = None  # The previous round, which is kept until the next deal.

    paid_in: int = 0
    paid_out: int = 0
    staked: int = 0  # This and `returned` count only settled rounds.
    returned: int = 0

    deadline: AnyDeadline | None = None
    roster_version: int = 0  # The version that last stored the roster, or 0 if it is empty.
    roster_connected: int = 0  # How many of its watchers have not dropped.
    status: TableStatus = "open"
    standing: str | None = None  # A standing table's name in the settings.
    chosen: dict[str, int] = {}  # The host's choices, by field of `Limits`.
    missed_by_leavers: dict[str, int] = {}  # Missed rounds, which rejoining must not clear.
    redrawn_from: int | None = None  # The first round that `recovery.redraw` has replaced.
    roster: Roster = NOBODY
    opener: str | None = None  # The player who opened an unlisted table.
    # The players who were given a whole betting window on returning, and have not bet since.
    had_whole_window: list[str] = []
    rewound_to: int | None = None  # The first round after the latest `recovery.start_afresh`.
    next_tournament: NextTournament | None = None
    last_tournament: str | None = None  # The code of the latest tournament that has ended here.
    reports: list[ScoreReport] = []  # Reports of ended tournaments, until each has been taken.
    lately_barred: tuple[str, ...] = ()  # The end of `roster.barred`, in case the roster is lost.

    @property
    def shared(self) -> bool:
        return self.mode.shared

    # People.

    def member(self, player: str) -> Member | None:
        """Find a player or a watcher, only to read them."""
        return self.members.get(player) or self.roster.watchers.get(player)

    def fetch(self, player: str) -> Member | None:
        """Find a player or a watcher, to change them. A watcher is in `members` for this batch."""
        member = self.members.get(player)
        if member is None and (member := self.roster.watchers.get(player)):
            self.members[player] = member
        return member

    def everyone(self) -> dict[str, Member]:
        return {**self.roster.watchers, **self.members}

    def named(self) -> set[str]:
        """Every player whom the table names. That includes those in standings who have left."""
        ranked = [*self.mode.names(), *(who for it in self.reports for who in it.scores)]
        return {*self.everyone(), *ranked, *filter(None, [self.host, self.opener])}

    def seated(self) -> Iterator[tuple[str, Member, Seated]]:
        for player, member in self.members.items():
            if seat := member.seated:
                yield player, member, seat

    def free_boxes(self) -> list[int]:
        if self.mode.fixed_seats:
            return []
        taken = {box for _, _, seat in self.seated() for box in seat.boxes}
        return [box for box in range(BOXES) if box not in taken]

    def watchers(self) -> int:
        """How many people with no box are connected to a shared table."""
        return self.roster_connected + sum(it.is_watching for it in self.members.values())

    # Stakes.

    def has_hand(self, player: str) -> bool:
        if self.deal is not None:
            for hand in self.deal.round.hands:  # Not `any`: this runs for each state that is sent.
                if hand.player == player:
                    return True
        return False

    def is_playing(self, player: str) -> bool:
        """Whether the player has a bet, a hand, or chips in a tournament."""
        member = self.members.get(player)
        has_bet = member is not None and member.bet is not None
        return has_bet or self.has_hand(player) or self.mode.is_contestant(player)

    def holding(self, player: str) -> Holding | None:
        """What the player has here, if anything."""
        member, playing = self.members.get(player), self.is_playing(player)
        if member is None or not (member.purse.balance or playing):
            return None
        leaving = member.leaving is not None
        holding = Holding(
            self.id, member.purse.balance, playing, self.rules.name, self.shared, leaving
        )
        if self.mode.is_contestant(player) and (standings := self.mode.standings()):
            holding.tournament = standings.code
        return holding

    def has_wagers(self) -> bool:
        return self.deal is not None or any(member.bet for member in self.members.values())

    def is_empty(self) -> bool:
        """Whether nobody would lose anything if it were deleted."""
        held = (it.transfer or self.holding(player) for player, it in self.members.items())
        return not (self.reports or any(held))

    def held(self) -> int:
        """Balances, wagers in play, and balances on their way back to accounts."""
        total, in_credits = 0, not self.mode.for_chips
        for member in self.members.values():
            total += member.purse.balance
            if member.bet is not None and in_credits:
                total += member.bet.total
            if member.transfer is not None:
                total -= min(member.transfer.to_table, 0)
        if self.deal is not None and in_credits:
            round = self.deal.round
            for wager in round.wagers() if round.side_wagers else round.hands:
                total += wager.amount - wager.returned
        return total

    def in_play(self) -> int:
        """Credits wagered and not yet settled, less what the open round has paid already."""
        members = self.members.values()
        leaving = sum(-min(it.transfer.to_table, 0) for it in members if it.transfer)
        return self.held() - sum(it.purse.balance for it in members) - leaving

    def balances(self) -> bool:
        return self.paid_in - self.paid_out == self.held() + self.staked - self.returned
