"""Starts `python -m upcard` as a fork of a process that has imported it, in a tenth of the time.

The result is a real process, with its own id and process group.
"""

import multiprocessing
import os
import runpy
import sys
from functools import partial
from importlib import import_module

from tests.support import ROOT, analyses
from upcard.odds.analyst import Analyst
from upcard_loadtest.servers.processes import spawn

SPAWN = "upcard_loadtest.servers.processes.spawn"
CASINOS = "tests.support.stacked_server"
FORKED = ("upcard", "tests.support.")
SHORTER_WAITS = {
    "upcard.history.archive.ownership": {"BEAT_SECONDS": 0.2, "SILENT_SECONDS": 2.5},
    "upcard.jobs.drain": {"TICK_SECONDS": 0.2},
    "upcard.process.server": {"UNREADY_SECONDS": 0.1},
    "upcard.runtime.tournaments.actor": {"STEP_SECONDS": 0.1},
}

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.support.preloaded"])


class Fork(_context.Process):
    """As much of `subprocess.Popen` as the load tool uses."""

    @property
    def returncode(self):
        return self.exitcode

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        if self.exitcode is None:
            raise TimeoutError(f"Process {self.pid} did not end.")
        return self.exitcode


def fork(command, log, env, user=None, cwd=None, hurried=()):
    """In place of `spawn`. A module whose name starts with `hurried` gets the shorter waits."""
    is_ours = command[:2] == [sys.executable, "-m"] and command[2].startswith(FORKED)
    has_other_code = env.get("PYTHONPATH") not in (os.environ.get("PYTHONPATH"), str(ROOT))
    if has_other_code or not is_ours:
        return spawn(command, log, env, user, cwd)
    waits = SHORTER_WAITS if command[2].startswith(hurried) else {}
    return start(command[2:], log, log, env, cwd, waits)


fork_hurried_casinos = partial(fork, hurried=CASINOS)
fork_hurried_tools = partial(fork, hurried="upcard")


def start(arguments, stdout, stderr, env, cwd=None, waits=()):
    for file in (stdout, stderr):
        file.touch()
    child = Fork(target=_run, args=(arguments, stdout, stderr, env, cwd or ".", dict(waits)))
    child.start()
    return child


def _run(arguments, stdout, stderr, env, cwd, waits):
    os.setpgid(0, 0)
    os.chdir(cwd)
    for stream, file in enumerate((stdout, stderr), 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_APPEND), stream)
    os.environ.clear()
    os.environ.update(env)
    for module, names in waits.items():
        for name, seconds in names.items():
            assert getattr(import_module(module), name) > seconds
            setattr(import_module(module), name, seconds)
    if analyses.FOLDER in env:
        Analyst._run = analyses.sharing(Analyst._run)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
