import asyncio
from collections import Counter

import pytest

from tests.support import ROOT
from tests.support.operating import eventually
from tests.support.wire import Player, at_private_table, at_shared_table, refusal
from upcard.errors import BadInput
from upcard.settings.reading import load_settings

MANUAL = (ROOT / "docs/tables.md").read_text()


async def test_lobby_pages_through_listed_tables_only(memory):
    server = await memory.serve()
    listed = {(await at_shared_table(server))[0].table for _ in range(5)}
    await at_private_table(server)
    host = await Player(server).hello()
    await host.open(shared=True, listed=False)

    visitor, seen, cursor = await Player(server).hello(), [], None
    for size in (2, 2, 1):
        page = await visitor.ask("get_lobby", "lobby", limit=2, cursor=cursor)
        assert len(page["tables"]) == size
        seen, cursor = seen + page["tables"], page["cursor"]
    assert cursor is None
    assert {entry["table"] for entry in seen} == listed
    assert (seen[0]["free_boxes"], seen[0]["players"]) == ([1, 2, 3, 4], ["Player 0"])
    assert (seen[0]["terms"]["rules"]["decks"], seen[0]["terms"]["max_stake"]) == (6, 50_000)
    assert (await visitor.join(host.table))["info"]["listed"] is False


async def test_crowd_that_asks_for_quick_seats_fills_tables(memory):
    server = await memory.serve()
    crowd = [await Player(server).hello() for _ in range(10)]
    await asyncio.gather(*(player.enter("quick_seat", rules="american") for player in crowd))
    assert sorted(Counter(player.table for player in crowd).values()) == [5, 5]

    other_game = await Player(server).hello()
    await other_game.enter("quick_seat", rules="atlantic-city")
    assert other_game.table not in {player.table for player in crowd}


async def test_quick_seat_finds_a_box_that_was_freed(memory):
    server = await memory.serve()
    crowd = [await Player(server).hello() for _ in range(7)]
    for player in crowd[:6]:
        await player.enter("quick_seat", rules="american")
    await crowd[0].leave()
    await crowd[6].enter("quick_seat", rules="american")
    assert crowd[6].table == crowd[1].table != crowd[5].table


async def test_quick_seat_sent_again_gives_the_same_seat_at_a_table_now_full(memory):
    server = await memory.serve()
    crowd = [await Player(server).hello() for _ in range(5)]
    for player in crowd:
        await player.enter("quick_seat", rules="american")
    assert (await player.enter("quick_seat", rules="american"))["table"] == crowd[0].table
    assert [seat["boxes"] for seat in player.view["seats"]] == [[2], [1], [3], [0], [4]]


async def lobby_of(player, **page):
    return (await player.ask("get_lobby", "lobby", **page))["tables"]


async def test_abandoned_tables_hide_no_live_one_and_those_with_room_come_first(memory):
    server = await memory.serve(rate_limits=False)
    (full,) = await at_shared_table(server)
    for box in range(1, 5):
        await full.command("sit", box=box)
    wanderer = await Player(server).hello()
    for _ in range(30):
        await wanderer.open(shared=True)
    (live,) = await at_shared_table(server)
    for index in ("listed:{all}", "room:{american}"):  # As a crash would leave them.
        for name in "abcdefghijklmnopqrstuvw":
            await memory.store.index_add(index, f"0:{name}")

    async def is_tidy():
        shown = [entry["table"] for entry in await lobby_of(full)]
        return shown == [live.table, wanderer.table, full.table]

    await eventually(is_tidy)
    newcomer = await Player(server).hello()
    assert (await newcomer.enter("quick_seat", rules="american"))["table"] == live.table


async def test_people_who_quick_seat_together_meet_whichever_process_they_reach(memory):
    servers = [await memory.serve() for _ in range(2)]
    for game in ("american", "atlantic-city"):
        crowd = [await Player(server).hello() for server in servers * 5]
        await asyncio.gather(*(player.enter("quick_seat", rules=game) for player in crowd))
        assert sorted(Counter(player.table for player in crowd).values()) == [5, 5]


async def test_standing_tables_are_always_listed_and_follow_the_settings(memory, tmp_path):
    config = tmp_path / "upcard.toml"
    config.write_text(MANUAL.split("```toml\n")[1].split("```")[0])
    server = await memory.serve(config)
    player = await Player(server).hello()
    games = [it["rules"]["name"] for it in player.welcome["house"]["rule_sets"]]
    [listed] = await lobby_of(player)
    assert (games, listed["title"]) == (["american", "atlantic-city"], "High rollers")
    info = (await player.join(listed["table"]))["info"]
    assert (info["terms"], info["chips"]) == (listed["terms"], [10_000, 50_000, 100_000])
    assert (info["terms"]["max_stake"], info["clocks"]["decision_seconds"]) == (500_000, 10)
    await player.buy_in(500_000)
    await player.command("sit", box=0)
    assert (await refusal(player.bet(9900))).code == "bad_stake"

    await server.kill()
    config.write_text('games = ["american"]')
    await player.resume(await memory.serve(config))
    assert player.state["info"]["closing"] and await lobby_of(player) == []
    assert (await refusal(player.bet(10_000))).code == "no_such_rules"
    assert (await refusal(player.open("atlantic-city"))).code == "no_such_rules"
    assert (await player.leave())["account"] == 1_000_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('games = ["roulette"]', "there is no 'roulette'"),
        ('games = ["american"]\n[tables.a]\nrules = "atlantic-city"', "tables.a: `rules` must"),
        ("[tables.a]\nmin_stake = 600", "tables.a: `min_stake` is above"),
        ("[tables.a]\nstakes = 5", "tables.a: .*`stakes`"),
        ('tables = ["a"]', r"as \[tables.NAME\]"),
    ],
)
def test_a_bad_standing_table_is_named(tmp_path, text, cause):
    (tmp_path / "upcard.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        load_settings(tmp_path / "upcard.toml", {})
