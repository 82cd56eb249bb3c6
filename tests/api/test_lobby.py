import asyncio
from collections import Counter

from tests.support.wire import Player, at_private_table, at_shared_table


async def test_lobby_pages_through_listed_tables_only(each_casino):
    server = each_casino.serve()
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


async def test_crowd_that_asks_for_quick_seats_fills_tables(each_casino):
    server = each_casino.serve()
    crowd = [await Player(server).hello() for _ in range(10)]
    await asyncio.gather(*(player.enter("quick_seat", rules="american") for player in crowd))
    assert sorted(Counter(player.table for player in crowd).values()) == [5, 5]

    other_game = await Player(server).hello()
    await other_game.enter("quick_seat", rules="atlantic-city")
    assert other_game.table not in {player.table for player in crowd}


async def test_quick_seat_finds_a_box_that_was_freed(casino):
    server = casino.serve()
    crowd = [await Player(server).hello() for _ in range(7)]
    for player in crowd[:6]:
        await player.enter("quick_seat", rules="american")
    await crowd[0].leave()
    await crowd[6].enter("quick_seat", rules="american")
    assert crowd[6].table == crowd[1].table != crowd[5].table


async def test_quick_seat_sent_again_gives_the_same_seat_at_a_table_now_full(casino):
    server = casino.serve()
    crowd = [await Player(server).hello() for _ in range(5)]
    for player in crowd:
        await player.enter("quick_seat", rules="american")
    assert (await player.enter("quick_seat", rules="american"))["table"] == crowd[0].table
    assert [seat["boxes"] for seat in player.view["seats"]] == [[0], [1], [2], [3], [4]]
