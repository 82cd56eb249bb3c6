import asyncio
import gc
import os
from unittest.mock import patch

import pytest
from hypothesis import settings

from tests.support import analyses
from tests.support.archive import archive_url, open_archived, postgres  # noqa: F401
from tests.support.casino import Casino
from tests.support.forking import SPAWN, fork
from tests.support.lanes import is_slow
from tests.support.memory import memory  # noqa: F401
from tests.support.scheduling import Scheduling, WorkerOrder
from tests.support.virtual_loop import VirtualLoop

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # More would only spin, beside the other workers.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def is_whole_run(config):
    return config.getvalue("dist") == "loadgroup"


def pytest_configure(config):
    for marker in (
        "virtual: runs on VirtualLoop, as a test with the `memory` fixture does",
        "slow: is left out of `scripts/test --quick`; see support/lanes.py",
        "timing: depends on real time, so it runs when the machine is quiet",
        "logs_tracebacks: the casino in memory is expected to log one",
    ):
        config.addinivalue_line("markers", marker)
    if is_whole_run(config) and hasattr(os, "SCHED_BATCH"):
        # Workers and all that they start then interrupt each other less, which saves CPU.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    if getattr(config.option, "loadgroup", False):  # xdist sets this in such a run's workers.
        config.pluginmanager.register(WorkerOrder(config))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests last for the whole run, so looking for garbage among them is waste."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


def pytest_sessionfinish():
    gc.freeze()


def pytest_itemcollected(item):
    if is_slow(item):
        item.add_marker("slow")


def pytest_xdist_make_scheduler(config, log):
    return Scheduling(config, log) if is_whole_run(config) else None


def pytest_asyncio_loop_factories(item):
    is_virtual = "memory" in item.fixturenames or item.get_closest_marker("virtual")
    return {"virtual": VirtualLoop} if is_virtual else {"real": asyncio.new_event_loop}


@pytest.fixture(scope="session", autouse=True)
def forked_servers():
    """The tests start hundreds of servers, and most of a start is its imports."""
    with patch(SPAWN, fork):
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_analyses(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "analyses"
    folder.mkdir(exist_ok=True)
    with patch.dict(os.environ, {analyses.FOLDER: str(folder)}):
        yield


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path, "sqlite") as casino:
        yield casino


@pytest.fixture
def redis_casino(tmp_path):
    with Casino(tmp_path, "redis") as casino:
        yield casino


@pytest.fixture(params=["sqlite", "redis"])
def each_casino(request, tmp_path):
    with Casino(tmp_path, request.param) as casino:
        yield casino
