"""How a whole run is shared among five workers, so that no core waits and no set-up is repeated.

Two workers start on tests that mostly wait, and two on the browser's, a file at a time. The fifth
only computes, which fills the moments when all the others are waiting. Tests marked `timing` come
last, side by side, and start only when every other test has ended.
"""

import fcntl
import os
from pathlib import Path

import pytest
from xdist.scheduler import LoadGroupScheduling

# Each of these goes to one worker, which has its servers to itself and needs no browser.
TOGETHER = (
    ("tests/store/", "tests/faults/"),
    ("tests/loadtest/", "tests/history/archive/"),
    ("tests/simulation/", "tests/study/", "tests/odds/", "tests/protocol/", "tests/api/"),
)
ORDER = (
    *TOGETHER,
    "tests/web/test_tournament.py",
    ("tests/web/test_access.py", "tests/web/test_frames.py"),
    "tests/web/",
    "tests/admin/test_console.py",
    ("tests/admin/", "tests/jobs/", "tests/process/", "tests/test_"),
    "",
)
TIMING = "@timing"  # What xdist's scheduler adds to the id of a test in that group.


def place_of(nodeid):
    return next(place for place, start in enumerate(ORDER) if nodeid.startswith(start))


def is_timing(item):
    return item.get_closest_marker("timing") is not None


class Scheduling(LoadGroupScheduling):
    """The controller's part: which tests go together, and to whom."""

    def _split_scope(self, nodeid):
        place = place_of(nodeid)
        if nodeid.endswith(TIMING):
            return f"{place}{TIMING}"
        return str(place) if place < len(TOGETHER) else nodeid.partition("::")[0]

    def _assign_work_unit(self, node):
        is_last = next(iter(self.workqueue)).endswith(TIMING)
        super()._assign_work_unit(node)
        if is_last and any(it is not node and not it.shutting_down for it in self.nodes):
            node.shutdown()  # Otherwise the first free worker would take every timing test.


class WorkerOrder:
    """A worker's part. It holds a shared lock for as long as it has other tests than `timing`."""

    def __init__(self, config):
        self._lock = os.open(Path(config.option.basetemp).parent, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_SH)

    def pytest_itemcollected(self, item):
        if is_timing(item):
            item.add_marker(pytest.mark.xdist_group("timing"))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items.sort(key=lambda it: (is_timing(it), place_of(it.nodeid)))

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # The wait is no part of the test's time limit.
    def pytest_runtest_protocol(self, item):
        if is_timing(item):
            for operation in (fcntl.LOCK_UN, fcntl.LOCK_EX, fcntl.LOCK_UN):
                fcntl.flock(self._lock, operation)
        return (yield)

    def pytest_sessionfinish(self):
        os.close(self._lock)  # The process itself stays until every worker has finished.
