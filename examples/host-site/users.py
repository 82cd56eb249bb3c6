"""Users and their sessions. This stands in for the sign-in that your site already has."""

import hashlib
import secrets
import time
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from database import Database

WELCOME_GIFT = 1_000_00
SESSION_SECONDS = 86_400


class User(NamedTuple):
    id: str  # Upcard's `sub`, so it never changes and is never used again.
    name: str
    wallet: int


class Users:
    def __init__(self, database: Database) -> None:
        self._transaction = database.transaction

    def sign_in(self, name: str, password: str) -> str | None:
        """A session, or None for a wrong password. A new name joins."""
        newcomer = secrets.token_hex(16), name, PasswordHasher().hash(password), WELCOME_GIFT
        with self._transaction() as db:
            db.execute("INSERT OR IGNORE INTO users VALUES (?, ?, ?, ?)", newcomer)
            query = "SELECT id, password_hash FROM users WHERE name = ?"
            user, password_hash = db.execute(query, [name]).fetchone()
        try:
            PasswordHasher().verify(password_hash, password)
        except VerificationError:
            return None
        session = secrets.token_urlsafe()
        with self._transaction() as db:
            row = _hash(session), user, time.time() + SESSION_SECONDS
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", row)
        return session

    def find(self, session: str) -> User | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT id, name, wallet FROM users JOIN sessions ON user = id "
                "WHERE hash = ? AND expires > ?",
                [_hash(session), time.time()],
            ).fetchone()
        return User(*row) if row else None

    def sign_out(self, session: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM sessions WHERE hash = ?", [_hash(session)])


def _hash(session: str) -> bytes:
    return hashlib.sha256(session.encode()).digest()
