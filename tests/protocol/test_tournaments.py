"""Both clients in tournaments, and what they tell a program about its own turn."""

import asyncio
import runpy

from tests.protocol.support import CHART, TEN, eventually, recorded, refused
from tests.support import ROOT
from upcard_protocol.model import Stake

CUP = {"title": "Cup", "rules": "american", "rounds": 5}


async def entered(players, server, count, **fields):
    organiser = await players.connected(server.url)
    code = (await organiser.create_tournament(**CUP, **fields)).code
    entrants = [await players.connected(server.url, name=f"P{it}") for it in range(count)]
    for client in entrants:
        await client.enter_tournament(code.lower())
    return organiser, code, entrants


async def play(client, drop=False):
    """Gives the tables and boxes that it bet at."""
    places = []
    while state := await client.tournament_turn():
        assert state.view.tournament.waiting_for is None
        if prompt := state.you.prompt:
            assert client.my_hand.box == prompt.boxes[0]
            await client.answer(prompt, "stand" if prompt.kind == "play" else "no")
        else:
            places.append((state.table, *client.my_boxes))
            await client.bet([Stake(client.my_boxes[0], 20_00)])
        if drop:
            client.drop()
    return places


async def test_entrants_follow_their_tables_to_the_final_while_a_spectator_watches(server, players):
    organiser, code, entrants = await entered(players, server, 6, league="Fridays")
    screen = players.library.spectator(server.url)
    players.clients.append(screen)
    await screen.connect()
    boards, finals = recorded(screen.on_tournament), recorded(screen.on_final_table)
    assert (await screen.watch_tournament(code)).entrants == 6
    await organiser.run_tournament(code, "start")
    screen.drop()
    bets = await asyncio.gather(*(play(it, drop=it is entrants[0]) for it in entrants))

    assert sorted(map(len, bets)) == [5, 10, 10, 10, 10, 10]
    assert len({table for places in bets for table, _ in places}) == 3
    assert all(len(set(places[:5])) == 3 for places in bets)  # The boxes moved.
    await eventually(lambda: screen.tournament.phase == "finished")
    assert {it.phase for it in boards} >= {"open", "final", "finished"}
    assert {it.table for it in finals} == {max(bets, key=len)[-1][0]}
    first = await screen.standings(code, None, 4)
    standings = first.standings + (await screen.standings(code, first.cursor)).standings
    places = {it.welcome.player: it.tournament.you.place for it in entrants}
    assert {it.player: it.place for it in standings} == places
    assert len((await screen.export_standings(code)).splitlines()) == 7
    assert len((await screen.league(code)).standings) == 6
    assert [it.code for it in (await entrants[0].tournaments()).tournaments] == [code]


async def test_a_watch_outlasts_the_server_and_a_refused_one_until_it_is_ended(server, players):
    organiser, code, (stays, goes, removed) = await entered(players, server, 3)
    await server.kill()
    wrong = organiser.watch_tournament("222222")
    await server.start()
    with refused("no_such_tournament"):
        await wrong
    await goes.leave_tournament(code)
    await eventually(lambda: organiser.tournament.entrants == 2)

    await stays.unwatch_tournament()
    boards = recorded(stays.on_tournament)
    stays.drop()
    await organiser.remove_entrant(code, removed.welcome.player)
    await eventually(lambda: removed.tournament.removed)
    await organiser.run_tournament(code, "cancel")
    assert await removed.tournament_turn() is None
    await asyncio.sleep(5)
    assert (stays.tournament, boards) == (None, [])
    with refused("no_such_tournament"):
        await stays.tournament_turn()


async def test_a_table_that_is_not_there_is_tried_again_only_when_the_board_changes(
    server, tap, players
):
    async def refuse_the_first_join(message, from_client):
        if message["type"] == "join" and len(tap.sent("join")) == 1:
            await tap.refuse(message, "no_such_table")
            return True
        return False

    organiser, code, _ = await entered(players, server, 1)
    client = await players.connected(tap.url)
    await client.enter_tournament(code)
    tap.interfere = refuse_the_first_join
    await organiser.run_tournament(code, "start")
    state = await client.tournament_turn()
    assert (state.view.tournament.played, len(tap.sent("join"))) == (1, 2)


async def test_a_limit_on_guessing_codes_reaches_the_caller(memory, players):
    client = await players.connected((await memory.serve()).url)
    with refused("rate_limited"):
        for _ in range(1000):
            (answer,) = await asyncio.gather(
                client.enter_tournament("222222"), return_exceptions=True
            )
            if answer.code != "no_such_tournament":
                raise answer


async def test_autoplay_bets_on_its_moving_box_and_the_example_plays_beside_it(
    server, players, capsys
):
    organiser, code, (client,) = await entered(players, server, 1)
    example = runpy.run_path(ROOT / "examples/tournament.py")["main"](code, server.url)
    playing = asyncio.create_task(example)
    await eventually(lambda: organiser.tournament.entrants == 2)
    for _ in range(5):
        server.stack("TS TH 9H TD 7C 9C")  # 20 and 17, against 18.
    await organiser.run_tournament(code, "start")
    await client.tournament_turn()
    assert await players.library.autoplay(client, CHART, [Stake(4, 20_00)], 5).run() == "rounds"
    await playing
    assert [it.staked for it in (await client.logs()).rounds] == [20_00] * 5
    await client.tournament_turn()
    other = next(it for it in client.tournament.standings if it.name == "Chaser")
    assert capsys.readouterr().out == f"Place {other.place} of 2\n"


async def test_a_player_knows_their_boxes_hand_and_turn(server, players):
    first = await players.seated(server.url, box=1)
    second = await players.seated(server.url, table=first.table, box=3)
    assert (second.my_boxes, second.my_hand, second.is_my_turn) == ([3], None, True)
    server.stack("TS 9H 9D TD 8C 9C")
    await second.bet([Stake(3, 10_00)])
    turn = asyncio.ensure_future(second.my_turn())
    state = await first.bet([Stake(1, 10_00)])
    await asyncio.sleep(1)
    assert (turn.done(), second.my_hand.cards) == (False, ["9H", "8C"])
    await first.answer(state.you.prompt, "stand")
    assert (await turn).you.prompt.boxes == (3,)
    await second.leave()
    assert (second.my_boxes, second.my_hand, second.is_my_turn) == ([], None, False)


async def test_at_a_private_table_every_box_is_the_players_and_the_hand_in_play(server, players):
    client = await players.seated(server.url)
    assert (client.my_boxes, (await client.my_turn()).view.phase) == ([0, 1, 2, 3, 4], "betting")
    server.stack("TS 9H 9D TD 8C 9C")
    state = await client.bet([*TEN, Stake(2, 10_00)])
    await client.answer(state.you.prompt, "stand")
    assert client.my_hand.box == 2
