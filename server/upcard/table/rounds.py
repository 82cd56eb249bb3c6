"""A round at a table: from the bets, through the dealer, to the log. Or to a void."""

import os

from upcard.formats import pack
from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.shoe import Shoe
from upcard.history.log_entry import log_entries, log_key
from upcard.table.state import Deal, Member, TableState
from upcard.table.table import Table
from upcard_protocol.codes import Refusal
from upcard_protocol.events import Dealt, Ended
from upcard_protocol.model import CREDIT, Choice
from upcard_protocol.shuffle import shuffled


class Malfunction(Exception):
    """The game code failed. The table in memory can't be trusted any more."""


def new_server_seed() -> bytes:
    return os.urandom(32)


def start(table: Table) -> None:
    """Deal to the bets that are waiting."""
    state = table.state
    deal = state.deal = _new_deal(state)
    state.last = None
    bets = []
    for player, member in state.members.items():
        if member.seed:
            member.seed = None
            for stake in member.stakes:
                bets.append((player, stake))
    table.events.append(Dealt(deal.number))
    try:
        _dealer(table, deal).deal(bets)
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
    """The player's balance has grown."""
    if table.state.deal:
        _dealer(table, table.state.deal).refresh_options(player)


def void(table: Table, also_log_for: str | None = None) -> None:
    """Undo the current round's wagers and payouts, and log it with its seed."""
    state = table.state
    deal = state.deal or _new_deal(state)
    deal.void = True
    deal.round.prompts.clear()
    players = {hand.player for hand in deal.round.hands}
    for player, member in state.members.items():
        if member.seed:
            players.add(player)
            withdraw_bet(member)
        elif player in players:
            member.balance += deal.round.staked(player) - deal.round.returned(player)
        elif player == also_log_for and member.visit:  # Their bet was never stored.
            players.add(player)
            member.balance_before_bet, member.bought_in_since_bet = member.balance, 0
    _finish(table, deal, players)


def withdraw_bet(member: Member) -> None:
    """Give back stakes that no card has been dealt to."""
    member.balance += sum(stake.total() for stake in member.waiting_stakes())
    member.seed = None


def adopt_terms(table: Table) -> None:
    """Take the operator's current rules and limits. Only for a table with nothing at stake."""
    state, settings = table.state, table.settings
    state.rules = settings.rules.get(state.rules.name, state.rules)
    state.min_stake = settings.min_stake * CREDIT
    state.max_stake = settings.max_stake * CREDIT


def _new_deal(state: TableState) -> Deal:
    bettors = [member for member in state.members.values() if member.seed]
    if len(bettors) > 1:
        bettors.sort(key=lambda member: min(stake.box for stake in member.stakes))
    seeds = [member.seed for member in bettors if member.seed]
    return Deal(state.round, state.rules, state.server_seed, seeds, Round(state.last_prompt))


def _dealer(table: Table, deal: Deal) -> Dealer:
    if table.dealer is None:
        state = table.state
        cards = shuffled(
            deal.rules.decks, deal.server_seed, state.id, deal.number, deal.client_seeds
        )
        shoe = Shoe(cards, len(deal.round.cards()) if deal.round.log else 0)
        table.dealer = Dealer(deal.rules, deal.round, shoe, state.members, table.events)
    return table.dealer


def _settle(table: Table, deal: Deal) -> None:
    table.state.staked += deal.round.staked()
    table.state.returned += deal.round.returned()
    _finish(table, deal, {hand.player for hand in deal.round.hands})


def _finish(table: Table, deal: Deal, players: set[str]) -> None:
    state, round = table.state, deal.round
    balances = {}
    for player in players:
        it = state.members[player]
        balances[player] = (it.balance_before_bet, it.bought_in_since_bet, it.balance, it.carried)
        it.carried = it.balance
    time_ms = int(table.now * 1000)
    for player, entry in log_entries(
        time_ms, deal.rules, deal.server_seed, deal.client_seeds, round, balances, deal.void
    ):
        key = log_key(state.id, player, state.members[player].visit)
        table.appends.append((key, deal.number, pack(entry)))
    table.events.append(Ended(deal.number, deal.void))
    table.finished.append(deal)
    table.dealer = None
    round.log = b""  # The entries have it, and no view shows it.
    state.deal, state.last = None, deal
    state.round += 1
    state.last_prompt = round.last_prompt
    state.server_seed = new_server_seed()
    adopt_terms(table)
