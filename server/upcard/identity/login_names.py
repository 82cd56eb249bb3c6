"""Which account has which login.

A login is claimed twice: by its spelling, which finds its account, and by its look, which keeps
look-alikes away. Registering writes the claims and then the account. A claim counts only once its
account agrees, so one that a crash leaves behind opens nothing and blocks nobody.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

from msgspec import Struct

from upcard.errors import Unreadable
from upcard.formats import Kind
from upcard.identity.account import ACCOUNTS, Account
from upcard.identity.accounts import scan_for
from upcard.store.documents import Draft, get, read, update
from upcard.store.interface import Store
from upcard.store.scan import for_each, tag_of
from upcard.table.seating.names import folded, objection_to, skeleton, tidied
from upcard_protocol.codes import ErrorCode, Refusal


class LoginClaim(Struct, array_like=True, tag=2):
    player: str


class LooksIndexed(Struct, array_like=True, tag=2):
    """A mark that every login's look has been claimed, by this version of Unicode's confusables."""

    version: str


class LoginIndex:
    """The claims on one form of each login."""

    def __init__(self, name: str, form: Callable[[str], str], taken: Refusal) -> None:
        self.kind = Kind(name, LoginClaim, rebuild=self._rebuild)
        self.taken = taken
        self._form = form

    def id(self, login: str) -> str:
        return hashlib.sha256(self._form(login).encode()).hexdigest()[:32]

    def agrees(self, account: Account | None, id: str) -> bool:
        return account is not None and account.login is not None and self.id(account.login) == id

    async def holder(self, store: Store, id: str) -> Account | None:
        claim = await get(store, self.kind, id)
        account = await get(store, ACCOUNTS, claim.player) if claim else None
        return account if self.agrees(account, id) else None

    async def release(self, store: Store, id: str) -> None:
        """Delete a claim whose account doesn't agree.

        As in `claim_login`, that account is first rewritten, which stops any attempt in flight.
        """

        async def release(draft: Draft[LoginClaim]) -> None:
            while draft.value:
                account = await read(store, ACCOUNTS, draft.value.player)
                if self.agrees(account.value, id):
                    return
                if account.value is None or await account.save():
                    draft.value = None

        await update(store, self.kind, id, release)

    async def _rebuild(self, store: Store, id: str) -> LoginClaim | None:
        holder = await scan_for(store, lambda account: self.agrees(account, id))
        return LoginClaim(holder.player) if holder else None


SPELLINGS = LoginIndex(
    "login", folded, Refusal(ErrorCode.LOGIN_TAKEN, "Someone else has that login name.")
)
LOOKS = LoginIndex(
    "look",
    skeleton,
    Refusal(ErrorCode.LOGIN_TAKEN, "That looks too like someone else's login name.", "look_alike"),
)
LOOKS_INDEXED = Kind("looks-indexed", LooksIndexed, hint=True)


def checked_login(login: str) -> str:
    login = " ".join(login.split())
    if objection := objection_to(login):
        raise Refusal(ErrorCode.BAD_LOGIN, objection.message, objection.detail)
    if tidied(login) != login:
        raise Refusal(
            ErrorCode.BAD_LOGIN,
            "That login name has an invisible character. Retype it.",
            "invisible_character",
        )
    return login


async def owner_of(store: Store, login: str) -> Account | None:
    return await SPELLINGS.holder(store, SPELLINGS.id(login))


async def claim_login(store: Store, login: str, player: str) -> bool:
    """Claim a login for a player. False if a rival got in between, and the caller must retry.

    Every attempt reads its account, writes the claims, then compares and sets the account. So
    rewriting a rival's account, unchanged, is enough to stop the attempt that made their claim.
    """
    drafts = []
    for index in (SPELLINGS, LOOKS):
        draft = await read(store, index.kind, index.id(login))
        if draft.value:
            rival = await read(store, ACCOUNTS, draft.value.player)
            if draft.value.player == player:
                if rival.value and rival.value.login is not None:
                    return False
            elif index.agrees(rival.value, index.id(login)):
                raise index.taken.copy()
            elif rival.value and not await rival.save():
                return False
        draft.value = LoginClaim(player)
        drafts.append(draft)
    return all([await draft.save() for draft in drafts])


async def release_login(store: Store, login: str) -> None:
    for index in (SPELLINGS, LOOKS):
        with suppress(Unreadable):  # Another's damaged account may have the same look.
            await index.release(store, index.id(login))


async def index_looks(store: Store) -> None:
    """Claim the look of each login that has none, as after Unicode's data has changed."""
    done = await read(store, LOOKS_INDEXED, "all")
    if done.value != (current := LooksIndexed(version("confusable-homoglyphs"))):
        claims = store.document_keys(SPELLINGS.kind.prefix)
        await for_each(claims, lambda key: _index_look(store, tag_of(key)))
        done.value = current
        await done.save()


async def _index_look(store: Store, id: str) -> None:
    with suppress(Unreadable):
        if (owner := await SPELLINGS.holder(store, id)) and owner.login:
            look = await read(store, LOOKS.kind, LOOKS.id(owner.login))
            if not await LOOKS.holder(store, LOOKS.id(owner.login)):
                look.value = LoginClaim(owner.player)
                await look.save()  # It fails only if a like login has just been indexed.
