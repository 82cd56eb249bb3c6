"""The rules and limits of a table's next round: the operator's, narrowed by the host's choices."""

from msgspec.structs import asdict, replace

from upcard.game.rules import RuleSet
from upcard.game.stakes import credits
from upcard.settings.model import Settings, StandingTable
from upcard.table import shoe
from upcard.table.batch import Batch
from upcard.table.seating import seats
from upcard.table.state import Limits, TableState
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import BOXES, CREDIT
from upcard_protocol.requests import SetTerms

CLOCKS = ("bet_seconds", "offer_seconds", "decision_seconds")


def offered_rules(settings: Settings, name: str) -> RuleSet:
    if name not in settings.rules:
        offered = ", ".join(settings.rules)
        raise Refusal(ErrorCode.NO_SUCH_RULES, f"That game is not offered. There are: {offered}.")
    return settings.rules[name]


def is_offered(table: TableState, settings: Settings) -> bool:
    """False once the operator has taken the table's game, or the table, out of the settings."""
    if table.standing is not None:
        return table.standing in settings.tables
    return table.game in settings.rules or table.mode.for_chips


def check_offered(table: TableState, settings: Settings) -> None:
    if table.status != "open":
        raise Refusal(ErrorCode.TABLE_CLOSED, "This table is closing.")
    if not is_offered(table, settings):
        raise Refusal(
            ErrorCode.NO_SUCH_RULES,
            "This game is no longer offered. Leave the table to take your balance back.",
        )


def house_limits(
    settings: Settings, rules: RuleSet, shared: bool, standing: StandingTable | None = None
) -> Limits:
    def setting(name: str) -> float:
        return float(getattr(standing, name, None) or getattr(settings, name))

    stakes = int(setting("min_stake")) * CREDIT, int(setting("max_stake")) * CREDIT
    boxes = min(rules.boxes_per_player, (standing and standing.boxes_per_player) or BOXES)
    return Limits(*stakes, boxes, *(map(setting, CLOCKS) if shared else ()))


def choose(table: TableState, command: SetTerms, batch: Batch) -> None:
    """Take the host's choices, if they are within the house's limits."""
    given = {name: it for name, it in asdict(command).items() if name != "seq" and it is not None}
    house = house_limits(batch.settings, batch.settings.rules.get(table.game, table.rules), True)
    wanted = replace(_narrowed(house, table.chosen), **given)
    if wanted.min_stake % CREDIT or wanted.max_stake % CREDIT:
        raise Refusal(ErrorCode.BAD_STAKE, "A stake is a whole number of credits.")
    if not house.min_stake <= wanted.min_stake <= wanted.max_stake <= house.max_stake:
        span = f"{credits(house.min_stake)} to {credits(house.max_stake)} credits"
        raise Refusal(ErrorCode.BAD_STAKE, f"Choose stakes from {span}, the lowest first.")
    if wanted.boxes_per_player > (most := house.boxes_per_player):
        raise Refusal(ErrorCode.ILLEGAL_CHOICE, f"This game gives a player {most} at most.")
    table.chosen = table.chosen | given  # A new dict, so that the actor sees the change.
    adopt(table, batch)


def waiting(table: TableState, settings: Settings) -> Limits | None:
    """The limits of the next round, if the host has chosen some that are not yet in force."""
    if not table.chosen or table.mode.for_chips:
        return None
    house = house_limits(settings, settings.rules.get(table.game, table.rules), True)
    limits = _narrowed(house, table.chosen)
    return None if limits == table.limits else limits


def _narrowed(house: Limits, chosen: dict[str, int]) -> Limits:
    """The host's choices, kept within the house's limits, which may have changed since."""
    limits = replace(house, **chosen)
    limits.min_stake = min(max(limits.min_stake, house.min_stake), house.max_stake)
    limits.max_stake = max(min(limits.max_stake, house.max_stake), limits.min_stake)
    limits.boxes_per_player = min(limits.boxes_per_player, house.boxes_per_player)
    return limits


def adopt(table: TableState, batch: Batch) -> None:
    """Take up the current terms. With wagers on the table, that waits for the round's end."""
    batch.memo.has_current_terms = not table.has_wagers()
    if not batch.memo.has_current_terms:
        return
    settings = batch.settings
    if standing := settings.tables.get(table.standing or ""):
        table.game = standing.rules
    rules = settings.rules.get(table.game, table.rules)
    house = house_limits(settings, rules, table.shared, standing)
    limits = _narrowed(house, table.chosen)
    had_cards_out = not shoe.is_whole(table)
    table.rules, table.limits = table.mode.terms(rules, limits)
    if had_cards_out:
        shoe.tell_if_whole(table, "rules", batch)
    for _, member, seat in table.seated():
        seats.free(member, seat, sorted(seat.boxes)[table.limits.boxes_per_player :], batch)
