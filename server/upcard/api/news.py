"""News for a player, which reaches their connections on every process. There are three sorts.

An *announcement* is a message to pass on. It is sent at most once, since the account says the same.
A *recheck* says that a token may no longer open the account, as after a ban or a log-out. Each
connection's token is then tried against the account, and one that fails is closed.
A *break* holds for a connection as soon as it is heard of. A recheck finds one that was missed.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Protocol

import msgspec

from upcard.errors import Unreadable
from upcard.formats import pack
from upcard.identity.account import Break
from upcard.identity.accounts import Accounts, player_of_token
from upcard.runtime.context import Context
from upcard.store.interface import TIMEOUT_SECONDS, Unavailable
from upcard.store.scan import for_each
from upcard_protocol.codes import Refusal
from upcard_protocol.replies import AccountChanged, News

KEY = "news:{all}"
GATHER_SECONDS = 0.1  # A run of announcements shares one walk through the connections.
SECOND_LOOK_SECONDS = 3 * TIMEOUT_SECONDS  # By then a write or a `hello` in flight has ended.
RETRY_SECONDS = 1.0
CHECKS_AT_ONCE = 50

Announcement = AccountChanged | News

_decode = msgspec.msgpack.Decoder(tuple[str, Announcement | None, Break | None]).decode


class Recipient(Protocol):
    token: str | None

    def tell(self, announcement: Announcement, /) -> None: ...

    def revoked(self, why: Refusal) -> None: ...

    def keep_to(self, last_break: Break) -> None: ...


class PlayerNews:
    def __init__(self, context: Context, connections: Collection[Recipient]) -> None:
        self._store = context.store
        self._spawn = context.background.spawn
        self._connections = connections
        self._waiting: defaultdict[str, list[Announcement]] = defaultdict(list)

    async def listen(self) -> None:
        await self._store.subscribe(KEY, self._hear)
        await self._check("")

    def tell(self, player: str, announcement: Announcement) -> None:
        notification = pack((player, announcement, None))
        self._spawn(self._store.publish(KEY, notification))
        self._hear(notification)

    def recheck(self, player: str) -> None:
        notification = pack((player, None, None))
        self._spawn(_outlasting_outages(partial(self._store.publish, KEY, notification)))
        self._hear(notification)

    @asynccontextmanager
    async def revoking(self, player: str) -> AsyncIterator[None]:
        """Wrap a write that revokes tokens. A recheck goes first too, in case this process dies."""
        await self._store.publish(KEY, pack((player, None, None)))
        try:
            yield
        finally:
            self.recheck(player)

    @asynccontextmanager
    async def changing_break(self, player: str) -> AsyncIterator[None]:
        """Wrap a write that changes a break.

        Every process has been sent the break when this ends.
        """
        async with self.revoking(player):
            yield
            account = await Accounts(self._store).find(player)
            if account and account.last_break:
                notification = pack((player, None, account.last_break))
                self._hear(notification)
                await self._store.publish(KEY, notification)

    def _hear(self, notification: bytes | None) -> None:
        """Act on news. None means a lost subscription, after which every token is checked again."""
        player, announcement, last_break = (
            _decode(notification) if notification else ("", None, None)
        )
        if last_break:
            for connection in self._connections:
                if connection.token and connection.token.startswith(player):
                    connection.keep_to(last_break)
            return
        if announcement is None:
            self._spawn(self._check_twice(player))
            return
        if not self._waiting:
            self._spawn(self._deliver())
        self._waiting[player].append(announcement)

    async def _deliver(self) -> None:
        await asyncio.sleep(GATHER_SECONDS)
        waiting, self._waiting = self._waiting, defaultdict(list)
        for connection in self._connections:
            for announcement in waiting.get(player_of_token(connection.token or ""), ()):
                connection.tell(announcement)

    async def _check_twice(self, player: str) -> None:
        await self._check(player)
        await asyncio.sleep(SECOND_LOOK_SECONDS)
        await self._check(player)

    async def _check(self, player: str) -> None:
        """Check each connection of a player against their account. "" stands for every player."""
        checks = [
            partial(self._check_one, connection, connection.token)
            for connection in self._connections
            if connection.token and connection.token.startswith(player)
        ]
        await for_each(checks, _outlasting_outages, CHECKS_AT_ONCE)

    async def _check_one(self, connection: Recipient, token: str) -> None:
        try:
            with suppress(Unreadable):
                account, _ = await Accounts(self._store).authenticate(token)
                if account.last_break:
                    connection.keep_to(account.last_break)
        except Refusal as refusal:
            connection.revoked(refusal)


async def _outlasting_outages(action: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await action()
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)
