"""A round at a table: from the bets, through the dealer, to the log. Or to a void."""

from collections.abc import Iterable

from msgspec.structs import replace

from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.shoe import Shoe
from upcard.table import terms, tournament
from upcard.table.effects import FinishedRound
from upcard.table.state import Deal, TableState
from upcard.table.table import SEED_BYTES, Table
from upcard_protocol.codes import Refusal
from upcard_protocol.events import Dealt, Ended
from upcard_protocol.model import Choice
from upcard_protocol.shuffle import shuffled


class Malfunction(Exception):
    """The game code failed. The table in memory can't be trusted any more."""


def start(table: Table) -> None:
    """Deal to the bets that are waiting."""
    state = table.state
    deal = state.deal = _new_deal(state)
    state.last = None
    if state.tournament and state.tournament.finished:
        state.tournament = None
    bets = []
    for player, member in state.members.items():
        if member.bet:
            for stake in member.bet.stakes:
                bets.append((player, stake))
            member.bet = None
    table.effects.events.append(Dealt(deal.number))
    try:
        _dealer(table, deal, [player for player, _ in bets]).deal(bets)
    except Exception as error:
        raise Malfunction from error
    if deal.round.phase == "settled":
        _settle(table, deal)


def answer(table: Table, deal: Deal, player: str, choice: Choice | None) -> None:
    """Answer the player's prompt. With no choice, the server answers for them."""
    try:
        if choice is None:
            _dealer(table, deal).answer_for(player)
        else:
            _dealer(table, deal).answer(player, choice)
    except Refusal:
        raise
    except Exception as error:
        raise Malfunction from error
    if deal.round.phase == "settled":
        _settle(table, deal)


def refresh_options(table: Table, player: str) -> None:
    """The player's balance has grown, so their prompt may have more to offer."""
    if (deal := table.state.deal) and player in deal.round.prompts:
        _dealer(table, deal).refresh_options(player)


def void(table: Table, also_log_for: str | None = None) -> None:
    """Undo the current round's wagers and payouts, and log it with its seed."""
    state = table.state
    deal = state.deal or _new_deal(state)
    deal.void = True
    deal.round.prompts.clear()
    players = []
    for player, member in state.members.items():
        purse = state.purse(player)
        if member.bet:
            withdraw_bet(state, player)
        elif state.has_hand(player):
            purse.balance += deal.round.staked(player) - deal.round.returned(player)
        elif player == also_log_for:  # Their bet was never stored.
            purse.stake(0)
        else:
            continue
        players.append(player)
    _finish(table, deal, players)


def withdraw_bet(state: TableState, player: str) -> None:
    """Give back stakes that no card has been dealt to."""
    member = state.members[player]
    if member.bet:
        state.purse(player).balance += member.bet.total
        member.bet = None


def _new_deal(state: TableState) -> Deal:
    bets = [member.bet for member in state.members.values() if member.bet]
    if len(bets) > 1:
        bets.sort(key=lambda bet: min(stake.box for stake in bet.stakes))
    seeds = [bet.seed for bet in bets if bet.seed]
    return Deal(state.round, state.rules, state.server_seed, seeds, Round(state.last_prompt))


def _dealer(table: Table, deal: Deal, players: Iterable[str] = ()) -> Dealer:
    if table.dealer is None:
        state = table.state
        cards = shuffled(
            deal.rules.decks, deal.server_seed, state.id, deal.number, deal.client_seeds
        )
        drawn = 0
        if deal.round.log:  # The round was loaded from the store.
            drawn, players = len(deal.round.cards()), [hand.player for hand in deal.round.hands]
        shoe = Shoe(cards, drawn)
        purses = {player: state.purse(player) for player in players}
        table.dealer = Dealer(deal.rules, deal.round, shoe, purses, table.effects.events)
    table.dealer.events = table.effects.events
    return table.dealer


def _settle(table: Table, deal: Deal) -> None:
    state, round = table.state, deal.round
    in_credits, players = not state.running, {}
    for wager in round.wagers():
        member = players[wager.player] = state.members[wager.player]
        if in_credits:
            state.staked += wager.amount
            state.returned += wager.returned
            if member.presence:
                member.presence.net += wager.returned - wager.amount
    _finish(table, deal, players)


def _finish(table: Table, deal: Deal, players: Iterable[str]) -> None:
    state, effects, running = table.state, table.effects, table.state.running
    balances, visits = {}, {}
    for player in players:
        member, purse = state.members[player], state.purse(player)
        balances[player] = (purse.before_bet, purse.added_since_bet, purse.balance, purse.carried)
        visits[player] = member.visit
        purse.carried = purse.balance
        if presence := member.presence:
            presence.timed_out, presence.early_moves = False, []
    effects.finished.append(
        FinishedRound(deal, int(table.now * 1000), bool(running), balances, visits)
    )
    effects.events.append(Ended(deal.number, deal.void))
    effects.changed = True
    table.dealer = state.deal = None
    # The entries have the round's log, and no view shows it.
    state.last = replace(deal, round=replace(deal.round, log=b""))
    state.round += 1
    state.last_prompt = deal.round.last_prompt
    state.server_seed = table.entropy(SEED_BYTES)
    if running and not deal.void:
        tournament.count_round(table, running)
    if not table.has_current_terms:
        terms.adopt(table)
