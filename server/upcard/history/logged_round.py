"""A stored log entry, spelled out for its player."""

from datetime import UTC, datetime, timedelta

from upcard.history.log_entry import MOVE_LETTERS, OUTCOMES, LogEntry, LoggedHand
from upcard_protocol.cards import score
from upcard_protocol.history import Decision, LoggedRound
from upcard_protocol.model import Hand
from upcard_protocol.shuffle import commitment

_MOVES = {letter: move for move, letter in MOVE_LETTERS.items()}
_EPOCH = datetime.fromtimestamp(0, UTC)


def logged_round(table: str, player: str, number: int, entry: LogEntry) -> LoggedRound:
    """A void round counts as nothing staked and nothing returned."""
    hands = [_hand(hand, player) for hand in entry.hands]
    own = [] if entry.void else [hand for hand in hands if hand.player == player]
    cards: list[str | None] = [*_pairs(entry.cards)]
    dealer: list[str | None] = [*_pairs(entry.dealer)]
    if dealer and not entry.hole_shown:
        boxes = len({hand.box for hand in hands})
        dealer[1] = cards[2 * boxes + 1] = None
    return LoggedRound(
        table=table,
        round=number,
        decks=entry.rules.decks,
        commitment=commitment(entry.server_seed),
        server_seed=entry.server_seed.hex(),
        client_seeds=entry.client_seeds,
        dealer=dealer,
        hands=hands,
        void=entry.void,
        time=_rfc_3339(entry.time_ms),
        player=player,
        rules=entry.rules.public(),
        cards=cards,
        decisions=[
            Decision(int(box), _MOVES[letter.lower()], letter.isupper())
            for box, letter in zip(entry.decisions[::2], entry.decisions[1::2], strict=True)
        ],
        carried=entry.carried,
        bought_in_before=entry.balance_before - entry.carried,
        balance_before=entry.balance_before,
        bought_in=entry.bought_in,
        staked=sum(hand.stake + hand.insurance for hand in own),
        returned=sum(hand.returned + hand.insurance_returned for hand in own),
        balance_after=entry.balance_after,
    )


def _hand(hand: LoggedHand, player: str) -> Hand:
    cards = _pairs(hand.cards)
    return Hand(
        hand.box,
        hand.player or player,
        cards,
        hand.stake,
        OUTCOMES[hand.outcome],
        hand.initial_stake,
        hand.insurance,
        hand.returned,
        hand.insurance_returned,
        *score(cards),
    )


def _pairs(text: str) -> list[str]:
    return [text[start : start + 2] for start in range(0, len(text), 2)]


def _rfc_3339(time_ms: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=time_ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
