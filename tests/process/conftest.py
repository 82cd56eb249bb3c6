import pytest

from tests.support.casino import Casino
from tests.support.host import hosted


@pytest.fixture(scope="module", params=["tuned", "asgi"])
def url(request, tmp_path_factory):
    """The socket of `upcard serve`, and then of a casino mounted under stock uvicorn."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "asgi":
        with hosted("starlette", "/games/blackjack", data=folder, rate_limits=False) as host:
            yield host.url
    else:
        with Casino(folder) as casino:
            server = casino.serve("--no-rate-limits")
            yield server.url
            assert "Traceback" not in server.output()
