"""Each client, installed alone as its manual says."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.protocol.support import WIN
from tests.support import ROOT
from tests.support.environments import installed, output

pytestmark = pytest.mark.timeout(900)  # The first run downloads packages.

PROTOCOL = ROOT / "protocol"


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


@pytest.mark.slow
def test_the_packages_agree_with_the_server():
    server, client = project(ROOT), project(PROTOCOL)
    npm = json.loads((PROTOCOL / "package.json").read_text())
    assert server["version"] == client["version"] == npm["version"]
    assert set(client["dependencies"]) <= set(server["dependencies"])
    assert (PROTOCOL / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@pytest.mark.slow
def test_the_python_client_installs_in_a_few_megabytes_and_plays(house, tmp_path):
    python = installed(tmp_path / "venv", PROTOCOL)
    files = [path for path in (tmp_path / "venv/lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 4_000_000
    for _ in range(10):
        house.stack(WIN)
    assert output(python, ROOT / "examples/bot.py", house.url) == "Credits: 10050.0\n"
    output(python, "-c", "import upcard_protocol.autoplay, upcard_protocol.fairness", cwd=tmp_path)


@pytest.mark.slow
def test_the_npm_package_passes_strict_typescript_and_plays_in_node(house, tmp_path):
    shutil.copytree(PROTOCOL, tmp_path / "protocol", ignore=shutil.ignore_patterns("types"))
    app = tmp_path / "app"
    app.mkdir()
    (app / "package.json").write_text('{"type": "module"}')
    shutil.copy(Path(__file__).with_name("consumer.ts"), app)
    output("npm", "pack", "../protocol", cwd=app)
    output("npm", "install", "--offline", "--no-audit", *app.glob("*.tgz"), cwd=app)

    typescript = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    tsc = f"--package=typescript@{typescript['node_modules/typescript']['version']}"
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022"]
    output("npx", "--yes", "--prefer-offline", tsc, "tsc", *options, "consumer.ts", cwd=app)

    house.stack(WIN)
    script = "import('./consumer.js').then(it => it.play(process.argv[1])).then(JSON.stringify)"
    node = ["node", "--experimental-websocket", "-e", f"{script}.then(console.log)", house.url]
    assert json.loads(output(*node, cwd=app)) == {
        "total": 20,
        "statuses": ["connecting", "online", "reconnecting", "online", "closed"],
        "account": 10_010_00,
        "code": "insufficient_funds",
    }
