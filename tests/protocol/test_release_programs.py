"""The programs in the docs of 0.2.0 against today's server, on its libraries and on today's."""

import json
import re
import sys

import pytest

from tests.support import ROOT
from tests.support.environments import output
from upcard_loadtest.servers.processes import Process, free_port
from upcard_loadtest.servers.release import install_release

pytestmark = pytest.mark.timeout(900)  # The first run downloads the release's dependencies.

INSURANCE_AND_A_WIN = "TS AH TD 8C"


@pytest.fixture(scope="module")
def source():
    return install_release().parents[2]


@pytest.fixture(params=["0.2.0", "today"])
def libraries(request, source):
    """A Python, and the folder of the JavaScript modules."""
    python, root = (
        (install_release(), source) if request.param != "today" else (sys.executable, ROOT)
    )
    return python, root / "protocol/upcard_protocol/js"


def listing(page, language):
    return re.search(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)[1]


@pytest.mark.slow
def test_the_bot(house, source, libraries):
    for _ in range(10):
        house.stack(INSURANCE_AND_A_WIN)
    bot = listing(source / "docs/clients.md", "python")
    assert output(libraries[0], "-c", bot, house.url) == "Credits: 10050.0\n"


@pytest.mark.slow
def test_the_autoplay_example(house, source, libraries):
    *rounds, end = output(libraries[0], source / "examples/autoplay.py", house.url).splitlines()
    assert rounds and all(line.endswith("fair shuffle: True") for line in rounds)
    assert end == f"Stopped by: {'rounds' if len(rounds) == 20 else 'loss_limit'}"


@pytest.mark.slow
def test_the_javascript(house, source, libraries):
    program = listing(source / "docs/clients.md", "js").replace("/client", libraries[1].as_uri(), 1)
    page = f"const location = new URL({house.servers[0].http!r});\n"
    house.stack(INSURANCE_AND_A_WIN)
    printed = output(
        "node", "--experimental-websocket", "--input-type=module", "-e", page + program
    )
    assert printed.splitlines()[-1] == "Credits: 10005"


@pytest.mark.slow
def test_the_study_session(source):
    output(sys.executable, "-m", "doctest", source / "docs/study.md")


@pytest.mark.slow
def test_the_mounted_casino(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "host.py").write_text(listing(source / "docs/embedding.md", "python"))
    port = free_port()
    uvicorn = [sys.executable, "-m", "uvicorn", "host:app", "--port", str(port)]
    with Process(uvicorn, port, tmp_path / "log"):
        url = f"ws://127.0.0.1:{port}/games/blackjack/ws"
        assert output(install_release(), source / "examples/bot.py", url).startswith("Credits:")


@pytest.mark.slow
def test_the_load_tools_scenario(house, source, libraries, tmp_path):
    script = tmp_path / "scenario.py"
    script.write_text(listing(source / "docs/load-testing.md", "python"))
    options = ["--url", house.url, "--players", 2, "--seconds", 60, "--ramp-up", 0, "--json"]
    printed = output(libraries[0], "-m", "upcard_loadtest", "run", "--script", script, *options)
    result = json.loads(printed)
    assert (result["rounds"], result["violations"]) == (20, 0)
