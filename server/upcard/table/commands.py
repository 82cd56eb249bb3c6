"""What each command does to a table. A command that is refused has changed nothing."""

from upcard.game.stakes import check_stakes
from upcard.table import rounds as deal
from upcard.table import seating, transfers
from upcard.table.state import Member
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import (
    Bet,
    BuyIn,
    EvenMoney,
    Insurance,
    Leave,
    Play,
    ResetStatistics,
    Sit,
    TableCommand,
    Unsit,
)

_PROMPT_KINDS = {Play: "play", Insurance: "insurance", EvenMoney: "even_money"}


def already_applied(member: Member, command: TableCommand) -> bool:
    return command.seq <= member.seq


def apply(table: Table, player: str, member: Member, command: TableCommand) -> None:
    if command.seq > member.seq + 1:
        raise Refusal(ErrorCode.BAD_SEQ, f"The next `seq` is {member.seq + 1}, not {command.seq}.")
    match command:
        case Bet():
            _bet(table, member, command)
        case Play() | Insurance() | EvenMoney():
            _answer(table, player, command)
        case BuyIn():
            transfers.begin_buy_in(member, command.amount)
        case Sit():
            seating.sit(table, member, command.box)
        case Unsit():
            seating.unsit(table, player, member, command.box)
        case ResetStatistics():
            seating.begin_session(table, member)
        case Leave():
            seating.leave(table, player, member)
    if member.transfer is None:  # Otherwise `seq` advances when the account has answered.
        member.seq = command.seq
    if command.seq > table.state.version + 1:
        # Commands can share a commit. A newcomer starts at the version, so it must keep up.
        table.state.version = command.seq - 1
    member.active_at = int(table.now)
    member.away = False
    table.changed = True


def _answer(table: Table, player: str, command: Play | Insurance | EvenMoney) -> None:
    current = table.state.deal
    prompt = current.round.prompts.get(player) if current else None
    if current is None or prompt is None or prompt.id != command.prompt:
        raise Refusal(ErrorCode.STALE, f"Prompt {command.prompt} is not open for you.")
    if prompt.kind != _PROMPT_KINDS[type(command)]:
        raise Refusal(
            ErrorCode.ILLEGAL_CHOICE, f"Prompt {prompt.id} is answered by `{prompt.kind}`."
        )
    deal.answer(table, current, player, command.choice)


def _bet(table: Table, member: Member, bet: Bet) -> None:
    state = table.state
    if bet.round != state.round or state.deal is not None:
        raise Refusal(ErrorCode.STALE, f"Round {bet.round} is not open for bets.")
    if member.seed:
        raise Refusal(ErrorCode.STALE, f"You have already bet in round {bet.round}.")
    if state.owner is None:
        for stake in bet.stakes:
            if stake.box not in member.boxes:
                raise Refusal(ErrorCode.BAD_STAKE, f"You are not sitting at box {stake.box}.")
    total = check_stakes(state.rules, bet.stakes, member.balance, state.min_stake, state.max_stake)
    member.balance_before_bet = member.balance
    member.bought_in_since_bet = 0
    member.balance -= total
    member.stakes = bet.stakes
    member.seed = bet.seed
    member.missed_rounds = 0
    if state.owner is not None:
        deal.start(table)
