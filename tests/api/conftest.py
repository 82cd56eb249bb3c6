import logging

import pytest


@pytest.fixture
async def server(memory):
    """In memory, with no limits and no deadline in reach."""
    clocks = {"bet_seconds": 600, "offer_seconds": 600, "decision_seconds": 600}
    return await memory.serve(rate_limits=False, **clocks)


@pytest.fixture
def stack(memory):
    return memory.stack


@pytest.fixture
def logged(caplog):
    """Gives all that the servers have logged, at any level, with each record's fields."""
    caplog.set_level(logging.DEBUG, "upcard")
    return lambda: repr([vars(it) for it in caplog.records if it.name.startswith("upcard")])
