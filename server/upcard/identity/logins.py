"""Logging in with a password, changing it, and recovering it.

A client resends a request whose reply was lost, so each of these succeeds a second time. A resent
change finds its old password or its code spent. So the account keeps a hash of the request that
last changed its password, and only that same request is accepted again.
"""

import asyncio
from collections.abc import Callable

from upcard.identity import directory
from upcard.identity.account import ACCOUNTS, Account, Token
from upcard.identity.accounts import Accounts, add_token, token_hash
from upcard.identity.attempts import Allowance, Source, check_allowance, forget_attempts
from upcard.identity.credentials import note_credentials
from upcard.identity.login_names import SPELLINGS, checked_login, claim_login, index_looks, owner_of
from upcard.identity.passwords import Passwords, check_length, new_recovery_code, recovery_hash
from upcard.settings.model import Settings
from upcard.store.documents import Draft, update
from upcard.store.interface import Store
from upcard.table.seating.names import folded
from upcard_protocol.codes import ErrorCode, Refusal

Guess = tuple[str | None, str]
"""A stored hash, if there is one, and the secret that should match it."""


class Logins:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._accounts = Accounts(store)
        self._indexing = asyncio.Lock()
        self._passwords = Passwords()

    async def register(self, token: str, login: str, password: str, source: Source) -> str:
        """Give a guest a login and a password. Gives the recovery code."""
        login = checked_login(login)
        check_length(password)
        async with self._indexing:
            await index_looks(self._store)
        code, password_hash = new_recovery_code(), None
        async with self._passwords.turn(source.address):
            while True:
                account, draft = await self._accounts.authenticate(token)
                if not account.is_guest:
                    break
                password_hash = password_hash or await self._passwords.hash(password)
                if await claim_login(self._store, login, account.player):
                    before = directory.entries_of(account)
                    account.set_login(login, self._store.now())
                    account.password_hash = password_hash
                    account.recovery_hash = recovery_hash(code)
                    source.make_familiar(account)
                    if await draft.save():
                        await directory.relist(self._store, account, before)
                        return code
        if account.login is None or folded(account.login) != folded(login):
            raise Refusal(
                ErrorCode.BAD_LOGIN, "This account has a way to log in already.", "has_login"
            )
        return await self.new_recovery_code(token, password, source)

    async def log_in(self, login: str, password: str, source: Source) -> tuple[Account, str]:
        """The account, and a new token for it."""
        wrong = Refusal(
            ErrorCode.BAD_LOGIN, "The login name or the password is wrong.", "wrong_login"
        )

        def change(draft: Draft[Account]) -> tuple[Account, str]:
            if not (draft.value and owner and draft.value.password_hash == owner.password_hash):
                raise wrong  # The password was changed while it was being checked.
            source.make_familiar(draft.value)
            return draft.value, add_token(draft.value, self._store.now())

        async with self._passwords.turn(source.address):
            owner = await owner_of(self._store, login)
            guess = (owner.password_hash if owner else None, password)
            if not (await self._guess(login, source.allowance(owner), guess) and owner):
                raise wrong
            return await update(self._store, ACCOUNTS, owner.player, change)

    async def new_recovery_code(self, token: str, password: str, source: Source) -> str:
        owner = await self._owner(token)
        async with self._passwords.turn(source.address):
            await self._confirm(owner, token, (owner.password_hash, password))
            return await self._replace_code(owner, lambda it: setattr(it, "last_change", None))

    async def change_password(self, token: str, password: str, new: str, source: Source) -> str:
        """Ends every other sign-in. Gives a new recovery code, since a thief may have the old."""
        check_length(new)
        owner, request = await self._owner(token), f"change {len(password)} {password}{new}"
        async with self._passwords.turn(source.address):
            guesses = (owner.password_hash, password), (owner.last_change, request)
            await self._confirm(owner, token, *guesses)
            return await self._set_password(owner, new, request, token, source)

    async def recover(self, login: str, code: str, new: str, source: Source) -> tuple[str, str]:
        """Sets a new password, and ends every sign-in. Gives a token and the next recovery code."""
        check_length(new)
        owner = await owner_of(self._store, login)
        request = f"recover {recovery_hash(code).hex()}{new}"
        async with self._passwords.turn(source.address):
            has_code = owner is not None and owner.recovery_hash == recovery_hash(code)
            resent = (owner.last_change if owner else None, request)
            allowed = has_code or await self._guess(login, source.allowance(owner), resent)
            if not (allowed and owner):
                raise Refusal(
                    ErrorCode.BAD_LOGIN,
                    "The login name or the recovery code is wrong.",
                    "wrong_code",
                )
            token = add_token(owner, self._store.now())
            return token, await self._set_password(owner, new, request, token, source)

    async def _owner(self, token: str) -> Account:
        account, _ = await self._accounts.authenticate(token)
        owner = account.login and await owner_of(self._store, account.login)
        if not owner:
            raise Refusal(ErrorCode.BAD_LOGIN, "This account has no password.", "no_password")
        return owner

    async def _confirm(self, owner: Account, token: str, *guesses: Guess) -> None:
        """Check a signed-in player's password.

        Their token has an allowance that nobody else can use.
        """
        allowance = Allowance(token_hash(token)[:8], familiar=True)
        if not await self._guess(owner.login or "", allowance, *guesses):
            raise Refusal(
                ErrorCode.BAD_LOGIN, "That is not this account's password.", "wrong_password"
            )

    async def _guess(self, login: str, allowance: Allowance, *guesses: Guess) -> bool:
        """Whether any of the guesses is right. An unknown login is answered like a wrong password.

        The allowance is checked again after hashing: of many guesses at once, those beyond it
        learn nothing, and right ones have used none of it.
        """

        async def check(spend: bool) -> None:
            if self._settings.rate_limits:
                most = self._settings.failed_logins_per_hour
                await check_allowance(
                    self._store, SPELLINGS.id(login), allowance, most, spend=spend
                )

        await check(spend=False)
        right = False
        for hash, secret in guesses:
            right = right or await self._passwords.matches(hash, secret)
        await check(spend=not right)
        return right

    async def _set_password(
        self, owner: Account, password: str, request: str, token: str, source: Source
    ) -> str:
        hashes = await self._passwords.hash(password), await self._passwords.hash(request)

        def edit(account: Account) -> None:
            account.password_hash, account.last_change = hashes
            account.tokens, account.familiar = [Token(token_hash(token))], []
            source.make_familiar(account)

        code = await self._replace_code(owner, edit)
        await forget_attempts(self._store, SPELLINGS.id(owner.login or ""))
        return code

    async def _replace_code(self, owner: Account, edit: Callable[[Account], None]) -> str:
        """Give a new recovery code, unless the stored one has changed since `owner` was read.

        So a code works once, and a request that was overtaken by its own resend can't cancel the
        code that the player was shown.
        """
        code = new_recovery_code()

        def change(draft: Draft[Account]) -> None:
            if not (draft.value and draft.value.login) or (
                draft.value.recovery_hash != owner.recovery_hash
            ):
                raise Refusal(ErrorCode.UNAVAILABLE, "Your account has just changed. Trying again.")
            draft.value.recovery_hash = recovery_hash(code)
            edit(draft.value)

        await update(self._store, ACCOUNTS, owner.player, change)
        await note_credentials(self._store, owner.player)
        return code
