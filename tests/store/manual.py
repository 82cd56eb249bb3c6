"""Running the commands in docs/backups.md as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.casino import ROOT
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
    def __init__(self, casino):
        self._casino = casino
        heading = "On Redis" if casino.redis else "On the embedded store"
        self._backup, *self._restore = recipes(heading)

    def back_up(self):
        if self._casino.redis:
            ask(self._casino.redis, "CONFIG", "SET", "repl-diskless-sync-delay", 0)
        self._run(self._backup)

    def restore(self):
        *copying, finishing = self._restore
        if redis := self._casino.redis:
            redis.terminate()
            self._run(*copying)
            redis.start()
        return self._run(finishing)

    def _run(self, commands):
        folder, url = self._casino.folder, self._casino.store_options[1]
        return shell(
            commands, folder, DATA=folder / "data", REDIS_DIR=folder / "redis", REDIS_URL=url
        )
