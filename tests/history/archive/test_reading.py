"""What the archive holds, and that readers can't tell where a round is."""

import re
from datetime import UTC

import pytest

from tests.history.visiting import ANN, BOB, Visited, follow, ordered, rows_of
from tests.support import ROOT
from tests.support.archive import drain_all, draining, new_database, sql, until_drained
from tests.support.operating import keys
from tests.support.rule_sets import VARIANTS
from upcard.errors import BadInput
from upcard.history.erasure import erase_logs
from upcard.history.keys import RoundLog
from upcard.history.search import logged_rounds
from upcard.history.statistics import rtp
from upcard.history.statistics.checkpoints import session_statistics
from upcard.history.statistics.session import Session
from upcard.identity.account import ACCOUNTS
from upcard.jobs.retention import expire_archive
from upcard.odds.advice import BasicStrategy
from upcard.store import documents
from upcard.store.interface import Unavailable

MANUAL = (ROOT / "docs/archive.md").read_text()
FIRST_MS = 1_800_000_001_000
STRATEGY = BasicStrategy(None, 99.0, None)  # Spares the analysis, which tests/odds covers.


@pytest.fixture
async def logs(open_archived, tmp_path):
    return await open_archived(data=str(tmp_path / "data"))


async def found(logs, **search):
    return [it async for it in logged_rounds(logs, **search)]


async def test_readers_give_the_same_from_the_store_the_archive_and_both(
    logs, open_archived, tmp_path, monkeypatch
):
    monkeypatch.setattr(rtp, "basic_strategy", lambda _: STRATEGY)
    alone, shared = Visited(logs.store), Visited(logs.store, 1, [0], [1, 2])
    await (await shared.play(30, mishaps=0.1)).leave()
    await alone.play(520)
    period = {"since_ms": FIRST_MS + 9000, "until_ms": FIRST_MS + 19_000}
    searches = [{}, {"table": shared.id}, {"round": 7}, {"player": BOB, "round": 2}, period]

    async def read(logs):
        session = Session(alone.id, ANN, alone.visits[ANN], 0, 1)
        await documents.delete(logs.store, f"tally:{{{alone.id}}}:{ANN}")
        statistics = await session_statistics(logs, session, alone.game.rules)
        return (
            await found(logs, player=ANN),
            [ordered(await found(logs, **search)) for search in searches],
            (statistics.rounds, statistics.staked, statistics.outcomes),
            await rtp.measure_rtp(logs, None, None),
        )

    expected = await read(await open_archived(None, False, data=str(tmp_path / "data")))
    assert (len(expected[0]), len(expected[1][4]), expected[2][0]) == (550, 30, 520)
    log = RoundLog.at(alone.log())
    old = await logs.store.read_log(log.key, limit=300)
    await logs.archive.add(rows_of(log.key, *old))
    await logs.store.trim_log(log.key, 250)  # Fifty rounds are in both.
    assert await read(logs) == expected
    async with draining(logs):
        assert await read(logs) == expected
        await until_drained(logs.store)
    assert await read(logs) == expected


async def test_the_columns_agree_with_the_logs_and_the_manual(logs, archive_url):
    rounds = []
    for seed, rules in enumerate(["american", *VARIANTS]):
        table = Visited(logs.store, seed, [0], [1, 2], rules=rules)
        await (await table.play(60, mishaps=0.1)).leave()
        rounds += table.rounds
    await drain_all(logs)
    rows = await sql(archive_url, "SELECT * FROM upcard.rounds ORDER BY table_id, round, player")
    for row, round in zip(rows, ordered(rounds), strict=True):
        own = [hand for hand in round.hands if hand.player == round.player]
        counted = [] if round.void else own
        sides = [bet for hand in counted for bet in (hand.side or {}).values()]
        same = ["round", "player", "void", "tournament", "staked", "returned", "bought_in"]
        expected = {it: getattr(round, it) for it in [*same, "balance_before", "balance_after"]} | {
            "table_id": round.table,
            "rules": round.rules.name,
            "initial_stake": sum(hand.initial_stake for hand in counted),
            "side_staked": sum(bet.amount for bet in sides),
            "side_returned": sum(bet.returned for bet in sides),
            "dealer": " ".join(card or "??" for card in round.dealer),
            "hands": ",".join(" ".join(hand.cards) for hand in own),
            "outcomes": ",".join(hand.outcome or "unfinished" for hand in own),
        }
        assert {name: getattr(row, name) for name in expected} == expected
        assert (
            row.ended_at.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] == round.time[:-1]
        )

    for column in rows[0]._fields:
        assert re.search(rf"^\|[^|]*`{column}`", MANUAL, re.MULTILINE), column
    queries = re.findall(r"```sql\n(SELECT.*?)```", MANUAL, re.DOTALL)
    assert len(queries) == 2
    for query in queries:
        assert await sql(archive_url, query)


async def test_a_damaged_entry_is_kept_and_holds_up_no_other(logs):
    table = await Visited(logs.store).play(1)
    bad = [
        b"\xc1",
        table.entry(time_ms=2**62),
        table.entry(bought_in=2**63),
        table.entry(log=b"\0"),
    ]
    await table.append([(table.log(), n, it) for n, it in enumerate(bad, 2)])
    await drain_all(logs)
    archived = await logs.archive.read_log(table.log(), 10, 0, None, False)
    assert [entry for _, entry in archived] == [table.entry(), *bad]


async def test_old_rounds_expire_from_the_archive(logs, monkeypatch):
    monkeypatch.setattr("upcard.history.archive.queries.ROWS_PER_DELETE", 2)
    table = await Visited(logs.store).play(9)
    await drain_all(logs)
    await expire_archive(logs, FIRST_MS + 5000)
    assert ordered(await found(logs)) == table.rounds[5:]


async def test_erasing_reaches_the_tail_the_archive_and_a_drain_under_way(
    logs, archive_url, monkeypatch
):
    monkeypatch.setattr("upcard.history.erasure.CLOCK_SLACK_SECONDS", 10**9)  # Games play in 2027.
    table = Visited(logs.store, 0, [0], [1])
    await (await table.play(3)).leave()
    await drain_all(logs)
    await table.play(2)
    log = RoundLog.at(table.log())
    in_flight = rows_of(log.key, *await logs.store.read_log(log.key, limit=9))
    await erase_logs(logs, await documents.get(logs.store, ACCOUNTS, ANN))
    assert [key for key in await keys(logs.store.log_keys("")) if ANN in key] == []
    await logs.archive.add(in_flight)
    await drain_all(logs)
    for name in ("rounds", "visits"):
        players = await sql(archive_url, f"SELECT DISTINCT player FROM upcard.{name}")
        assert [player for (player,) in players] == [BOB]
    assert (await follow(logs))[0] == [it for it in table.rounds if it.player == BOB]


async def test_a_store_is_not_read_without_its_archive_or_with_another(
    logs, open_archived, postgres, tmp_path
):
    await Visited(logs.store).play(1)
    await drain_all(logs)
    where, other = {"data": str(tmp_path / "data")}, await new_database(postgres)
    with pytest.raises(BadInput, match="UPCARD_ARCHIVE"):
        await found(await open_archived(None, False, **where))
    with pytest.raises(Unavailable, match="database is empty"):
        await found(await open_archived(other, False, **where))
    await (await open_archived(other, data=str(tmp_path / "other"))).archive.ownership.beat()
    with pytest.raises(Unavailable, match="not the one"):
        await found(await open_archived(other, False, **where))
