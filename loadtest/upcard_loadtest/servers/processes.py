"""Servers on loopback that a test or a run starts itself, and ends by their ids."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import SystemRandom
from typing import Self

LOOPBACK = "127.0.0.1"
START_SECONDS = 60


class StartFailed(Exception):
    pass


def free_port() -> int:
    """A port below the ephemeral range, so no client takes it while its server restarts.

    Holding the UDP port of the same number keeps other callers, in any process, from picking it.
    """
    claim = socket.socket(type=socket.SOCK_DGRAM)
    while True:
        port = SystemRandom().randrange(10_000, 32_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK, port))
            claim.bind((LOOPBACK, port))
            atexit.register(claim.close)
            return port


def _environment(own: Mapping[str, str]) -> dict[str, str]:
    """The caller's own settings are left out, since they may name a real store."""
    return {name: it for name, it in os.environ.items() if not name.startswith("UPCARD_")} | dict(
        own
    )


def spawn(
    command: list[str], log: Path, env: dict[str, str], user: str | None, cwd: Path | None = None
) -> "subprocess.Popen[bytes]":
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=env,
            process_group=0,
            user=user,
            cwd=cwd,
        )


def run_upcard(
    folder: Path, *arguments: str, env: Mapping[str, str] | None = None, module: str = "upcard"
) -> tuple[int, str]:
    """Run a command to its end in that folder. Gives its exit status and output."""
    with tempfile.NamedTemporaryFile("r", dir=folder) as log:
        command = [sys.executable, "-m", module, *arguments]
        child = spawn(command, Path(log.name), _environment(env or {}), None, folder)
        try:
            return child.wait(), log.read().strip()
        finally:
            child.kill()


class Process:
    """A child that listens on `port`, and can be started again after it has ended."""

    def __init__(
        self, command: Sequence[str], port: int, log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.command = list(command)
        self.port = port
        self.log = log
        self.env = dict(env or {})
        self.user: str | None = None
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        assert self._child is not None, "not started"
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        """Start it, and block until it is ready."""
        self._child = spawn(self.command, self.log, _environment(self.env), self.user)
        give_up = time.monotonic() + START_SECONDS
        while not self.is_ready():
            if not self.running or time.monotonic() > give_up:
                self.kill()
                raise StartFailed(f"{self.command[0]} did not start:\n{self.output()[-2000:]}")
            time.sleep(0.01)

    def is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def pause(self) -> None:
        os.killpg(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        os.killpg(self.pid, signal.SIGCONT)

    def kill(self) -> None:
        """SIGKILL it, with any workers."""
        if self._child is not None and self._child.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            self._child.wait()

    def terminate(self, seconds: float = 20) -> int:
        """SIGTERM it, and give its exit status."""
        assert self._child is not None, "not started"
        self._child.terminate()
        return self._child.wait(seconds)


class RedisProcess(Process):
    """A redis-server that loses no acknowledged write, unless `options` say otherwise."""

    def __init__(self, folder: Path, *options: str, port: int | None = None) -> None:
        program = shutil.which("redis-server")
        if program is None:
            raise StartFailed("redis-server is not on PATH. On Debian: apt install redis-server")
        folder.mkdir(parents=True, exist_ok=True)
        port = port or free_port()
        command = [program, "--bind", LOOPBACK, "--port", str(port), "--dir", str(folder)]
        command += ["--save", "", "--appendonly", "yes", "--appendfsync", "always", *options]
        super().__init__(command, port, folder / "redis.log")
        self.url = f"redis://{LOOPBACK}:{port}"

    def moved_to(self, port: int) -> None:
        """Follow a `CONFIG SET port`, at the next start too."""
        self.command[self.command.index("--port") + 1] = str(port)
        self.port, self.url = port, f"redis://{LOOPBACK}:{port}"

    def is_ready(self) -> bool:
        try:
            with socket.create_connection((LOOPBACK, self.port), timeout=1) as link:
                link.sendall(b"PING\r\n")
                return link.recv(64).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False


class ServerProcess(Process):
    """`upcard serve`, with the store and any other options in `arguments`."""

    def __init__(
        self,
        folder: Path,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        module: str = "upcard",
        python: Path | str = sys.executable,
        port: int | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        port = port or free_port()
        command = [str(python), "-m", module, "serve", "--port", str(port), *arguments]
        super().__init__(command, port, folder / f"server-{port}.log", env)
        self.url = f"ws://{LOOPBACK}:{port}/ws"
        self.http = f"http://{LOOPBACK}:{port}"

    def status(self, path: str) -> int | None:
        """The HTTP status of a GET, or None if there was no answer."""
        link = HTTPConnection(LOOPBACK, self.port, timeout=5)
        try:
            link.request("GET", path)
            return link.getresponse().status
        except (OSError, HTTPException):
            return None
        finally:
            link.close()

    def is_ready(self) -> bool:
        return self.status("/healthz") == 200
