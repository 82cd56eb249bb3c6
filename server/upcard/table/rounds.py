"""A round at a table: from the bets, through the dealer, to the log. Or to a void."""

import os
from itertools import islice

from upcard.formats import pack
from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.history.log_entry import LogEntry, log_key, logged_decisions, logged_hands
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
                bets.append((stake.box, player, stake.amount))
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
    member.balance += sum(stake.amount for stake in member.waiting_stakes())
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
        shoe = shuffled(
            deal.rules.decks, deal.server_seed, state.id, deal.number, deal.client_seeds
        )
        if deal.round.cards:  # The round was loaded from the store.
            shoe = islice(shoe, len(deal.round.cards), None)
        table.dealer = Dealer(deal.rules, deal.round, shoe, state.members, table.events)
    return table.dealer


def _settle(table: Table, deal: Deal) -> None:
    table.state.staked += deal.round.staked()
    table.state.returned += deal.round.returned()
    _finish(table, deal, {hand.player for hand in deal.round.hands})


def _finish(table: Table, deal: Deal, players: set[str]) -> None:
    state, round = table.state, deal.round
    for player in players:
        member = state.members[player]
        entry = LogEntry(
            int(table.now * 1000),
            deal.rules,
            deal.server_seed,
            deal.client_seeds,
            "".join(round.cards),
            "".join(round.dealer),
            round.hole_shown,
            logged_hands(round, player),
            logged_decisions(round),
            deal.void,
            member.balance_before_bet,
            member.bought_in_since_bet,
            member.balance,
            member.carried,
        )
        member.carried = member.balance
        table.appends.append((log_key(state.id, player, member.visit), deal.number, pack(entry)))
    table.events.append(Ended(deal.number, deal.void))
    table.finished.append(deal)
    table.dealer = None
    round.cards, round.decisions = [], []  # The log has them, and no view shows them.
    state.deal, state.last = None, deal
    state.round += 1
    state.last_prompt = round.last_prompt
    state.server_seed = new_server_seed()
    adopt_terms(table)
