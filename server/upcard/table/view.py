"""What may be seen of a table. Views are built up from that, never cut down from the snapshot."""

from upcard.table.state import Deal, Member, TableState
from upcard_protocol.model import Countdown, Phase, Record, Seat, TableInfo, View, You
from upcard_protocol.shuffle import commitment


class Commitments(dict[bytes, str]):
    """Of a table's last seed and its current one, so that each is hashed once."""

    __slots__ = ()

    def __missing__(self, seed: bytes) -> str:
        if len(self) == 2:
            del self[next(iter(self))]
        return self.setdefault(seed, commitment(seed))


def view_of(state: TableState, countdown: Countdown | None, commitments: Commitments) -> View:
    shared = state.owner is None
    seats = _seats(state) if shared else []
    watchers = state.watchers() if shared else 0
    last = _record(state.id, state.last, commitments) if state.last else None
    promised = commitments[state.server_seed]
    if state.deal is None:
        return View(
            state.round, "betting", promised, [], [], None, last, seats, watchers, countdown
        )
    round = state.deal.round
    phase: Phase = "offers" if round.phase == "offers" else "playing"
    return View(
        state.round,
        phase,
        promised,
        round.visible_dealer(),
        round.public_hands(),
        round.active if phase == "playing" else None,
        None,
        seats,
        watchers,
        countdown,
    )


def you_of(state: TableState, player: str, member: Member) -> You:
    prompt = state.deal.round.prompts.get(player) if state.deal else None
    return You(member.seq, member.balance, prompt, member.stakes)


def info_of(state: TableState) -> TableInfo:
    return TableInfo(state.terms(), state.owner is None, state.listed)


def _seats(state: TableState) -> list[Seat]:
    return [
        Seat(
            player,
            member.name,
            member.boxes,
            member.away or member.leaving,
            member.stakes if member.seed else [],
        )
        for player, member in state.members.items()
        if member.boxes
    ]


def _record(table: str, deal: Deal, commitments: Commitments) -> Record:
    return Record(
        table,
        deal.number,
        deal.rules.decks,
        commitments[deal.server_seed],
        deal.server_seed.hex(),
        deal.client_seeds,
        deal.round.visible_dealer(),
        deal.round.public_hands(),
        deal.void,
        deal.rules.hole_card,
    )
