"""Backups and repairs, by the commands in docs/backups.md. tests/jobs restores them under play."""

import re
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.store.helpers import assert_counted, count_once, documented_acl_user, until
from tests.store.manual import recipes, shell
from tests.support import ROOT
from tests.support.redis_topologies import ask, info
from upcard.store.interface import ABSENT
from upcard_loadtest.servers.processes import LOOPBACK

(BACK_UP,) = recipes("Backing up")


@pytest.mark.parametrize(("user", "diskless"), [("acl", "yes"), ("default", "no")])
async def test_redis_is_backed_up_with_each_documented_url(
    connect, redis, tmp_path, tag, user, diskless
):
    url = documented_acl_user(redis)
    ask(redis, "CONFIG", "SET", "repl-diskless-sync", diskless, "repl-diskless-sync-delay", 0)
    ask(redis, "EVAL", "for i = 1, 1e5 do redis.call('SET', i, redis.sha1hex(i)) end", 0)
    ask(redis, "CONFIG", "SET", "requirepass", "p@ss")
    if user == "default":
        url = f"redis://:p%40ss@{LOOPBACK}:{redis.port}"
    await count_once(await connect(redis=url), tag)
    shell(BACK_UP, tmp_path, UPCARD_REDIS=url)
    backup = tmp_path / "casino.backup"
    check = subprocess.run(["redis-check-rdb", backup], capture_output=True, text=True)
    assert "Checksum OK" in check.stdout
    assert int(re.search(r"(\d+) keys read", check.stdout)[1]) > 100_000
    assert backup.stat().st_mode & 0o077 == 0


async def test_a_backup_that_fails_says_why_and_leaves_no_file(connect, redis, tmp_path):
    url, here = documented_acl_user(redis), tmp_path / "here"
    here.mkdir()
    store = await connect(redis=url)
    ask(redis, "ACL", "SETUSER", "upcard", "-sync", "-client|tracking")
    assert "Stop them all" in shell(BACK_UP, here, 1, UPCARD_REDIS=url)
    assert "holds no Upcard store" in shell(BACK_UP, here, 1, UPCARD_DATA=here)
    assert list(here.iterdir()) == []
    (here / "casino.backup").write_text("yesterday's")
    assert "exists" in shell(BACK_UP, here, 1, UPCARD_DATA=here)
    await store.close()
    assert "as SQLite" in shell(BACK_UP, tmp_path, UPCARD_REDIS=url)


async def test_a_document_is_saved_and_replaced_byte_for_byte(connect, redis, tmp_path):
    save, replace = recipes("Damaged documents")
    url, key = documented_acl_user(redis), "note:{a}"
    store = await connect(redis=url)
    await store.commit(key, ABSENT, b"\xc1\r\n")
    assert "password" in shell(save, tmp_path, 1, KEY=key, UPCARD_REDIS=url.replace("PASS", ""))
    assert not (tmp_path / "damaged.bin").exists()
    shell(save, tmp_path, KEY=key, UPCARD_REDIS=url)
    assert (tmp_path / "damaged.bin").read_bytes() == b"\xc1\r\n"
    (tmp_path / "repaired.bin").write_bytes(b"\x90\n")
    shell(replace, tmp_path, KEY=key, UPCARD_REDIS=url)
    assert (await store.load(key)).body == b"\x90\n"


async def test_composes_redis_plays_on_after_a_snapshot_fails(connect, redis, tmp_path, tag):
    command = YAML(typ="safe").load(ROOT / "docker-compose.yml")["services"]["redis"]["command"]
    redis.kill()
    redis.command[redis.command.index("--save") :] = command[1:]
    redis.start()
    (tmp_path / "redis/dump.rdb").mkdir()
    ask(redis, "BGSAVE")
    await until(lambda: info(redis, "persistence")["rdb_last_bgsave_status"] == "err")
    store = await connect(redis=redis.url)
    await count_once(store, tag)
    await assert_counted(store, tag, 1)
