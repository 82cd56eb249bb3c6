"""A disposable PostgreSQL on loopback, for the archive."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from upcard_loadtest.servers.processes import (
    LOOPBACK,
    START_SECONDS,
    Process,
    StartFailed,
    free_port,
)

OPTIONS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "dynamic_shared_memory_type": "mmap",  # So that a kill leaves nothing outside its folder.
}


def postgres_programs() -> Path:
    """The folder of PostgreSQL's programs, which Debian keeps off PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[-1:], shutil.which("initdb")]
    if found[0] is None:
        raise StartFailed("PostgreSQL's initdb is not on PATH. On Debian: apt install postgresql")
    return Path(found[0]).resolve().parent


class PostgresProcess(Process):
    """Use it in a `with`, which removes its files. It refuses root, so then it runs as `nobody`."""

    def __init__(self, **settings: str) -> None:
        self._programs, port = postgres_programs(), free_port()
        # Another user can reach this folder, and unlike /tmp it is never in memory.
        self._folder = Path(tempfile.mkdtemp(prefix="upcard-postgres-", dir="/var/tmp"))
        settings = OPTIONS | settings | {"port": str(port)}
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [str(self._programs / "postgres"), "-D", str(self._folder / "data"), *options]
        super().__init__(command, port, self._folder / "postgres.log")
        self.user = "nobody" if os.geteuid() == 0 else None
        self.password = secrets.token_hex(16)
        self.url = self.url_of("postgres")

    def url_of(self, database: str) -> str:
        return f"postgresql://upcard:{self.password}@{LOOPBACK}:{self.port}/{database}"

    def __exit__(self, *exception: object) -> None:
        if self.running:
            self.resume()
            os.kill(self.pid, signal.SIGQUIT)  # Unlike a kill, this frees its shared memory.
            with suppress(psutil.TimeoutExpired):
                psutil.Process(self.pid).wait(START_SECONDS)
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self) -> None:
        if not (self._folder / "data").exists():
            self._create()
        super().start()

    def is_ready(self) -> bool:
        command = [str(self._programs / "pg_isready"), "-q", "-h", LOOPBACK, "-p", str(self.port)]
        return super().is_ready() and subprocess.run([*command, "-U", "upcard"]).returncode == 0

    def pause(self) -> None:
        super().pause()
        self._signal_children(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal_children(signal.SIGCONT)
        super().resume()

    def kill(self) -> None:
        if self.running:
            super().pause()  # So that it starts no more children.
            for child in self._signal_children(signal.SIGKILL):
                # A new server refuses the folder until they have all ended.
                with suppress(psutil.NoSuchProcess):
                    while child.status() != psutil.STATUS_ZOMBIE:
                        time.sleep(0.001)
        super().kill()

    def _signal_children(self, number: int) -> list[psutil.Process]:
        """PostgreSQL's children have process groups of their own, so each is signalled."""
        children = psutil.Process(self.pid).children()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)
        return children

    def _create(self) -> None:
        (self._folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self._folder, self.user)
            shutil.chown(self._folder / "password", self.user)
        command = [str(self._programs / "initdb"), "data", "--no-sync", "--no-locale", "-E", "UTF8"]
        command += ["--username=upcard", "--pwfile=password", "--auth=scram-sha-256"]
        made = subprocess.run(
            command, cwd=self._folder, user=self.user, capture_output=True, text=True
        )
        if made.returncode:
            shutil.rmtree(self._folder)
            raise StartFailed(f"initdb failed:\n{made.stderr}")
