"""What may be seen of a table. Views are built up from that, never cut down from the snapshot."""

from msgspec.structs import replace

from upcard.settings.model import Settings
from upcard.table import shoe, terms
from upcard.table.deal import Deal
from upcard.table.member import Member, Seated, Watching
from upcard.table.seating import idleness
from upcard.table.state import Limits, TableState
from upcard_protocol import model
from upcard_protocol.model import CREDIT, Countdown, Record, Seat, TableInfo, Terms, View, You
from upcard_protocol.shuffle import commitment


class Commitments(dict[bytes, str]):
    """Of a table's last seed and its current one, so that each is hashed once."""

    __slots__ = ()

    def __missing__(self, seed: bytes) -> str:
        if len(self) == 2:
            del self[next(iter(self))]
        return self.setdefault(seed, commitment(seed))


def view_of(table: TableState, countdown: Countdown | None, commitments: Commitments) -> View:
    last = _record(table.id, table.last, commitments) if table.last else None
    promised = commitments[table.server_seed]
    if table.deal is None:
        view = View(table.round, "betting", promised, [], [], None, last, [], 0, countdown)
        view.redrawn_from = table.redrawn_from
    else:
        round = table.deal.round
        dealer, hands = round.visible_dealer(), round.public_hands()
        view = View(table.round, "offers", promised, dealer, hands, None, last, [], 0, countdown)
        if round.phase != "offers":
            view.phase, view.active = "playing", round.active
    if table.rules.penetration:
        view.remaining = shoe.remaining(table)
    if table.mode.shared:
        sealed, seats, watchers = table.mode.sealed_bets, view.seats, table.roster_connected
        for player, member in table.members.items():
            seat = member.seat
            if type(seat) is Seated:
                seats.append(_seat(player, member, seat, member.dropped_at is not None, sealed))
            elif left := member.seated:
                seats.append(_seat(player, member, left, True, sealed))
            elif member.is_watching:
                watchers += 1
        view.watchers, view.host, view.tournament = watchers, table.host, table.mode.standings()
        view.tournament_next = table.next_tournament is not None
        view.last_tournament = table.last_tournament
    return view


def you_of(table: TableState, player: str, member: Member, settings: Settings, now: float) -> You:
    deal, mode, seat = table.deal, table.mode, member.seat
    prompt = deal.round.prompts.get(player) if deal else None
    you = You(member.seq, member.purse.balance, prompt, member.last_stakes)
    if not mode.shared:
        return you
    if mode.for_chips:
        you.balance, you.credits = mode.purse(table, player).balance, member.purse.balance
    if type(seat) is Seated:
        if seat.early_moves or seat.freed_boxes:
            you.early_moves, you.freed_boxes = seat.early_moves, seat.freed_boxes
        if any(seat.boxes.values()) and not mode.fixed_seats:
            last_chance = settings.missed_rounds - 1
            you.boxes_at_risk = sorted(box for box, it in seat.boxes.items() if it >= last_chance)
    elif type(seat) is Watching:
        you.freed_boxes = seat.freed_boxes
    if prompt or member.bet or table.has_hand(player):
        return you
    if member.purse.balance or type(seat) is Seated:  # Others lose nothing by being sent home.
        due = idleness.idle_at(table, player, member, settings)
        you.idle_ms = None if due is None else max(0, int((due - now) * 1000))
    return you


def terms_of(table: TableState, limits: Limits) -> Terms:
    rules = replace(table.rules.public(), boxes_per_player=limits.boxes_per_player)
    return Terms(rules, limits.min_stake, limits.max_stake)


def info_of(table: TableState, settings: Settings) -> TableInfo:
    info = TableInfo(terms_of(table, table.limits), table.shared, table.listed)
    info.opener, info.rewound_to = table.opener, table.rewound_to
    info.closing = table.status != "open" or not terms.is_offered(table, settings)
    if table.shared:
        info.clocks = _clocks(table.limits)
    if limits := terms.waiting(table, settings):
        info.next_terms, info.next_clocks = terms_of(table, limits), _clocks(limits)
    if standing := settings.tables.get(table.standing or ""):
        info.name, info.title = table.standing or "", standing.title
        info.chips = sorted({chip * CREDIT for chip in standing.chips or ()})
    return info


def _clocks(limits: Limits) -> model.Clocks:
    return model.Clocks(*(getattr(limits, name) for name in terms.CLOCKS))


def _seat(player: str, member: Member, seat: Seated, away: bool, sealed: bool) -> Seat:
    bet = member.bet
    stakes = bet.stakes if bet and not sealed else []
    has_sealed_bet = sealed and bet is not None
    boxes = sorted(seat.boxes)
    return Seat(
        player, member.name, boxes, away, stakes, member.net, seat.sitting_out, has_sealed_bet
    )


def _record(table: str, deal: Deal, commitments: Commitments) -> Record:
    return Record(
        table,
        deal.number,
        deal.rules.decks,
        deal.withheld.hex() if deal.withheld else commitments[deal.server_seed],
        deal.server_seed.hex(),
        deal.client_seeds,
        deal.round.visible_dealer(),
        deal.round.public_hands(),
        deal.void,
        deal.rules.hole_card,
        deal.remaining,
    )
