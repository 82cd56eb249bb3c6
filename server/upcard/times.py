"""Times of day: how the protocol writes one, and when a stored one can't be right."""

from datetime import UTC, datetime

MOST_AHEAD_SECONDS = 120  # No rule stores a time that is more than a minute ahead.


def is_from_fast_clock(stored: float, now: float) -> bool:
    """Whether a time was stored by a clock that has since been set back.

    Its reader then ignores it, or would wait for the clock to catch up. The guard against a clock
    that jumps forward is `runtime/clock.py`.
    """
    return stored > now + MOST_AHEAD_SECONDS


def rfc_3339(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
