"""The ways into an account, noted as a decision whenever one of them is taken away.

A restore puts them back as they were last noted, so it revives no password, recovery code or token.
They are also noted at a payment, so that a restore can make again an account that its backup lacks.
"""

import hashlib
import os
from typing import TYPE_CHECKING

from msgspec import Struct

from upcard.formats import Kind
from upcard.identity.account import ACCOUNTS, Account, Token
from upcard.identity.decision_outbox import change_decision
from upcard.store.documents import Draft, get
from upcard.store.interface import Store

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES = 12


class CredentialsNote(Struct, array_like=True, tag=3):
    """An account's tokens, login and password, as they are copied to the archive.

    Analysts may read it there. Tokens and recovery codes are too long to guess from their hashes. A
    password is not, so its hash is encrypted under the account's secret salt.
    """

    player: str
    at: float
    tokens: list[Token]
    login: str | None = None
    recovery_hash: bytes | None = None
    sealed_password: bytes | None = None
    revision: int = 0

    def password_hash(self, account: Account) -> str | None:
        """The decrypted hash. None if there is none, or if the salt that sealed it is lost."""
        from cryptography.exceptions import InvalidTag

        if (sealed := self.sealed_password) is None:
            return None
        try:
            return (
                _cipher(account).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], b"").decode()
            )
        except InvalidTag:
            return None


CREDENTIALS = Kind("credentials", CredentialsNote, hint=True)


def credentials_of(account: Account, now: float) -> CredentialsNote:
    noted = CredentialsNote(
        account.player, now, account.tokens, account.login, account.recovery_hash
    )
    if account.password_hash is not None:
        nonce, hash = os.urandom(NONCE_BYTES), account.password_hash.encode()
        noted.sealed_password = nonce + _cipher(account).encrypt(nonce, hash, b"")
    return noted


async def note_credentials(store: Store, player: str) -> None:
    """Note an account's credentials, after its commit and before the player is answered."""

    async def note(draft: Draft[CredentialsNote]) -> None:
        """The account is read after the note, so of two changes the later is noted last."""
        if account := await get(store, ACCOUNTS, player):
            earlier = draft.value.at if draft.value else 0
            draft.value = credentials_of(account, max(store.now(), earlier + 0.001))

    await change_decision(store, CREDENTIALS, player, note)


def _cipher(account: Account) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM  # It is slow to import.

    return AESGCM(hashlib.blake2b(key=account.salt, person=b"password", digest_size=32).digest())
