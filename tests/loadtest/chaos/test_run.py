import asyncio
import os
import re
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.load_tool import upcard_load
from upcard_loadtest.bots.bot import Bot

ONLY_CRASHES = ("--promotions=0", "--rollbacks=0", "--greedy=0")
TINY = ("--actions=100", "--kills=0", "--players=4", "--servers=1")
THE_REST = ("--promotions=1", "--rollbacks=1", "--greedy=1")
FIRST_ENTRANT = 2  # Of ten bots.


def chaos(*options):
    return upcard_load("chaos", "--json", "--seed", 5, *ONLY_CRASHES, *options)


@pytest.fixture
def sabotaged(monkeypatch):
    """A run with only the faults that its options ask for, and cuts of connections."""
    monkeypatch.setattr("upcard_loadtest.chaos.schedule.BETWEEN_KILLS", ("cut_all",))
    monkeypatch.setattr("upcard_loadtest.chaos.schedule.LONGEST_HOLD_SECONDS", 0.5)
    monkeypatch.setattr("upcard_loadtest.chaos.injector.ROLL_CALL_SECONDS", 0)

    def violations(sabotage, *options):
        done = chaos(f"--sabotage={sabotage}", *options)
        assert done.returncode == 1
        return "\n".join(done.result["violation_examples"])

    return violations


def test_nothing_is_lost_or_doubled_through_cuts_pauses_kills_failovers_and_greed(monkeypatch):
    monkeypatch.setattr("upcard_loadtest.chaos.injector.GREEDY_SECONDS", 0.5)
    done = chaos("--actions", 2000, "--kills", 3, "--players", 20, "--archive", *THE_REST)
    result = done.result
    assert (done.returncode, result["violation_examples"]) == (0, [])
    assert result["actions"] >= 2000
    assert (result["faults"]["kill_server"], result["faults"]["kill_redis"]) == (2, 1)
    assert result["faults"]["kill_archive"] == 2
    assert result["logged_rounds_compared"] == result["rounds"] > 0
    assert (result["faults"]["promote_redis"], result["faults"]["greed"]) == (1, 1)
    assert result["tournament_rounds_compared"] > result["tournaments"] >= 3
    assert result["payments"].keys() >= {"deposit", "withdrawal", "sent again"}
    assert result["rolled_back_rounds"]["lost"] > 0
    assert (result["audit_status"], result["first_server_traceback"]) == (0, None)


def test_a_server_without_the_duplicate_check_is_caught(sabotaged):
    assert "was applied, and then got" in sabotaged("no-duplicate-check", *TINY[1:])


def test_a_server_that_replies_before_the_commit_is_caught(sabotaged):
    options = ("--actions=1500", "--kills=3", "--players=8", "--servers=1")
    assert re.search(": (version|seed|seq): ", sabotaged("reply-before-commit", *options))


def test_a_server_that_does_not_wait_for_its_replica_is_caught(sabotaged):
    assert re.search("(?m)^bot ", sabotaged("no-replica-wait", "--promotions=1", *TINY))


def test_a_server_that_deals_from_a_revealed_seed_after_a_rollback_is_caught(sabotaged):
    assert "among rollbacks: seed: " in sabotaged("no-rewind", "--rollbacks=1", *TINY)


def test_a_server_that_ignores_idempotency_keys_is_caught(sabotaged):
    assert ": payment: " in sabotaged("no-idempotency-key", *TINY, "--actions=1500")


def test_a_last_round_that_waits_for_no_other_table_is_caught(sabotaged, monkeypatch):
    async def timed(bot, send, timed=Bot.timed):
        if bot.number == FIRST_ENTRANT:  # Tables that kept in step would have nothing to wait for.
            await asyncio.sleep(0.1)
        await timed(bot, send)

    monkeypatch.setattr(Bot, "timed", timed)
    assert "the last round opened before" in sabotaged("no-hand-for-hand", *TINY, "--players=10")


def test_sigterm_ends_a_background_run_with_its_processes_and_files(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "upcard_loadtest", "chaos", *TINY[2:], "--greedy=0"],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # As a shell's `&` does.
    ) as run:
        assert b"actions" in run.stderr.readline()
        children = psutil.Process(run.pid).children()
        run.terminate()
        assert b"Aborted" in run.stderr.read()
    assert children
    assert not any(child.is_running() for child in children)
    assert not list(tmp_path.glob("*/run-*"))
