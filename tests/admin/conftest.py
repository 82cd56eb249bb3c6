from types import SimpleNamespace

import pytest

from tests.support.admin import KEY, Operator
from tests.support.casino import Casino
from tests.support.site import BY_SECRET

SETTINGS = {"bet_seconds": 600, "offer_seconds": 600, "decision_seconds": 600, **BY_SECRET}


@pytest.fixture(scope="session")
def houses(tmp_path_factory):
    """On Redis, the players' `server` is another process than the operator's `own`."""
    made = {}

    def house(store):
        if store not in made:
            casino, operator = Casino(tmp_path_factory.mktemp(store), store), Operator()
            made[store] = it = SimpleNamespace(casino=casino, operator=operator, store=store)
            options = ("--no-rate-limits",)
            it.own = casino.serve(*options, log_level="debug", **SETTINGS, **operator.settings)
            it.server = casino.serve(*options, **SETTINGS) if store == "redis" else it.own
        return made[store]

    yield house
    for it in made.values():
        it.casino.__exit__()


def watched(house):
    yield house
    for server in house.casino.servers:
        assert "Traceback" not in server.output()
        assert KEY not in server.output()


@pytest.fixture(params=["sqlite", "redis"])
def house(request, houses):
    yield from watched(houses(request.param))


@pytest.fixture
def embedded(houses):
    yield from watched(houses("sqlite"))


@pytest.fixture
def spread(houses):
    yield from watched(houses("redis"))
