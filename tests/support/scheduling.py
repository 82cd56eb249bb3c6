"""How a whole run is shared among workers, so that no core waits and no set-up is repeated.

A worker takes a file at a time. Tests that mostly wait start early, beside the browsers, and those
that only compute come last, where even two workers fill two cores.
"""

from xdist.scheduler import LoadFileScheduling

# Each of these goes to one worker, which has its servers to itself and needs no browser.
TOGETHER = (("tests/store/", "tests/faults/"), ("tests/loadtest/", "tests/history/archive/"))
ORDER = (
    *TOGETHER,
    "tests/web/test_tournament.py",
    ("tests/web/test_access.py", "tests/web/test_frames.py"),
    "tests/web/",
    "tests/admin/test_console.py",
    ("tests/admin/", "tests/jobs/", "tests/process/", "tests/test_"),
    ("tests/api/", "tests/money/", "tests/protocol/"),
    ("tests/study/", "tests/odds/"),
    "",
)


def place_of(item):
    return next(place for place, start in enumerate(ORDER) if item.nodeid.startswith(start))


class Scheduling(LoadFileScheduling):
    def _split_scope(self, nodeid):
        folders = next((it for it in TOGETHER if nodeid.startswith(it)), None)
        return folders[0] if folders else super()._split_scope(nodeid)
