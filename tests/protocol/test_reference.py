"""The schema and protocol/README.md say what the types and the server do."""

import json
import re
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from tests.protocol.support import CHART, TEN, eventually, recorded, refused
from tests.support import ROOT
from tests.support.wire import Player
from upcard_protocol.client import Client
from upcard_protocol.codec import JSON
from upcard_protocol.codes import CloseCode, ErrorCode
from upcard_protocol.events import Event
from upcard_protocol.history import LoggedRound
from upcard_protocol.model import Record, Stake
from upcard_protocol.reading import tags
from upcard_protocol.replies import Answer, Reply
from upcard_protocol.requests import Query, Request, TournamentQuery
from upcard_protocol.schema import generated_files

REFERENCE = (ROOT / "protocol/README.md").read_text()
SCHEMA = json.loads((ROOT / "protocol/schema.json").read_text())
UNIONS = {"## Requests": Request, "## Replies": Reply, "## Events": Event}
# tests/tournament holds these to the schema.
OF_TOURNAMENTS = {*tags(TournamentQuery), "tournament", "tournaments", "final_table"}
OF_TOURNAMENTS |= {"unwatched", "standings", "league"}


def section(heading):
    depth = heading.count("#")
    return re.split(f"\n#{{1,{depth}}} ", REFERENCE.split(f"\n{heading}\n")[1])[0]


def rows(heading):
    """The second cell of each row, by the name in its first."""
    return dict(re.findall(r"^\| `(\w+)` \|([^|]*)\|", section(heading), re.MULTILINE))


def names(text):
    return set(re.findall(r"`(\w+)`", text))


def validator(direction):
    return Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{direction}"})


def test_the_generated_files_are_up_to_date():
    Draft202012Validator.check_schema(SCHEMA)
    for path, text in generated_files().items():
        current = (ROOT / "protocol" / path).read_text() == text
        assert current, "run: python -m upcard_protocol.schema protocol"


@pytest.mark.parametrize("heading", UNIONS)
def test_the_reference_lists_exactly_the_types_and_their_fields(heading):
    assert {tag: names(fields) for tag, fields in rows(heading).items()} == {
        kind.__struct_config__.tag: set(kind.__struct_fields__)
        - ({"id"} if issubclass(kind, Query | Answer) else set())
        for kind in get_args(UNIONS[heading])
    }


def test_the_reference_names_each_field_of_each_object():
    for name, schema in SCHEMA["$defs"].items():
        fields = set(schema.get("properties", ()))
        if name == LoggedRound.__name__:
            fields -= set(Record.__struct_fields__)
        if fields and "type" not in fields:
            assert fields <= names(section(f"### {name}")), name


def test_the_reference_lists_exactly_the_codes():
    assert set(rows("## Error codes")) == set(ErrorCode)
    assert set(map(int, rows("## Close codes"))) == set(CloseCode)


def shown(actual, example, placeholders):
    """`actual`, cut to the fields of the example, and with its placeholders."""
    if isinstance(example, dict):
        return {key: shown(actual[key], example[key], placeholders) for key in example}
    if isinstance(example, list):
        return [shown(*pair, placeholders) for pair in zip(actual, example, strict=True)]
    if example in ("TOKEN", "TABLE"):
        assert placeholders.setdefault(example, actual) == actual
        return example
    return actual


async def test_the_walk_through_is_what_the_server_says(server):
    server.stack("5H 6C 4C TS 2D")
    lines = re.findall("^([<>]) (.*)", section("### A resume, frame by frame"), re.MULTILINE)
    assert len(lines) > 10
    player, placeholders = Player(server.url, text=True), {}
    for direction, frame in lines:
        example = json.loads(frame)
        if direction == "<":
            assert shown(await player.expect(example["type"]), example, placeholders) == example
            continue
        if example["type"] == "hello":
            if player.socket:
                await player.expect("state")  # The reply that is lost.
                player.cut()
            await player.connect()
        await player.socket.send(re.sub("TOKEN|TABLE", lambda it: placeholders[it[0]], frame))
    player.cut()


@pytest.mark.slow
async def test_real_frames_of_every_type_fit_the_schema(server):
    client = Client(server.url, codec=JSON)
    frames = recorded(client.on_frame)
    await client.connect()
    await client.register("gus", "a long enough password")
    await client.log_in("gus", "a long enough password")
    await client.change_password("a long enough password", "another password")
    code = (await client.new_recovery_code("another password")).recovery_code
    await client.recover("gus", code, "a long enough password")
    await client.quick_seat("american")
    await client.leave()
    await client.join((await client.open("american", shared=True, listed=False)).table)
    await client.sit(0)
    await client.buy_in(100_00)
    await client.sit(1)
    await client.unsit(1)
    for shoe, choices in [("AS AH KD 9C", ["yes"]), ("TS AH 9D 8C", ["yes", "stand"])]:
        server.stack(shoe)
        await client.bet(TEN)
        for choice in choices:
            await client.hint(client.state.you.prompt)
            await client.answer(client.state.you.prompt, choice)
    client.chat("Good game")
    for call in (client.account, client.lobby, client.statistics, client.logs):
        await call()
    await client.rename("Gus")
    await client.export("csv")
    csv = (await client.save_strategy("american", chart=CHART)).csv
    await client.save_strategy("american", csv=csv + "\n" * 4096)
    await client.strategy("american")
    await client.reset_statistics()
    with refused("illegal_choice"):
        await client.unsit(4)
    await eventually(lambda: any(b'"Good game"' in data for sent, data in frames if not sent))
    await client.sit_out()
    await client.set_terms(min_stake=200)
    with refused("stale"):
        await client.play_early(0, "hit")
    with refused("illegal_choice"):
        await client.remove_player("nobody")
    with refused("illegal_choice"):
        await client.start_tournament("american", 5)
    async with Client(server.url) as watcher:
        await watcher.join(client.table)
        await watcher.leave()
    await client.until(lambda state: not state.view.watchers)
    await client.leave()
    await client.open("european")
    await client.buy_in(100_00)
    await client.bet([Stake(0, 100, {"pairs": 100})])
    await client.open("casino-shoe")
    await client.buy_in(100_00)
    server.stack("AS 9H KD 8C")
    await client.bet(TEN)
    await server.store.raise_epoch()
    while client.state.view.round < 100:
        await client.reset_statistics()
    await client.take_break(None)
    await client.log_out()

    for sent, direction, union in [(True, "Request", Request), (False, "Reply", Reply)]:
        messages = [json.loads(frame.data) for frame in frames if frame.sent == sent]
        # Two come only after a silence, and one from the operator.
        unseen = set(tags(union)) - {message["type"] for message in messages}
        assert unseen - OF_TOURNAMENTS <= {"heartbeat", "ping", "account_changed", "news"}
        for message in messages:
            validator(direction).validate(message)
    events = {event["type"] for message in messages for event in message.get("events", ())}
    assert events == set(tags(Event))


def test_the_schema_refuses_what_the_server_would():
    bet = {"type": "bet", "seq": 1, "round": 1, "stakes": [], "seed": "00"}
    assert validator("Request").is_valid(bet)
    for change in ({"seed": "XY"}, {"seq": -1}, {"type": "wager"}, {"stakes": [{"box": 0}]}):
        assert not validator("Request").is_valid(bet | change)
