"""The archive that release 0.2.0 made, in tests/data."""

import re
import secrets
import subprocess

import pytest

from tests.history.visiting import follow
from tests.support import ROOT, pinned
from tests.support.archive import connect, drain_all, new_database, sql
from upcard.errors import BadInput
from upcard.history.archive.errors import NotOwner
from upcard.history.archive.link import LINKS
from upcard.store import documents
from upcard_loadtest.servers.postgres import postgres_programs

ROUNDS = len((pinned.DATA / "format-2.archive.export.jsonl").read_text().splitlines())


@pytest.fixture
async def old(open_archived, archive_url, tmp_path):
    await sql(archive_url, (pinned.DATA / "format-2.archive.postgres.sql").read_text())
    pinned.put_in_folder(tmp_path / "data", "format-2.archive")
    return await open_archived(data=tmp_path / "data")


async def format_of(url):
    return (await sql(url, "SELECT format FROM upcard.archive"))[0].format


def schema_of(url):
    command = [postgres_programs() / "pg_dump", "--schema-only", "--no-privileges", "-n", "upcard"]
    dump = subprocess.run([*command, url], capture_output=True, text=True, check=True).stdout
    return sorted(it for it in dump.split("\n\n") if "restrict " not in it)


async def test_it_keeps_its_rounds_grants_and_views_and_becomes_like_a_new_one(
    old, open_archived, archive_url, postgres, tmp_path
):
    analyst = f"analyst_{secrets.token_hex(4)}"
    grants = re.search(r"```sql\n(GRANT.*?)```", (ROOT / "docs/archive.md").read_text(), re.DOTALL)
    await sql(archive_url, f"CREATE USER {analyst} PASSWORD '{postgres.password}'")
    await sql(archive_url, grants[1].replace("analyst", analyst))
    for table in ("rounds", "undone_rounds", "visits", "archive"):
        await sql(archive_url, f"CREATE VIEW public.{table} AS TABLE upcard.{table}")
    await sql(archive_url, "CREATE PUBLICATION everything FOR ALL TABLES")
    before = await sql(archive_url, "SELECT * FROM public.rounds ORDER BY id")

    assert len((await follow(old, limit=999))[0]) == len(before) > 0  # Before any server starts.
    await drain_all(old)
    after = await sql(archive_url, "SELECT * FROM public.rounds ORDER BY id")
    assert (after[: len(before)], len(after)) == (before, ROUNDS)
    as_analyst = archive_url.replace("upcard:", f"{analyst}:")
    assert len(await sql(as_analyst, "TABLE upcard.rounds")) == ROUNDS

    new = await new_database(postgres)
    await drain_all(await open_archived(new, data=tmp_path / "new"))
    assert schema_of(archive_url) == schema_of(new)


async def test_a_new_casino_neither_upgrades_nor_claims_it(
    old, open_archived, archive_url, tmp_path
):
    new = await open_archived(data=tmp_path / "new")
    for format in (2, 3):
        with pytest.raises(NotOwner, match="database of its own"):
            await new.archive.ownership.beat()
        assert await format_of(archive_url) == format
        await old.archive.check_readable()


async def test_it_is_left_alone_while_a_server_of_that_release_uses_it(old, archive_url):
    async with await connect(f"{archive_url}?application_name=upcard"):
        with pytest.raises(NotOwner, match="earlier Upcard"):
            await old.archive.ownership.beat()
        with pytest.raises(BadInput, match="earlier Upcard"):
            await old.archive.ownership.take_over()
    assert await format_of(archive_url) == 2


async def test_an_old_backup_gets_it_only_by_taking_it_over(old, archive_url):
    def age(link):
        link.value.noted_at -= 3600

    await documents.update(old.store, LINKS, "all", age)
    with pytest.raises(NotOwner, match="take-over-archive"):
        await old.archive.ownership.beat()
    assert await format_of(archive_url) == 2
    await old.archive.ownership.take_over()
    await drain_all(old)
    assert old.store.epoch > 0 and await format_of(archive_url) == 3
