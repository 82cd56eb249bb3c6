"""Running the commands in docs/backups.md as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT
from tests.support.redis_topologies import ask


def recipes(heading):
    section = (ROOT / "docs/backups.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def shell(commands, folder, status=0, **variables):
    """As if pasted: no `-e` stops it after a command that fails."""
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    result = subprocess.run(
        ["sh", "-c", commands], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr


class Manual:
    """`variables` are more of the environment, such as `UPCARD_ARCHIVE`."""

    def __init__(self, casino, **variables):
        self._casino = casino
        option, place = casino.store_options
        self._variables = {f"UPCARD_{option[2:].upper()}": place, **variables}

    def back_up(self):
        if self._casino.redis:
            ask(self._casino.redis, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        return self._run(recipes("Backing up")[0])

    def restore(self, status=0):
        return self._run(recipes("Restoring")[0], status)

    def try_out(self):
        """Into the folder `trial`."""
        return self._run(recipes("Restoring")[1])

    def _run(self, commands, status=0):
        return shell(commands, self._casino.folder, status, **self._variables)
