"""Which initial stakes make a bet."""

from upcard.game.rules import RuleSet
from upcard.game.side_bets import pay_tables
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import BOXES, CREDIT, Stake


def credits(amount: int) -> str:
    """An amount in hundredths, as people write it: 1,250 or 7.50."""
    whole, hundredths = divmod(abs(amount), CREDIT)
    sign = "-" if amount < 0 else ""
    return f"{sign}{whole:,}.{hundredths:02}" if hundredths else f"{sign}{whole:,}"


def check_stakes(rules: RuleSet, stakes: list[Stake], balance: int, least: int, most: int) -> int:
    """The sum of the stakes and side bets. A bet that breaks a limit is refused whole."""
    if not 1 <= len(stakes) <= rules.boxes_per_player:
        allowed = (
            "one box" if rules.boxes_per_player == 1 else f"1 to {rules.boxes_per_player} boxes"
        )
        raise _bad(f"A bet covers {allowed}, not {len(stakes)}.")
    total = 0
    boxes = []
    for stake in stakes:
        if not 0 <= stake.box < BOXES:
            raise _bad(f"There is no box {stake.box}: they are 0 to {BOXES - 1}.")
        if stake.box in boxes:
            raise _bad(f"Box {stake.box} is staked twice.")
        if stake.amount % CREDIT:
            raise _bad(f"A stake is a whole number of credits, not {credits(stake.amount)}.")
        if not least <= stake.amount <= most:
            limits = f"{credits(least)} to {credits(most)} credits"
            raise _bad(f"A stake is {limits}, not {credits(stake.amount)}.")
        if stake.side:
            total += _check_side_bets(rules, stake.side, stake.amount)
        boxes.append(stake.box)
        total += stake.amount
    if total > balance:
        raise Refusal(
            ErrorCode.INSUFFICIENT_FUNDS,
            f"The bet is {credits(total)} credits, and the balance is {credits(balance)}.",
        )
    return total


def _check_side_bets(rules: RuleSet, amounts: dict[str, int], stake: int) -> int:
    offered = pay_tables(rules)
    for name, amount in amounts.items():
        if name not in offered:
            has = " and ".join(offered) or "none"
            raise _bad(f"This game has no side bet {name[:20]!r}. It has {has}.")
        if amount % CREDIT or not CREDIT <= amount <= stake:
            raise _bad(
                f"A side bet is a whole number of credits, from 1 to its box's stake of "
                f"{credits(stake)}, not {credits(amount)}."
            )
    return sum(amounts.values())


def _bad(message: str) -> Refusal:
    return Refusal(ErrorCode.BAD_STAKE, message)
