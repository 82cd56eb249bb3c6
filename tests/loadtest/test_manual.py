import json
import re

from websockets.asyncio.client import connect

from tests.support import ROOT


async def test_the_json_session_in_the_docs_plays_a_round(memory):
    manual = (ROOT / "docs/load-testing.md").read_text()
    lines = re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1].splitlines(keepends=True)
    memory.stack("TS 9H TD 9C")
    replies = []
    url = (await memory.serve()).url
    async with connect(url, subprotocols=["upcard.v1.json"], proxy=None) as socket:
        for line in lines:
            await socket.send(line)
            replies.append(json.loads(await socket.recv()))
    assert [reply["type"] for reply in replies] == ["welcome", *["state"] * 4, "left"]
    assert replies[-1]["account"] == replies[0]["account"] + 500
