from collections import Counter
from typing import get_args

from upcard_loadtest.chaos.schedule import LinkFault, ProcessFault, schedule


def test_a_seed_decides_the_schedule():
    assert (
        schedule(1, 10_000, 5, 1, 1) == schedule(1, 10_000, 5, 1, 1) != schedule(2, 10_000, 5, 1, 1)
    )


def test_a_schedule_has_the_kills_asked_for_and_every_kind_of_fault_under_play():
    faults = schedule(1, 100_000, 200, promotions=3, greedy=8)
    kinds = Counter(fault.kind for fault in faults)
    assert kinds["kill_server"] + kinds["kill_redis"] == 200
    assert set(kinds) == {*get_args(LinkFault), *get_args(ProcessFault), "greed"}
    assert (kinds["promote_redis"], kinds["greed"]) == (3, 8)
    assert all(fault.after_actions < 100_000 for fault in faults)
