"""A stored log entry, spelled out for its player. It is only read: no rule of the game is run."""

from collections.abc import Iterator
from typing import Any

from upcard.game.operations import DEALER, HOLE, Verb, lay_out, operations
from upcard.game.round import Round
from upcard.game.wagers import Hand, Wager
from upcard.history.log_entry import KINDS, OUTCOMES, LogEntry
from upcard.times import rfc_3339
from upcard_protocol import events
from upcard_protocol.cards import score
from upcard_protocol.history import Decision, LoggedRound
from upcard_protocol.shuffle import commitment


def logged_round(table: str, player: str, number: int, entry: LogEntry) -> LoggedRound:
    """A void round counts as nothing staked and nothing returned."""
    round = stored_round(entry, player)
    return LoggedRound(
        table=table,
        round=number,
        decks=entry.rules.decks,
        commitment=entry.withheld.hex() or commitment(entry.server_seed),
        server_seed=entry.server_seed.hex(),
        client_seeds=entry.client_seeds(),
        dealer=round.visible_dealer(),
        hands=round.public_hands(),
        void=entry.void,
        hole_card=entry.rules.hole_card,
        remaining=entry.remaining.hex() or None,
        time=rfc_3339(entry.time_ms / 1000),
        player=player,
        rules=entry.rules.public(),
        cards=round.visible_cards(),
        decisions=[
            Decision(round.hands[hand].box, move, verb == "server_move", hand)
            for _, hand, verb, move in _operations(round)
            if verb in ("move", "server_move")
        ],
        carried=entry.carried,
        bought_in_before=entry.balance_before - entry.carried,
        balance_before=entry.balance_before,
        bought_in=entry.bought_in,
        staked=0 if entry.void else round.staked(player),
        returned=0 if entry.void else round.returned(player),
        balance_after=entry.balance_after,
        tournament=entry.tournament,
    )


def events_of(player: str, number: int, entry: LogEntry) -> list[events.Event]:
    """The round as its table told it."""
    round = stored_round(entry, player)
    hands = round.public_hands()
    stakes = {hand.box: hand.initial_stake for hand in hands if hand.initial_stake}
    told: list[events.Event] = [events.Dealt(number)]
    for hand in hands:
        if hand.initial_stake:
            side = {name: bet.amount for name, bet in hand.side.items()} if hand.side else None
            told.append(events.Staked(hand.box, hand.player, hand.initial_stake, side))
    for place, index, verb, what in _operations(round):
        if verb == "card":
            to_hand = place if place < DEALER else None
            told.append(events.CardDrawn(to_hand, None if place == HOLE else what))
            continue
        if place == HOLE:
            told.append(events.Peeked() if verb == "peek" else events.Revealed(round.dealer[1]))
            continue
        hand = hands[index]
        if verb != "settle":
            stake = stakes[hand.box]
            cost = {"double": stake, "split": stake, "insurance": hand.insurance}.get(what, 0)
            told.append(events.Decided(place, what, cost, verb == "server_move"))
        elif what == "insurance":
            told.append(events.InsuranceSettled(place, hand.insurance_returned))
        elif hand.side and (bet := hand.side.get(what)):
            told.append(events.SideBetSettled(place, what, bet.result, bet.returned))
        elif hand.outcome:
            told.append(events.HandSettled(place, hand.outcome, hand.returned))
    return [*told, events.Ended(number, entry.void)]


def stored_round(entry: LogEntry, player: str) -> Round:
    held, dealer, hole_down = lay_out(entry.log)
    round = Round(dealer=dealer, hole_down=hole_down, log=entry.log)
    doubled = {place for place, _, what in operations(entry.log) if what == "double"}
    for index, (who, box, kind, amount, returned, outcome) in enumerate(entry.wagers):
        wager = entry.players[who] or player, box, KINDS[kind], amount, returned, OUTCOMES[outcome]
        if index >= len(held):
            round.side_wagers.append(Wager(*wager))
            continue
        first = not round.hands or round.hands[-1].box != box
        initial_stake = 0 if not first else amount // 2 if index in doubled else amount
        round.hands.append(Hand(*wager, initial_stake, held[index], *score(held[index])))
    return round


def _operations(round: Round) -> Iterator[tuple[int, int, Verb, Any]]:
    """Each with its place, and the index that the hand of a move or a settling had in the end.

    Until the first split a place counts boxes. After it, only hands that are yet to play can move.
    """
    final = [index for index, hand in enumerate(round.hands) if hand.initial_stake]
    for place, verb, what in operations(round.log):
        yield place, final[place] if place < len(final) else place, verb, what
        if what == "split":
            final = []
