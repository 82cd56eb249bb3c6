import pytest

from tests.support.casino import Casino


@pytest.fixture(scope="module")
def lasting_casino(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("casino")) as casino:
        casino.serve("--no-rate-limits", bet_seconds=600, offer_seconds=600, decision_seconds=600)
        yield casino


@pytest.fixture
def server(lasting_casino):
    """One server for a whole module, with no deadline in reach. It must log no traceback."""
    yield lasting_casino.servers[0]
    assert "Traceback" not in lasting_casino.servers[0].output()


@pytest.fixture
def stack(lasting_casino):
    return lasting_casino.stack
