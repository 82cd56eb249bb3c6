"""Argon2id, off the event loop. One hash runs at a time, so logins take one core at most."""

import asyncio
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from upcard_protocol.codes import ErrorCode, Refusal

SHORTEST = 8
MOST_WAITING = 32

_hasher = PasswordHasher(parallelism=1)


class Passwords:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0

    @asynccontextmanager
    async def place_in_queue(self) -> AsyncIterator[None]:
        """Take one before anything is changed, and hold it while hashing."""
        if self._waiting >= MOST_WAITING:
            raise Refusal(ErrorCode.UNAVAILABLE, "Too many logins at once. Send the same again.")
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1

    async def hash(self, password: str) -> str:
        async with self._turn:
            return await asyncio.to_thread(_hasher.hash, _as_typed_anywhere(password))

    async def matches(self, hash: str | None, password: str) -> bool:
        """With no hash it takes as long, so that the time doesn't tell which logins exist."""
        if hash is None:
            await self.hash(password)
            return False
        try:
            async with self._turn:
                return await asyncio.to_thread(_hasher.verify, hash, _as_typed_anywhere(password))
        except VerifyMismatchError:
            return False


def check_length(password: str) -> None:
    if len(_as_typed_anywhere(password)) < SHORTEST:
        raise Refusal(ErrorCode.BAD_LOGIN, f"A password has at least {SHORTEST} characters.")


def _as_typed_anywhere(password: str) -> str:
    return unicodedata.normalize("NFKC", password)
