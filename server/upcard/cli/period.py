"""The `--since` and `--until` of an operator's command."""

from datetime import UTC, datetime

from upcard.errors import BadInput


def period_ms(since: str | None, until: str | None) -> tuple[int | None, int | None]:
    since_ms, until_ms = _milliseconds(since, "--since"), _milliseconds(until, "--until")
    if since_ms is not None and until_ms is not None and since_ms >= until_ms:
        raise BadInput("--since must be before --until, which is not included.")
    return since_ms, until_ms


def _milliseconds(text: str | None, option: str) -> int | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise BadInput(
            f"{option}: {text!r} is not a time such as 2026-03-01 or 2026-03-01T18:30+01:00."
        ) from None
