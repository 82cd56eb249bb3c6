import re
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import ROOT
from tests.support.wire import at_private_table
from upcard_loadtest.servers.processes import ServerProcess


@pytest.mark.slow
async def test_wheel_serves_the_game_and_its_page(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    packages = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"upcard", "upcard_protocol", "upcard_loadtest"}

    env = {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "import upcard; print(upcard.__file__)"]
    assert subprocess.check_output(where, env=env, text=True).startswith(str(site))
    with ServerProcess(tmp_path, "--data", str(tmp_path / "data"), env=env) as server:
        for rules in ("american", "atlantic-city"):
            assert (await at_private_table(server, rules=rules)).balance == 10_000
        with build_opener(ProxyHandler({})).open(server.http) as page:
            assets = re.findall(r'"(/assets/[^"]+\.(?:js|css))"', page.read().decode())
        assert assets
        assert {server.status(path) for path in [*assets, "/client/client.js"]} == {200}
