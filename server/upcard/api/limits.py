"""Limits on rates, on addresses and on origins. Each process counts for itself."""

import ipaddress
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from urllib.parse import urlsplit

from upcard.settings import Settings
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode, Refusal


class TokenBucket:
    """A token bucket: `burst` at once, then `per_second`."""

    __slots__ = ("_at", "_burst", "_left", "_per_second")

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second = per_second
        self._burst = self._left = burst
        self._at = monotonic()

    def take(self) -> bool:
        now = monotonic()
        left = min(self._burst, self._left + (now - self._at) * self._per_second)
        self._at = now
        self._left = left - 1 if left >= 1 else left
        return left >= 1

    def give_back(self) -> None:
        self._left += 1

    def is_full(self) -> bool:
        return self._left + (monotonic() - self._at) * self._per_second >= self._burst


class RateLimit:
    """So many of something in a period, for each key, as the setting with this name says."""

    def __init__(self, settings: Settings, setting: str, seconds: float, what: str) -> None:
        self._enabled = settings.rate_limits
        self._most: int = getattr(settings, setting)
        self._seconds = seconds
        self._message = f"Too many {what}: the limit is {self._most} (`{setting}`)."
        self._allowances: dict[str, TokenBucket] = {}
        self._prune_at = 1024

    def take(self, key: str) -> None:
        if not self._enabled:
            return
        if key not in self._allowances:
            if len(self._allowances) >= self._prune_at:
                self._allowances = {k: v for k, v in self._allowances.items() if not v.is_full()}
                self._prune_at = max(1024, 2 * len(self._allowances))
            self._allowances[key] = TokenBucket(self._most / self._seconds, self._most)
        if not self._allowances[key].take():
            raise Refusal(ErrorCode.RATE_LIMITED, self._message)

    @contextmanager
    def spent_on(self, key: str) -> Iterator[None]:
        """Take one, unless the store fails: retrying through an outage must not use them up."""
        self.take(key)
        try:
            yield
        except Unavailable:
            if key in self._allowances:
                self._allowances[key].give_back()
            raise


class Limits:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connections: Counter[str] = Counter()
        self.guests = RateLimit(
            settings, "guests_per_address_per_hour", 3600, "new guests from this address in an hour"
        )
        self.logins = RateLimit(
            settings, "logins_per_address_per_minute", 60, "logins from this address in a minute"
        )
        self.chat = RateLimit(settings, "chat_lines_per_minute", 60, "chat lines in a minute")

    def messages(self) -> TokenBucket | None:
        rate = self._settings.messages_per_second
        return TokenBucket(rate, 4 * rate) if self._settings.rate_limits else None

    def connect(self, address: str) -> None:
        most = self._settings.connections_per_address
        if self._settings.rate_limits and self._connections[address] >= most:
            raise Refusal(
                ErrorCode.RATE_LIMITED,
                f"This address has {most} connections, the most (`connections_per_address`).",
            )
        self._connections[address] += 1

    def disconnect(self, address: str) -> None:
        self._connections[address] -= 1
        if not self._connections[address]:
            del self._connections[address]

    def allows_origin(self, origin: str | None, host: str) -> bool:
        """No Origin means no browser. A page from this server's own host is always allowed."""
        if origin is None:
            return True
        origin = origin.lower()
        allowed = {entry.lower().rstrip("/") for entry in self._settings.allowed_origins}
        try:
            return "*" in allowed or origin in allowed or urlsplit(origin).netloc == host.lower()
        except ValueError:
            return False


def address_of(host: str) -> str:
    """What limits count by. One IPv6 customer has a whole /64."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
