"""`upcard.create_app`, in a host's application. tests/web/test_embedding.py has the browser."""

import asyncio
import gc
import logging
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

import upcard
from tests.support.host import hosted
from tests.support.wire import Player, at_private_table, at_shared_table
from upcard.errors import BadInput
from upcard.settings.model import Settings
from upcard.store.connect import open_store
from upcard.store.documents import get
from upcard.table.snapshot import TABLES

fetch = build_opener(ProxyHandler({})).open


@pytest.mark.slow
def test_importing_the_package_imports_none_of_the_server():
    program = "import sys, upcard; print([it for it in sys.modules if it.startswith('upcard')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['upcard']\n"


async def test_the_hosts_signals_logging_and_collector_are_left_alone(tmp_path):
    def process_settings():
        loggers = [logging.getLogger(name) for name in ("", "upcard", "uvicorn.error")]
        return (
            [signal.getsignal(number) for number in signal.valid_signals()],
            [(it.level, list(it.handlers), list(it.filters)) for it in loggers],
            (gc.isenabled(), gc.get_threshold()),
        )

    before, tasks, frozen = process_settings(), asyncio.all_tasks(), gc.get_freeze_count()
    casino = upcard.create_app(data=tmp_path)
    for _ in range(2):  # It lets go of its store, so it can start again.
        async with casino.lifespan(None):
            await asyncio.sleep(0.01)
            assert process_settings() == before
            assert 0 < gc.get_freeze_count() <= frozen  # A frozen object can still be freed.
        assert asyncio.all_tasks() == tasks


async def test_a_host_that_forgets_the_lifespan_is_told(tmp_path):
    with pytest.raises(RuntimeError, match=r"lifespan=casino\.lifespan"):
        await upcard.create_app(data=tmp_path)({"type": "http"}, None, None)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"max_stakes": 5}, "Did you mean `max_stake`"),
        ({"max_stake": "many"}, "create_app: `max_stake`"),
        ({"base_path": "blackjack"}, "like /blackjack"),
        ({"base_path": '/a"><script>'}, "like /blackjack"),
        ({"rules": {"mine": {"decks": 9}}}, "rules.mine"),
        ({"config": "no-such-file.toml"}, "no-such-file.toml"),
    ],
)
def test_a_bad_keyword_is_named(keywords, cause):
    with pytest.raises(BadInput, match=cause):
        upcard.create_app(**keywords)


async def test_served_by_itself_with_keywords_over_a_file_and_stopped(tmp_path):
    config = tmp_path / "upcard.toml"
    config.write_text('data = "casino"\nstarting_credits = 7\nmax_stake = 50\n')
    with hosted("none", "", config=str(config), starting_credits=900) as host:
        player = await at_private_table(host.url)
        assert player.welcome["account"] == 90_000
        assert player.welcome["house"]["rule_sets"][0]["max_stake"] == 5000
    assert await player.close_code() == 1012


async def test_sweeps_run_in_a_mounted_casino(tmp_path):
    quickly = {"empty_table_days": 1e-5, "expiry_sweep_seconds": 0.2}
    with hosted("starlette", "/a/b", data=tmp_path, **quickly) as host:
        [player] = await at_shared_table(host.url)
        store = await open_store(Settings(data=str(tmp_path)), serving=False)
        assert await get(store, TABLES, player.table)
        await player.leave()
        while await get(store, TABLES, player.table):
            await asyncio.sleep(0.1)
        await store.close()


def test_a_mount_path_with_a_parameter_stays_text_in_the_page(tmp_path):
    with hosted("starlette", "/{club}/play", data=tmp_path) as host:
        page = fetch(f"{host.origin}/%22%3E%3Cb%3E/play/").read().decode()
    assert 'data-base-path="/%22%3E%3Cb%3E/play"' in page
    assert "<b>" not in page


async def test_a_base_path_may_be_like_one_of_the_casinos_own_paths(tmp_path):
    with hosted("none", "", data=tmp_path, base_path="/play/") as host:
        for path in ("/play", "/play/", "/play/play/american", "/", "/play/american"):
            assert b'data-base-path="/play"' in fetch(host.origin + path).read()
        for path in ("/play/ws", "/ws"):
            player = await Player(host.url.replace("/ws", path)).hello()
            await player.socket.close()
