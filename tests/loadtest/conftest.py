import pytest

from tests.support.casino import Casino
from tests.support.forking import SPAWN, fork_hurried_tools


@pytest.fixture(scope="package")
def load_casino(tmp_path_factory):
    """One casino for these tests. A test uses up each shoe that it stacks."""
    with Casino(tmp_path_factory.mktemp("load")) as casino:
        casino.serve("--no-rate-limits")
        yield casino


@pytest.fixture(scope="package")
def server(load_casino):
    return load_casino.servers[0]


@pytest.fixture(autouse=True)
def in_pytests_process(monkeypatch):
    """The tool tunes its own process, and starts dozens of servers."""
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    monkeypatch.setattr(SPAWN, fork_hurried_tools)
