"""Refusing a banned or muted player. A sanction's end is only compared with the time."""

from datetime import UTC, datetime

from upcard.identity.account import Account, Sanction
from upcard_protocol.codes import ErrorCode, Refusal


def in_force(sanction: Sanction | None, now: float) -> Sanction | None:
    return sanction if sanction and (sanction.until is None or now < sanction.until) else None


def refuse_if_banned(account: Account, now: float) -> None:
    if ban := in_force(account.ban, now):
        refusal = _refusal(ErrorCode.BANNED, "You are banned from this casino", ban)
        at_tables = sum(it.sent for it in account.listings.values())
        refusal.values |= {"account": account.credits, "at_tables": at_tables}
        raise refusal


def refuse_if_muted(account: Account, now: float) -> None:
    if mute := in_force(account.mute, now):
        raise _refusal(ErrorCode.MUTED, "You can't chat", mute)


def _refusal(code: ErrorCode, what: str, sanction: Sanction) -> Refusal:
    until, reason = None, sanction.reason
    if sanction.until is not None:
        end = datetime.fromtimestamp(sanction.until, UTC)
        what += f" until {end.day} {end:%B %Y, %H:%M} UTC"
        until = f"{end:%Y-%m-%dT%H:%M:%SZ}"
    return Refusal(code, f"{what}. Reason: {reason}", until=until, reason=reason)
