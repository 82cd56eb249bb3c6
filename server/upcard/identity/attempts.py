"""The limit on wrong passwords for one login. It is in the store, so all processes share it.

Each source has an allowance of its own, so a guesser stops only themselves. Sources that the owner
has never logged in from also share a larger one, which stops a guesser with many addresses.
"""

import hashlib
import math
from typing import NamedTuple

from msgspec import Struct

from upcard.formats import Kind
from upcard.identity.account import Account
from upcard.store.documents import Draft, delete, update
from upcard.store.interface import Store
from upcard.store.scan import tag_of
from upcard.times import is_from_fast_clock
from upcard_protocol.codes import ErrorCode, Refusal

HOUR = 3600
SHARED_ALLOWANCES = 10  # All strangers together get as many guesses as this many sources.
MOST_FAMILIAR = 16


class Attempts(Struct, array_like=True, tag=2):
    failures: list[tuple[float, bytes]]  # The time and the source of each, oldest first.


ATTEMPTS = Kind("attempts", Attempts, hint=True)


class TooManyGuesses(Refusal):
    pass


class Allowance(NamedTuple):
    """Whose count a wrong guess adds to. A `familiar` source ignores the shared limit."""

    source: bytes
    familiar: bool


class Source(NamedTuple):
    """Where a password comes from. `device` is a secret that the client keeps."""

    address: str
    device: str | None = None

    def allowance(self, account: Account | None) -> Allowance:
        if account is not None:
            for mark in self._marks(account.salt):
                if mark in account.familiar:
                    return Allowance(mark, True)
        return Allowance(self._marks(b"")[-1], False)

    def make_familiar(self, account: Account) -> None:
        marks = self._marks(account.salt)
        others = [mark for mark in account.familiar if mark not in marks]
        account.familiar = [*others, *marks][-MOST_FAMILIAR:]

    def _marks(self, salt: bytes) -> list[bytes]:
        texts = (self.device and f"device {self.device}", f"address {self.address}")
        return [
            hashlib.blake2b(it.encode(), key=salt, digest_size=8).digest() for it in texts if it
        ]


async def check_allowance(
    store: Store, login_id: str, allowance: Allowance, most: int, *, spend: bool = False
) -> None:
    """Refuse if no guess is left. With `spend`, use one up in the same step."""

    def change(draft: Draft[Attempts]) -> None:
        now = store.now()
        failures = _in_last_hour(draft, now)
        limits = [([at for at, source in failures if source == allowance.source], most)]
        if not allowance.familiar:
            limits.append(([at for at, _ in failures], most * SHARED_ALLOWANCES))
        if oldest := [times[-limit] for times, limit in limits if len(times) >= limit]:
            minutes = math.ceil((max(oldest) + HOUR - now) / 60)
            raise TooManyGuesses(
                ErrorCode.RATE_LIMITED,
                f"Too many wrong passwords. Try again in {minutes} min, or use your recovery code.",
                "wrong_passwords",
                minutes=minutes,
            )
        if spend:
            draft.value = Attempts([*failures, (now, allowance.source)])

    await update(store, ATTEMPTS, login_id, change)


async def forget_attempts(store: Store, login_id: str) -> None:
    await delete(store, ATTEMPTS.key(login_id))


async def forget_if_old(store: Store, key: str) -> None:
    """Delete a record with no recent failure. Even a login that nobody has can leave one."""

    def change(draft: Draft[Attempts]) -> None:
        if not _in_last_hour(draft, store.now()):
            draft.value = None

    await update(store, ATTEMPTS, tag_of(key), change)


def _in_last_hour(draft: Draft[Attempts], now: float) -> list[tuple[float, bytes]]:
    failures = draft.value.failures if draft.value else []
    return [it for it in failures if it[0] > now - HOUR and not is_from_fast_clock(it[0], now)]
