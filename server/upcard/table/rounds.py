"""A round at a table: from the bets, through the dealer, to its log entries, settled or void."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec.structs import replace

from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.shoe import Shoe
from upcard.table import shoe, terms
from upcard.table.batch import Batch
from upcard.table.deal import Deal, FinishedRound
from upcard.table.seating import seats
from upcard.table.state import SEED_BYTES, TableState
from upcard_protocol.codes import Refusal
from upcard_protocol.events import Dealt, Ended
from upcard_protocol.model import Choice


class Malfunction(Exception):
    """The game code failed. The table in memory can't be trusted any more."""


def start(table: TableState, batch: Batch) -> None:
    """Deal to the bets that are waiting."""
    deal = table.deal = _new_deal(table)
    table.last = table.redrawn_from = None
    bets = []
    for player, member in table.members.items():
        if member.bet is not None:
            for stake in member.bet.stakes:
                bets.append((player, stake))
            member.bet = None
    batch.events.append(Dealt(deal.number))
    try:
        _new_dealer(table, deal, batch).deal(bets)
    except Exception as error:
        raise Malfunction from error
    if deal.round.phase == "settled":
        _settle(table, deal, batch)


def answer(table: TableState, deal: Deal, player: str, choice: Choice | None, batch: Batch) -> None:
    """Answer the player's prompt. With no choice, the server answers for them."""
    try:
        dealer = batch.memo.dealer or _new_dealer(table, deal, batch)
        dealer.events = batch.events
        if choice is None:
            dealer.answer_for(player)
        else:
            dealer.answer(player, choice)
    except Refusal:
        raise
    except Exception as error:
        raise Malfunction from error
    if deal.round.phase == "settled":
        _settle(table, deal, batch)


def answer_for_someone(table: TableState, deal: Deal, batch: Batch) -> bool:
    """Answer one prompt that is not to be waited for. False if there is none."""
    for player, prompt in deal.round.prompts.items():
        member = table.members[player]
        seat = member.seated
        choice = seats.take_early(seat, deal, prompt) if seat and seat.early_moves else None
        if choice or member.leaving or (seat and seat.timed_out):
            answer(table, deal, player, choice, batch)
            return True
    return False


def refresh_options(table: TableState, player: str, batch: Batch) -> None:
    """The player's balance has grown, so their prompt may have more to offer."""
    if (deal := table.deal) and player in deal.round.prompts:
        (batch.memo.dealer or _new_dealer(table, deal, batch)).refresh_options(player)


def void(
    table: TableState, batch: Batch, *, reveal_seed: bool, also_log_for: str | None = None
) -> None:
    """Undo the current round's wagers and payouts, and log it."""
    deal = table.deal or _new_deal(table)
    deal.void = True
    deal.round.prompts.clear()
    if not reveal_seed:
        deal.server_seed, deal.withheld = b"", sha256(deal.server_seed).digest()
    players = []
    for player, member in table.members.items():
        purse = table.mode.purse(table, player)
        if member.bet:
            seats.withdraw_bet(table, player)
        elif table.has_hand(player):
            purse.balance += deal.round.staked(player) - deal.round.returned(player)
        elif player == also_log_for:  # Their bet was never stored.
            purse.stake(0)
        else:
            continue
        players.append(player)
    _finish(table, deal, players, batch)


def _new_deal(table: TableState) -> Deal:
    bets = [member.bet for member in table.members.values() if member.bet]
    if len(bets) > 1:
        bets.sort(key=lambda bet: min([stake.box for stake in bet.stakes]))
    seeds = [bet.seed for bet in bets if bet.seed]
    deal = Deal(table.round, table.rules, table.server_seed, seeds, Round(table.last_prompt))
    deal.remaining = shoe.remaining(table)
    return deal


def _new_dealer(table: TableState, deal: Deal, batch: Batch) -> Dealer:
    """No snapshot holds a shoe. It is shuffled again from the seeds, and what was dealt skipped."""
    rules, round, purses = deal.rules, deal.round, {}
    cards = batch.shuffle(
        rules.decks, deal.server_seed, table.id, deal.number, deal.client_seeds, deal.remaining
    )
    rest = Shoe(cards, len(round.cards()) if round.log else 0)
    for player in table.members:
        purses[player] = table.mode.purse(table, player)
    dealer = batch.memo.dealer = Dealer(rules, round, rest, purses, batch.events)
    return dealer


def _settle(table: TableState, deal: Deal, batch: Batch) -> None:
    mode, players = table.mode, {}
    for wager in deal.round.wagers():
        member = players[wager.player] = table.members[wager.player]
        if not mode.for_chips:
            table.staked += wager.amount
            table.returned += wager.returned
            if mode.shared:
                member.net += wager.returned - wager.amount
    _finish(table, deal, players, batch)
    mode.round_settled(table, batch)


def _finish(table: TableState, deal: Deal, players: Iterable[str], batch: Batch) -> None:
    mode, balances, visits = table.mode, {}, {}
    for player in players:
        member, purse = table.members[player], mode.purse(table, player)
        balances[player] = (purse.before_bet, purse.added_since_bet, purse.balance, purse.carried)
        visits[player] = member.visit
        purse.carried = purse.balance
        if mode.shared:
            seats.round_over(member)
    time_ms = int(batch.now * 1000)
    batch.finished.append(FinishedRound(deal, time_ms, mode.for_chips, balances, visits))
    batch.events.append(Ended(deal.number, deal.void))
    batch.memo.dealer = table.deal = None
    # The entries have the round's log, and no view shows it.
    table.last = replace(deal, round=replace(deal.round, log=b""))
    table.round += 1
    table.last_prompt = deal.round.last_prompt
    table.server_seed = batch.entropy(SEED_BYTES)
    if deal.remaining:
        shoe.tell_if_whole(table, "void" if deal.void else "cut", batch)
    if not batch.memo.has_current_terms:
        terms.adopt(table, batch)
