"""Signing a player out everywhere: their tokens end, and so do the JWTs issued until then.

A JWT with no `iat` doesn't say when it was issued. The account notes how long its JWTs last, and
such a one is judged by its `exp`.
"""

from math import ceil

from upcard.identity.account import Account, SignOut
from upcard_protocol.codes import ErrorCode, Refusal


def latest_expiry(account: Account, now: float) -> float:
    """When all the JWTs without `iat` that the site has issued so far will have expired."""
    return now + account.jwt_seconds


def sign_out(account: Account, at: float, jwts_expire_by: float) -> None:
    before = account.sign_out or SignOut(0, 0)
    account.sign_out = SignOut(max(before.at, at), max(before.jwts_expire_by, jwts_expire_by))
    account.tokens = []


def admit_jwt(account: Account, iat: float | None, exp: float, now: float) -> None:
    last = account.sign_out
    if last and (exp <= last.jwts_expire_by if iat is None else iat <= last.at):
        raise Refusal(ErrorCode.BAD_TOKEN, "You were signed out. Sign in again.")
    if iat is None:
        account.jwt_seconds = max(account.jwt_seconds, ceil(min(exp - now, 10**10)))
