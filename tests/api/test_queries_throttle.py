import asyncio

import pytest

from upcard.api import throttle


@pytest.mark.parametrize(("enabled", "expected"), [(True, [0, 1, 2]), (False, [])])
async def test_pages_wait_their_turn_unless_limits_are_lifted(monkeypatch, enabled, expected):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(throttle, "monotonic", lambda: 100.0)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    pages = throttle.Throttle(enabled)
    for _ in range(3):
        await pages.wait_to_send(throttle.BYTES_PER_SECOND)
    assert waits == expected
