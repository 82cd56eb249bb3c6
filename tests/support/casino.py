"""Real server processes on one real store."""

import itertools
import os
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from tests.support import ROOT, forking
from upcard_loadtest.servers.processes import RedisProcess, ServerProcess


def upcard(*arguments):
    """Run the `upcard` command to its end."""
    command = ["upcard", *map(str, arguments)]
    with TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        child = forking.start(command, stdout, stderr, dict(os.environ))
        try:
            status = child.wait(120)
        finally:
            child.kill()
        return CompletedProcess(command, status, stdout.read_text(), stderr.read_text())


class Casino:
    """`store` is "sqlite", "redis", or the URL of a Redis that the test runs itself.

    `port` is the first server's.
    """

    def __init__(self, folder, store="sqlite", port=None):
        self.folder, self._port = folder, port
        self.servers = []
        self.redis = None
        self._shoes = folder / "shoes"
        self._shoes.mkdir(parents=True)
        self._stacks = itertools.count()
        if store == "sqlite":
            self.store_options = ["--data", str(folder / "data")]
        elif store == "redis":
            self.redis = RedisProcess(folder / "redis")
            self.redis.start()
            self.store_options = ["--redis", self.redis.url]
        else:
            self.store_options = ["--redis", store]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in filter(None, [*self.servers, self.redis]):
            process.kill()

    def serve(self, *options, **settings):
        """Start a server. `serve(bet_seconds=1)` sets UPCARD_BET_SECONDS."""
        env = {f"UPCARD_{name.upper()}": str(value) for name, value in settings.items()}
        env |= {"STACKED_SHOES": str(self._shoes), "PYTHONPATH": str(ROOT)}
        server = ServerProcess(
            self.folder,
            *self.store_options,
            *options,
            env=env,
            module=forking.CASINOS,
            port=None if self.servers else self._port,
        )
        self.servers.append(server)
        server.start()
        return server

    def stack(self, cards, table="any"):
        """Put cards, such as "TS AH 9D KC", on top of the next shoe dealt. END empties it."""
        (self._shoes / f"waiting.{table}.{next(self._stacks):06}").write_text(cards)

    def abandon_tables(self):
        """A shared table deals when its clock runs out, and must not take a later test's stack."""
        for file in self._shoes.glob("entered.*"):
            file.rename(file.with_stem("abandoned"))
        for file in self._shoes.glob("waiting.*"):
            file.unlink()

    def run(self, command, *arguments):
        """Run an operator's command, such as `audit`, on this store."""
        return upcard(command, *self.store_options, *arguments)
