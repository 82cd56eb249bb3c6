"""The page's code is served without its comments, and is otherwise as written."""

import json
import subprocess

import pytest

from tests.support import ROOT
from upcard.api.site.bundle import read_folder

FOLDERS = ("server/upcard/web", "server/upcard/admin/console", "protocol/upcard_protocol/js")
CHANGED = """
const { tokenize } = require("espree");
const tokens = (code) => JSON.stringify(tokenize(code, { ecmaVersion: "latest", loc: true })
    .map((it) => [it.value, it.loc.start.line]));
const files = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(files.filter(([, a, b]) => tokens(a) !== tokens(b)).map(([name]) => name).join());
"""


@pytest.mark.slow
def test_every_script_keeps_its_tokens_and_their_lines():
    files = [
        (name, (ROOT / name).read_text(), served.decode())
        for folder in FOLDERS
        for name, served in read_folder(ROOT / folder, folder).items()
        if name.endswith(".js")
    ]
    run = subprocess.run(
        ["node", "-e", CHANGED], input=json.dumps(files), cwd=ROOT, capture_output=True, text=True
    )
    assert (run.stdout.strip(), run.stderr) == ("", "")
    assert all((source == served) for name, source, served in files if "/vendor/" in name)
    assert not any("@typedef" in served for name, _, served in files if "/vendor/" not in name)
