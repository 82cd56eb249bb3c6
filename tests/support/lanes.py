"""Which tests `scripts/test --quick` leaves out.

A test is slow if it starts a process, waits in real time or computes for half a second. Most such
tests show it by their folder, fixtures or parameters. The rest have `@pytest.mark.slow`.
"""

from tests.support import ROOT

TESTS = ROOT / "tests"
FOLDERS = tuple(
    f"{TESTS / it}/" for it in ("faults", "loadtest/bench", "loadtest/chaos", "simulation", "web")
)
FIXTURES = {
    *("redis", "standalone", "cluster", "failover", "postgres", "playwright"),
    *("redis_casino", "each_casino", "load_casino", "real_server"),
}
PARAMETERS = ("redis", "standalone", "cluster", "javascript")


def is_slow(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return (
        str(item.path).startswith(FOLDERS)
        or not FIXTURES.isdisjoint(item.fixturenames)
        or any(isinstance(it, str) and it in PARAMETERS for it in parameters)
    )
