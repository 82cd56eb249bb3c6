"""What each command does to a table. A command that is refused has changed nothing."""

from upcard.game.stakes import check_stakes
from upcard.table import rounds, terms, transfers
from upcard.table.batch import Batch
from upcard.table.member import Bet, Member
from upcard.table.modes import hosted
from upcard.table.seating import seats
from upcard.table.state import TableState
from upcard_protocol import requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import EvenMoney, Insurance, Play, TableCommand

_ANSWERS = (Play, Insurance, EvenMoney)
_PROMPT_KINDS = {Play: "play", Insurance: "insurance", EvenMoney: "even_money"}
_FOR_THE_HOST = (requests.SetTerms, requests.RemovePlayer, requests.StartTournament)


def already_applied(member: Member, command: TableCommand) -> bool:
    """`seq` is the idempotency key: it is stored in the same commit as what the command did."""
    return command.seq <= member.seq


def apply(
    table: TableState, player: str, member: Member, command: TableCommand, batch: Batch
) -> None:
    """A buy-in only begins here. It is applied by `finish_buy_in`, once the account has paid."""
    if command.seq > member.seq + 1:
        raise Refusal(ErrorCode.BAD_SEQ, f"The next `seq` is {member.seq + 1}, not {command.seq}.")
    if type(command) is requests.Bet:
        _bet(table, player, member, command, batch)
    elif isinstance(command, _ANSWERS):
        _answer(table, player, command, batch)
    else:
        _arrange(table, player, member, command, batch)
    seats.acted(member, batch.now)
    if type(command) is not requests.BuyIn:
        _acknowledge(table, member, command.seq)


def finish_buy_in(table: TableState, player: str, accepted: bool, batch: Batch) -> None:
    member = table.members[player]
    if accepted:
        _acknowledge(table, member, member.seq + 1)
        rounds.refresh_options(table, player, batch)
    if player in table.roster.barred:
        seats.leave(table, player, "removed", batch)


def _acknowledge(table: TableState, member: Member, seq: int) -> None:
    member.seq = seq
    if seq > table.version + 1:
        # Commands can share a commit. A newcomer's `seq` starts at the version, so it must keep up.
        table.version = seq - 1


def _answer(
    table: TableState, player: str, command: Play | Insurance | EvenMoney, batch: Batch
) -> None:
    deal = table.deal
    prompt = deal.round.prompts.get(player) if deal else None
    if deal is None or prompt is None or prompt.id != command.prompt:
        raise Refusal(ErrorCode.STALE, f"Prompt {command.prompt} is not open for you.")
    if prompt.kind != _PROMPT_KINDS[type(command)]:
        raise Refusal(
            ErrorCode.ILLEGAL_CHOICE, f"Prompt {prompt.id} is answered by `{prompt.kind}`."
        )
    rounds.answer(table, deal, player, command.choice, batch)


def _bet(table: TableState, player: str, member: Member, bet: requests.Bet, batch: Batch) -> None:
    if bet.round != table.round or table.deal is not None:
        raise Refusal(ErrorCode.STALE, f"Round {bet.round} is not open for bets.")
    if member.bet:
        raise Refusal(ErrorCode.STALE, f"You have already bet in round {bet.round}.")
    terms.check_offered(table, batch.settings)
    mode, limits = table.mode, table.limits
    stakes = mode.stakes_of(player, bet.stakes) if mode.for_chips else bet.stakes
    seat = member.seated if mode.shared else None
    if mode.shared and not (seat and all(stake.box in seat.boxes for stake in stakes)):
        raise Refusal(ErrorCode.BAD_STAKE, "You can bet only on a box where you are sitting.")
    purse = mode.purse(table, player)
    total = check_stakes(table.rules, stakes, purse.balance, limits.min_stake, limits.max_stake)
    purse.stake(total)
    member.bet, member.last_stakes = Bet(stakes, total, bet.seed), stakes
    if seat:
        seats.has_bet(member, seat, batch)


def _arrange(
    table: TableState, player: str, member: Member, command: TableCommand, batch: Batch
) -> None:
    """The commands that are no part of a round."""
    if isinstance(command, _FOR_THE_HOST) and table.host != player:
        raise Refusal(ErrorCode.NOT_HOST, "Only the table's host can do that.")
    table.mode.check(table, player, command)
    match command:
        case requests.BuyIn(amount=amount):
            terms.check_offered(table, batch.settings)
            transfers.begin(table, player, amount, batch)
        case requests.Leave():
            seats.leave(table, player, "asked", batch)
        case requests.ResetStatistics():
            seats.begin_session(table, member, batch)
        case requests.Sit(box=box):
            seats.sit(table, member, box, batch)
        case requests.Unsit(box=box):
            seats.unsit(table, member, box, batch)
        case requests.SitOut(out=out):
            seats.sit_out(member, out, batch)
        case requests.PlayEarly():
            seats.choose_early(table, player, command)
        case requests.SetTerms():
            terms.choose(table, command, batch)
        case requests.RemovePlayer(player=unwanted):
            seats.remove(table, unwanted, batch)
        case requests.StartTournament():
            hosted.ask_for(table, player, command, batch)
