"""The token bucket behind every limit on a rate. It has no clock: each call is told the time."""

from msgspec import Struct

_ROUNDING = 0.999  # A burst's last token must not be lost to floating-point error.


class TokenBucket(Struct, gc=False):
    """It allows `burst` tokens at once, and then `per_second`.

    Its whole state is the time at which it will be full again, so a document stores only that.
    """

    per_second: float
    burst: float
    full_at: float = float("-inf")

    def take(self, now: float, tokens: float = 1.0) -> bool:
        """Take the tokens if the bucket has them all, or else take nothing."""
        full_at = self.full_at if self.full_at > now else now
        if (full_at - now) * self.per_second + tokens * _ROUNDING > self.burst:
            return False
        self.full_at = full_at + tokens / self.per_second
        return True

    def charge(self, now: float, tokens: float) -> None:
        """Take the tokens even if that leaves a debt. A negative number gives tokens back."""
        self.full_at = (self.full_at if self.full_at > now else now) + tokens / self.per_second

    def wait(self, now: float, tokens: float = 1) -> float:
        """The seconds until the bucket will have so many tokens."""
        return max(0.0, self.full_at - now + (tokens - self.burst) / self.per_second)
