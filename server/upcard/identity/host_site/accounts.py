"""The accounts of the host site's users: one for each `sub`.

The link from a `sub` to a new player id is written first, and then the account. Whoever finds a
link with no account makes it, so a race or a crash between the two still leaves one account.
"""

import hashlib

from msgspec import Struct

from upcard.formats import Kind
from upcard.identity import directory
from upcard.identity.account import ACCOUNTS, Account, has_email_address, site_user_name
from upcard.identity.accounts import add_token, bad_token, new_account, new_player_id, scan_for
from upcard.identity.sign_out import admit_jwt
from upcard.settings.model import Settings
from upcard.store.documents import Draft, get, read, update
from upcard.store.interface import Store
from upcard.table.seating.names import objection_to, tidied
from upcard_protocol.model import CREDIT

LONGEST_NAME = 64


class SubLink(Struct, array_like=True, omit_defaults=True, tag=2):
    player: str | None  # None once they are erased.
    no_gifts: bool = False  # This outlasts an erasure, or each erasure would earn starting credits.


def sub_id(sub: str) -> str:
    return hashlib.sha256(sub.encode()).hexdigest()[:32]


async def _rebuild_link(store: Store, id: str) -> SubLink | None:
    holder = await scan_for(store, lambda it: it.sub is not None and sub_id(it.sub) == id)
    return SubLink(holder.player) if holder else None


SUBS = Kind("sub", SubLink, rebuild=_rebuild_link)


async def release_link(store: Store, id: str) -> None:
    """Cut a link whose account is erased. A link with no account stays, as one may be coming."""

    async def release(draft: Draft[SubLink]) -> None:
        player = draft.value.player if draft.value else None
        account = await get(store, ACCOUNTS, player) if player else None
        if account and account.sub is None:
            draft.value = None if account.gets_gifts else SubLink(None, no_gifts=True)

    await update(store, SUBS, id, release)


class SiteAccounts:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    async def find(self, sub: str) -> Account | None:
        link = await get(self._store, SUBS, sub_id(sub))
        account = await get(self._store, ACCOUNTS, link.player) if link and link.player else None
        return account if account and account.sub == sub else None

    async def find_or_create(self, sub: str) -> Account:
        """The account of a `sub`. A new one has `starting_credits`, and no token."""
        store = self._store
        while True:
            link = await read(store, SUBS, sub_id(sub))
            if link.value is None or link.value.player is None:
                link.value = SubLink(new_player_id(), bool(link.value and link.value.no_gifts))
                await link.save()
                continue
            draft = await read(store, ACCOUNTS, link.value.player)
            if draft.value is None:
                credits = 0 if link.value.no_gifts else self._settings.starting_credits * CREDIT
                account = draft.value = new_account(link.value.player, credits, store.now())
                account.sub, account.name = sub, site_user_name(account.player)
                account.no_gifts = link.value.no_gifts
                if await draft.save():
                    await directory.relist(store, account)
                    return account
            elif draft.value.sub == sub:
                return draft.value
            elif draft.value.sub is None:
                await release_link(store, sub_id(sub))
            else:  # The link leads to another user's account.
                link.value.player = None
                await link.save()

    async def sign_in(
        self, sub: str, name: object, iat: float | None = None, exp: float = 0
    ) -> str:
        """Give a token that resumes for `resume_hours`. The arguments are a JWT's claims."""
        site_name = _usable(name)

        def change(draft: Draft[Account]) -> tuple[Account, str]:
            account, now = draft.value, self._store.now()
            if account is None or account.sub != sub:
                raise bad_token()  # Erased just now.
            admit_jwt(account, iat, exp, now)
            account.name, account.site_name = site_name or account.name, site_name
            return account, add_token(account, now, self._settings.resume_hours * 3600)

        before = await self.find_or_create(sub)
        account, token = await update(self._store, ACCOUNTS, before.player, change)
        if account.name != before.name:
            await directory.relist(self._store, account, directory.entries_of(before))
        return token


def _usable(claim: object) -> str | None:
    """The name in a JWT, if it can be shown. Some providers give an e-mail address as the name."""
    if not isinstance(claim, str) or has_email_address(tidied(claim)):
        return None
    name = tidied(claim[:LONGEST_NAME])
    return None if objection_to(name) else name
