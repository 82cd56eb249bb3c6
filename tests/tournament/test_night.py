"""A tournament from its code to its podium, as its organiser, entrants and screen see it."""

import asyncio
import csv
import io
import json
from collections import Counter

import pytest
from jsonschema import Draft202012Validator

from tests.support import ROOT
from tests.support.admin import Operator
from tests.support.wire import refusal
from tests.tournament.entrants import Entrant, gather_field, play_out, stored
from upcard.jobs.expiry import DAY_SECONDS

SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text())
REPLY = Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/Reply"})


def of_type(player, type):
    return [it for it in player.frames if it["type"] == type]


@pytest.mark.slow
async def test_a_field_plays_from_the_code_to_the_podium_on_two_servers(memory):
    servers = [await memory.serve(), await memory.serve()]
    organiser, code, entrants = await gather_field(servers, 12, league="Fridays")
    screen = await Entrant(servers[1], text=True).connect()
    board = await screen.query("watch_tournament", code=f"{code[:3].lower()}-{code[3:]}")
    assert (board["code"], board["phase"], board["entrants"]) == (code, "open", 12)
    assert board["standings"][0]["name"] == "Name 11"
    await asyncio.sleep(15)  # Past the time for a `hello`.

    await organiser.run(code, "start")
    boards = await play_out(entrants, think=lambda: 0.3)
    await screen.sees(lambda board: board["phase"] == "finished")

    it, standings = await stored(memory, code), await screen.standings(code)
    assert sorted(len(table.players) for table in it.heat) == [4, 4, 4]
    assert [row.get("finalist", False) for row in standings] == [True] * 5 + [False] * 7
    places = {row["player"]: row["place"] for row in standings}
    assert [board["you"]["place"] for board in boards] == [places[one.id] for one in entrants]
    for entrant in entrants:
        rounds = (await entrant.query("get_logs", "logs"))["rounds"]
        assert len(rounds) == (10 if entrant.board["you"].get("finalist") else 5)
        assert rounds[0]["balance_after"] == entrant.board["you"]["chips"]
        (line,) = (await entrant.query("get_tournaments", "tournaments"))["tournaments"]
        assert (line["code"], line["place"]) == (code, places[entrant.id])
        assert (await entrant.query("get_account", "account"))["account"] == 1_000_000
    assert not (await memory.audit()).findings

    await asyncio.sleep(1)
    await screen.standings(code)
    shown = of_type(screen, "final_table")
    assert Counter(event["type"] for it in shown for event in it["events"])["end"] >= 4
    assert shown[-1]["view"]["tournament"]["finished"] and not shown[-1]["view"]["watchers"]
    await screen.query("get_league", "league", code=code)
    await screen.query("export_standings", "export", code=code)
    for frame in [*screen.frames, *entrants[0].frames[-20:]][::3]:
        REPLY.validate(frame)
    await screen.query("unwatch_tournament", "unwatched")
    assert await screen.close_code() == 4008


async def test_entering_and_what_only_the_organiser_may_do(memory):
    server = await memory.serve()
    organiser, code, (ann, bob) = await gather_field([server], 2, key="k", max_entrants=3)
    assert await organiser.create(key="k") == code != await ann.create(key="k")
    twin = await Entrant(server, name="name 0").hello()
    for _ in range(2):
        board = await twin.query("enter_tournament", code=code)
        assert (board["entrants"], board["you"]["name"]) == (3, "name 0 (2)")

    late = await Entrant(server).hello()
    assert "full" in (await refusal(late.query("enter_tournament", code=code))).message
    assert (await refusal(ann.run(code, "start"))).code == "not_organiser"
    for _ in range(2):
        await organiser.query("remove_entrant", code=code, player=twin.id)
    assert "you" not in await twin.sees(lambda board: board.get("removed"))
    assert "removed" in (await refusal(twin.query("enter_tournament", code=code))).message
    await bob.query("leave_tournament", code=code)
    assert (await bob.query("get_tournaments", "tournaments"))["tournaments"] == []
    assert "two entrants" in (await refusal(organiser.run(code, "start"))).message

    await organiser.query("enter_tournament", code=code)
    for _ in range(2):
        assert (await organiser.run(code, "start"))["phase"] == "heat"
    assert (await refusal(late.query("enter_tournament", code=code))).code == "entry_closed"
    removal = organiser.query("remove_entrant", code=code, player=ann.id)
    assert "isn't playing" in (await refusal(removal)).message
    await ann.query("enter_tournament", code=code)
    await ann.sit_down()
    assert (await refusal(late.join(ann.table))).code == "table_closed"


@pytest.mark.parametrize(
    "fields",
    [
        {"title": " "},
        {"rules": "none"},
        {"rounds": 4},
        {"starts_at": 5},
        {"starts_at": "2030-01-01T00:00"},
    ],
)
async def test_a_bad_request_makes_nothing(memory, fields):
    organiser = await Entrant(await memory.serve()).hello()
    assert (await refusal(organiser.create(**fields))).code in ("bad_message", "no_such_rules")
    assert not memory.disk.holds("Club night")


async def test_a_slow_table_learns_nothing_of_the_last_round(memory):
    server = await memory.serve(bet_seconds=600, decision_seconds=600)
    organiser, code, entrants = await gather_field([server], 6)
    await organiser.run(code, "start")
    slow_ids = (await stored(memory, code)).heat[0].players
    slow, fast = ([it for it in entrants if (it.id in slow_ids) == side] for side in (True, False))
    playing = asyncio.ensure_future(play_out(fast))
    await asyncio.sleep(30)
    at_table = fast[0].view["tournament"]
    assert (at_table["played"], at_table["waiting_for"]) == (4, "last_round")
    assert fast[0].view["countdown"] is None and fast[0].board["you"]["waiting_for"] == "last_round"

    laggard = slow[0]

    def think():
        return 20 if laggard.view["tournament"]["played"] == 4 and not laggard.prompt else 0

    others = asyncio.gather(laggard.play(think=think), play_out(slow[1:]))
    await asyncio.sleep(10)
    assert (
        fast[0].view["tournament"]["finished"] and fast[0].board["you"]["waiting_for"] == "tables"
    )
    shown = {row["player"]: row["chips"] for row in await organiser.standings(code)}
    assert {row["player"]: row["chips"] for row in at_table["standings"]}.items() <= shown.items()
    await asyncio.gather(playing, others)


async def test_pausing_disqualifying_and_cancelling(memory):
    server = await memory.serve()
    organiser, code, entrants = await gather_field([server], 7, rounds=30)
    await organiser.run(code, "start")
    playing = asyncio.ensure_future(play_out(entrants, think=lambda: 1))
    await asyncio.sleep(8)
    await organiser.run(code, "pause")
    await asyncio.sleep(15)
    rounds = [it.view["round"] for it in entrants]
    await asyncio.sleep(120)
    assert [it.view["round"] for it in entrants] == rounds
    assert {it.board["you"]["waiting_for"] for it in entrants} == {"resume"}

    await organiser.query("remove_entrant", code=code, player=entrants[0].id)
    await organiser.run(code, "resume")
    await asyncio.sleep(15)
    last = (await organiser.standings(code))[-1]
    assert (last["player"], last["place"], last["disqualified"]) == (entrants[0].id, 7, True)
    assert of_type(entrants[0], "left")[0]["reason"] == "removed"
    assert entrants[1].view["round"] > rounds[1]

    await organiser.run(code, "cancel")
    assert {board["you"]["place"] for board in await playing} == {0}
    assert await organiser.standings(code) == []
    await asyncio.sleep(120)
    assert (await stored(memory, code)).released
    assert (await entrants[1].query("get_account", "account"))["tables"] == []


async def test_it_starts_on_time_and_plays_out_with_nobody_there(memory):
    first = await memory.serve()
    _, code, _ = await gather_field([first], 7, starts_at=memory.disk.now() + 100)
    await first.kill()
    await memory.serve()
    await asyncio.sleep(95)
    assert (await stored(memory, code)).phase == "open"
    await asyncio.sleep(7)
    assert (await stored(memory, code)).phase == "heat"
    await asyncio.sleep(400)
    it = await stored(memory, code)
    assert (it.phase, it.final, it.released) == ("finished", None, True)


async def test_a_hosts_tournament_is_one_like_any_other(memory):
    server = await memory.serve()
    ann, bob = [await Entrant(server, name=name).hello() for name in ("Ann", "Bob")]
    await ann.open(shared=True, listed=False)
    await bob.join(ann.table)
    for box, player in enumerate((ann, bob)):
        await player.command("sit", box=box)
    await ann.command("start_tournament", rules="american", rounds=5)
    code = ann.view["tournament"]["code"]
    await asyncio.sleep(0.1)
    for player in (ann, bob):
        assert (await player.query("watch_tournament", code=code))["you"]["table"] == ann.table
    assert ann.board["organising"] and ann.board["organiser"] == "Ann"
    await play_out([ann, bob])
    await ann.buy_in(1000)
    assert ann.view["last_tournament"] == code
    assert await bob.standings(code) == ann.view["tournament"]["standings"]
    assert len((await bob.query("get_tournaments", "tournaments"))["tournaments"]) == 1


async def test_guessing_codes_and_making_tournaments_are_limited(memory):
    limits = {"wrong_codes_per_address_per_minute": 3, "tournaments_per_address_per_hour": 1}
    server = await memory.serve(**limits)
    organiser, code, (ann,) = await gather_field([server], 1, key="k")
    assert (await refusal(organiser.create())).code == "rate_limited"
    assert await organiser.create(key="k") == code
    guesser = await Entrant(server).connect()
    tries = ["AAAAAA", "no", "BBBBBB", "CCCCCC", code]
    codes = [(await refusal(guesser.query("watch_tournament", code=it))).code for it in tries]
    assert codes == ["no_such_tournament"] * 3 + ["rate_limited"] * 2
    assert "you" in await ann.query("watch_tournament", code=code)


async def test_the_operator_runs_one_and_closing_a_table_cancels_it(memory):
    operator = Operator()
    server = await memory.serve(organisers="operator", **operator.settings)
    entrants = [await Entrant(server).hello() for _ in range(6)]
    assert (await refusal(entrants[0].create())).code == "switched_off"
    wanted = {"title": "Open", "rules": "casino-shoe", "rounds": 5, "key": "k"}
    code = (await operator.do("POST", "/tournaments", wanted))["code"]
    assert (await operator.do("POST", "/tournaments", wanted))["code"] == code
    assert (await operator.send("POST", "/tournaments", wanted | {"round": 5})).status_code == 400
    assert (await operator.send("POST", f"/tournaments/{code}/start")).status_code == 422
    assert (await operator.send("GET", "/tournaments/AAAAAA")).status_code == 404
    for entrant in entrants:
        await entrant.query("enter_tournament", code=code)
    await operator.do("POST", f"/tournaments/{code}/start")
    assert len(await operator.all(f"/tournaments/{code}/standings", "standings", limit=4)) == 6
    await entrants[0].sit_down()
    await operator.do("DELETE", f"/tables/{entrants[0].table}")
    assert (await entrants[1].sees(lambda board: board["phase"] == "cancelled"))["standings"] == []
    assert [it["phase"] for it in await operator.all("/tournaments", "tournaments")] == [
        "cancelled"
    ]


@pytest.mark.slow
async def test_a_league_keeps_its_results_and_an_erasure_reaches_them(memory):
    operator = Operator()
    server = await memory.serve(log_days=0.01, expiry_sweep_seconds=60, **operator.settings)
    organiser, first, entrants = await gather_field([server], 2, league="Secret league")
    for name in ("=HYPERLINK(1)", "Zoë, 007"):
        entrants.append(await Entrant(server, name=name).hello())
    codes = [first, await organiser.create(league="secret  LEAGUE")]
    points = Counter()
    for code in codes:
        for entrant in entrants:
            await entrant.query("enter_tournament", code=code)
        await organiser.run(code, "start")
        places = [board["you"]["place"] for board in await play_out(entrants, stake=lambda: 50)]
        for entrant, place in zip(entrants, places, strict=True):
            points[entrant.id] += 1 + sum(other > place for other in places)
        await asyncio.sleep(0.007 * DAY_SECONDS)

    league = await organiser.query("get_league", "league", code=first)
    assert [it["code"] for it in league["tournaments"]] == codes[::-1]
    assert {it["player"]: it["points"] for it in league["standings"]} == points
    for whole_league in (False, True):
        file = await organiser.query("export_standings", "export", code=first, league=whole_league)
        names = {row["name"] for row in csv.DictReader(io.StringIO(file["text"]))}
        assert {"'=HYPERLINK(1)", "Zoë, 007"} < names

    held = await operator.get(f"/players/{organiser.id}/export")
    assert [it["title"] for it in held["tournaments"]] == ["Club night"] * 2
    for player in (organiser, entrants[-1]):
        await operator.do("DELETE", f"/players/{player.id}")
    assert not any(map(memory.disk.holds, ["Olga", "Club night", "Secret league", ", 007"]))
    assert len(await entrants[0].standings(first)) == 4

    await asyncio.sleep(0.005 * DAY_SECONDS)
    assert [await stored(memory, code) for code in codes] == [None, None]
    assert not any(code in str(memory.disk.indexes) for code in codes)
