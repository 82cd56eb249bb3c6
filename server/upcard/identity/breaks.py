"""Breaks from betting. One can be lengthened and never shortened, and only the operator ends it."""

from upcard.identity.account import Account, Break
from upcard.table.seating.breaks import on_break
from upcard.times import rfc_3339
from upcard_protocol import model

NEVER = float("inf")


def in_force(stored: Break | None, now: float) -> Break | None:
    return stored if stored and now < stored.until else None


def refuse_if_on_break(account: Account, now: float) -> None:
    if in_force(account.last_break, now):
        raise on_break()


def lengthens(account: Account, until: float | None) -> bool:
    return account.last_break is None or account.last_break.until < (until or NEVER)


def begin(account: Account, at: float, until: float | None) -> bool:
    """Start or lengthen a break. False, with nothing changed, if their break lasts as long."""
    if not lengthens(account, until):
        return False
    current = in_force(account.last_break, at)
    _replace(account, current.since if current else at, until or NEVER, at)
    return True


def end(account: Account, at: float) -> None:
    if current := in_force(account.last_break, at):
        _replace(account, current.since, 0, at)


def described(stored: Break | None, now: float) -> model.Break | None:
    if (it := in_force(stored, now)) is None:
        return None
    return model.Break(rfc_3339(it.since), None if it.until == NEVER else rfc_3339(it.until))


def _replace(account: Account, since: float, until: float, at: float) -> None:
    revision = account.last_break.revision if account.last_break else 0
    account.last_break = Break(since, until, max(revision + 1, int(1000 * at)))
