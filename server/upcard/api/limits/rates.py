"""Limits on rates and on connections, and the budgets. Each process counts for itself."""

import asyncio
import ipaddress
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from starlette.types import Scope

from upcard.api.limits.budgets import Budget, Unlimited
from upcard.bucket import TokenBucket
from upcard.settings.model import Settings
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode, Refusal

COMMANDS_WEIGHT = 2  # By default that allows five commands a second on each of 500 connections.
ALL_QUERIES_SHARE = 0.4
ANALYSIS_SHARE = 0.5  # The share of the analysis process that one player or address may take.
EXPLAIN_EVERY_SECONDS = 60

log = logging.getLogger(__name__)
_explained = WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, TokenBucket]]()


def explain(setting: str, **details: object) -> None:
    """Tell the operator which setting has refused somebody. The player is told in other words."""
    loop = asyncio.get_running_loop()
    buckets = _explained.setdefault(loop, {})  # Each loop has its own clock.
    if buckets.setdefault(setting, TokenBucket(1 / EXPLAIN_EVERY_SECONDS, 1)).take(loop.time()):
        log.warning("a client was refused", extra={"setting": setting, **details})


class RateLimit:
    """So many of something in a period, for each key, as the setting with this name says."""

    def __init__(self, settings: Settings, setting: str, seconds: float, message: str) -> None:
        self._enabled = settings.rate_limits
        self._most: int = getattr(settings, setting)
        self._seconds = seconds
        self._setting = setting
        self._message = message
        self._buckets: dict[str, TokenBucket] = {}

    def take(self, key: str) -> None:
        if not self._enabled:
            return
        if key not in self._buckets:
            self._buckets[key] = TokenBucket(self._most / self._seconds, self._most)
        if not self._buckets[key].take(asyncio.get_running_loop().time()):
            explain(self._setting)
            raise Refusal(ErrorCode.RATE_LIMITED, self._message)

    def check(self, key: str) -> None:
        """Refuse as `take` would, but take nothing."""
        if key in self._buckets and self._buckets[key].wait(asyncio.get_running_loop().time()):
            raise Refusal(ErrorCode.RATE_LIMITED, self._message)

    @contextmanager
    def spent_on(self, key: str) -> Iterator[None]:
        """Take a token, and give it back if the store fails, so that retries are free."""
        self.take(key)
        try:
            yield
        except Unavailable:
            if key in self._buckets:
                self._buckets[key].charge(asyncio.get_running_loop().time(), -1)
            raise

    def forget_idle(self, now: float) -> None:
        self._buckets = {key: it for key, it in self._buckets.items() if it.full_at > now}


class ConnectionCounts:
    """How many connections each key has. The empty key stands for none, and is not counted."""

    def __init__(self, settings: Settings, setting: str = "", message: str = "") -> None:
        self._enabled = settings.rate_limits
        self._most: float = getattr(settings, setting) if setting else float("inf")
        self._setting = setting
        self._message = message
        self.counts: dict[str, int] = {}

    def add(self, key: str) -> None:
        count = self.counts.get(key, 0)
        if count >= self._most:
            explain(self._setting)
            raise Refusal(ErrorCode.RATE_LIMITED, self._message)
        if self._enabled and key:
            self.counts[key] = count + 1

    def remove(self, key: str) -> None:
        if left := self.counts.pop(key, 1) - 1:
            self.counts[key] = left


class Limiter:
    def __init__(self, settings: Settings) -> None:
        rate = float(settings.messages_per_second)
        self._message_rate = (rate, 4 * rate) if settings.rate_limits else None
        self.addresses = ConnectionCounts(
            settings,
            "connections_per_address",
            "Too many people on your network are playing here. Try again in a while.",
        )
        self.players = ConnectionCounts(
            settings,
            "connections_per_player",
            "You have the casino open in too many places. Close some tabs or devices.",
        )
        self.viewers = ConnectionCounts(settings)
        self.guests = RateLimit(
            settings,
            "guests_per_address_per_hour",
            3600,
            "Too many new players have come from your network. Try again in a while.",
        )
        self.logins = RateLimit(
            settings,
            "logins_per_address_per_minute",
            60,
            "There have been too many logins from your network. Try again in a minute.",
        )
        self.tournaments = RateLimit(
            settings,
            "tournaments_per_address_per_hour",
            3600,
            "Too many tournaments have been made from your network. Try again in a while.",
        )
        self.wrong_codes = RateLimit(
            settings,
            "wrong_codes_per_address_per_minute",
            60,
            "Too many wrong codes have been tried from your network. Try again in a minute.",
        )
        self.chat = RateLimit(
            settings, "chat_lines_per_minute", 60, "You are chatting too fast. Wait a moment."
        )

        # Each kind of work has its own budget, so that none waits behind another.
        budget = Budget if settings.rate_limits else Unlimited
        shares = (settings.work_percent_per_address / 100, settings.work_percent_per_player / 100)
        self.commands = budget(min(COMMANDS_WEIGHT * shares[0], 1), shares[1])
        self.entering = budget(*shares)
        self.queries = budget(*shares, max(ALL_QUERIES_SHARE, *shares))
        self.pages = budget(*shares)
        self.probes = budget(*shares)
        self.analysis = budget(ANALYSIS_SHARE, ANALYSIS_SHARE)

    def messages(self) -> TokenBucket | None:
        return TokenBucket(*self._message_rate) if self._message_rate else None

    def forget_idle(self, now: float) -> None:
        for limit in vars(self).values():
            if isinstance(limit, Budget | RateLimit):
                limit.forget_idle(now)


def address_in(scope: Scope) -> str:
    return address_of(scope["client"][0]) if scope.get("client") else ""


def address_of(host: str) -> str:
    """The address that limits count by. For IPv6 it is the /64, which one customer has whole."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
