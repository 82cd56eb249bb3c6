"""Passwords and recovery codes.

Argon2id runs off the event loop, one hash at a time, so logins take one core at most. Addresses
take turns: each has one request at a time at the hasher, however many it sends.
"""

import asyncio
import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from upcard.store.ids import new_id
from upcard_protocol.codes import ErrorCode, Refusal

SHORTEST = 8
MOST_WAITING = 32  # The most requests from one address that may wait for the hasher.
CODE_LENGTH = 20  # 100 bits: too many to guess, so a fast hash and no limit will do.

_hasher = PasswordHasher(parallelism=1)


class Passwords:
    def __init__(self) -> None:
        self._hashing = asyncio.Lock()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()

    @asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        """Wait for an address's turn. That may be refused, so take it before changing anything."""
        if self._waiting[address] >= MOST_WAITING:
            raise Refusal(ErrorCode.UNAVAILABLE, "Many people are logging in. Please wait.")
        self._waiting[address] += 1
        try:
            async with self._turns[address]:
                yield
        finally:
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address], self._turns[address]

    async def hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(_hasher.hash, _normalized(password))

    async def matches(self, hash: str | None, password: str) -> bool:
        """A missing hash takes as long as a real one, so timing doesn't tell which logins exist."""
        if hash is None:
            await self.hash(password)
            return False
        try:
            async with self._hashing:
                return await asyncio.to_thread(_hasher.verify, hash, _normalized(password))
        except VerifyMismatchError:
            return False


def check_length(password: str) -> None:
    if len(_normalized(password)) < SHORTEST:
        raise Refusal(
            ErrorCode.BAD_LOGIN,
            f"A password needs {SHORTEST} characters or more.",
            "short_password",
            least=SHORTEST,
        )


def new_recovery_code() -> str:
    code = new_id(CODE_LENGTH).upper()
    return "-".join(code[start : start + 5] for start in range(0, CODE_LENGTH, 5))


def recovery_hash(code: str) -> bytes:
    """A code's hash, which is the same in any case or grouping, or with 0 written for O."""
    letters = "".join(filter(str.isalnum, _normalized(code).upper()))
    return hashlib.sha256(letters.translate(str.maketrans("018", "OIB")).encode()).digest()


def _normalized(text: str) -> str:
    """Keyboards differ in how they encode one accented letter."""
    return unicodedata.normalize("NFKC", text)
