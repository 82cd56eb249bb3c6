"""What each command does to a table. A command that is refused has changed nothing."""

from upcard.game.stakes import check_stakes
from upcard.table import boxes, early_moves, host, rounds, seating, terms, tournament, transfers
from upcard.table.member import Bet, Member
from upcard.table.table import Table
from upcard_protocol import requests
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import EvenMoney, Insurance, Play, TableCommand

_PROMPT_KINDS = {Play: "play", Insurance: "insurance", EvenMoney: "even_money"}


def already_applied(member: Member, command: TableCommand) -> bool:
    """`seq` is the idempotency key: it is stored in the same commit as what the command did."""
    return command.seq <= member.seq


def apply(table: Table, player: str, member: Member, command: TableCommand) -> None:
    if command.seq > member.seq + 1:
        raise Refusal(ErrorCode.BAD_SEQ, f"The next `seq` is {member.seq + 1}, not {command.seq}.")
    if isinstance(command, (Play, Insurance, EvenMoney)):
        _answer(table, player, command)
    elif type(command) is requests.Bet:
        _bet(table, player, member, command)
    else:
        _arrange(table, player, member, command)
        table.effects.seats_changed = True
    if member.transfer is None:  # Otherwise `seq` advances when the account has answered.
        member.seq = command.seq
    if command.seq > table.state.version + 1:
        # Commands can share a commit. A newcomer's `seq` starts at the version, so it must keep up.
        table.state.version = command.seq - 1
    member.active_at = int(table.now)
    if presence := member.presence:
        presence.dropped_at, presence.timed_out = None, False
    table.effects.changed = True


def _answer(table: Table, player: str, command: Play | Insurance | EvenMoney) -> None:
    deal = table.state.deal
    prompt = deal.round.prompts.get(player) if deal else None
    if deal is None or prompt is None or prompt.id != command.prompt:
        raise Refusal(ErrorCode.STALE, f"Prompt {command.prompt} is not open for you.")
    if prompt.kind != _PROMPT_KINDS[type(command)]:
        raise Refusal(
            ErrorCode.ILLEGAL_CHOICE, f"Prompt {prompt.id} is answered by `{prompt.kind}`."
        )
    rounds.answer(table, deal, player, command.choice)


def _bet(table: Table, player: str, member: Member, bet: requests.Bet) -> None:
    state, presence = table.state, member.presence
    if bet.round != state.round or state.deal is not None:
        raise Refusal(ErrorCode.STALE, f"Round {bet.round} is not open for bets.")
    if member.bet:
        raise Refusal(ErrorCode.STALE, f"You have already bet in round {bet.round}.")
    terms.check_offered(table)
    if presence and any(stake.box not in presence.boxes for stake in bet.stakes):
        raise Refusal(ErrorCode.BAD_STAKE, "You can bet only on a box where you are sitting.")
    purse, limits = state.purse(player), state.limits
    total = check_stakes(state.rules, bet.stakes, purse.balance, limits.min_stake, limits.max_stake)
    purse.stake(total)
    member.bet = Bet(bet.stakes, total, bet.seed)
    member.last_stakes = bet.stakes
    if presence is None:
        rounds.start(table)
    else:
        presence.missed_rounds, presence.played_at = 0, int(table.now)
        presence.sitting_out, presence.freed_boxes = False, []


def _arrange(table: Table, player: str, member: Member, command: TableCommand) -> None:
    """The commands that are no part of a round."""
    match command:
        case requests.BuyIn(amount=amount):
            tournament.refuse_during(table, "A tournament has no buy-in.")
            terms.check_offered(table)
            transfers.begin_buy_in(table, player, amount)
        case requests.Leave():
            if not table.state.shared and table.state.has_hand(player):
                raise Refusal(ErrorCode.HAND_IN_PLAY, "Finish the round first. It waits for you.")
            seating.leave(table, player, "asked")
        case requests.ResetStatistics():
            seating.begin_session(table, member)
        case _ if member.presence is None:
            raise Refusal(ErrorCode.ILLEGAL_CHOICE, "That can be done only at a shared table.")
        case requests.Sit(box=box):
            tournament.refuse_during(table, "Seats open again when the tournament ends.")
            boxes.sit(table, member.presence, box)
        case requests.Unsit(box=box):
            tournament.refuse_during(table, "You keep your box until the tournament ends.")
            boxes.unsit(table, member, member.presence, box)
        case requests.SitOut(out=out):
            if out:
                tournament.refuse_during(table, "Nobody sits out of a tournament.")
            member.presence.sitting_out = out
        case requests.PlayEarly():
            early_moves.choose(table, player, member.presence, command)
        case requests.SetTerms() | requests.RemovePlayer() | requests.StartTournament():
            host.apply(table, player, command)
