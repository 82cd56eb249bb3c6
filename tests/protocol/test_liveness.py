"""Telling a dead link from a slow server, and getting back soon."""

import asyncio
import struct

import pytest

from tests.protocol.support import TEN, WIN, eventually, recorded, refused
from tests.protocol.tap import tapped
from tests.support import ROOT, memory_store
from upcard_loadtest.servers.relay import Relay
from upcard_protocol import link
from upcard_protocol.client import Client


@pytest.fixture
async def relay(server):
    async with Relay(server.port) as relay:
        relay.url = f"ws://127.0.0.1:{relay.port}/ws"
        yield relay


def silence(relay):
    for connection in relay.links:
        connection.silence()


def changes(client):
    """Each change of the client's connection, and how many seconds from now it comes."""

    def note(change):
        values.append((change, round(clock() - start, 2)))

    values, clock = [], asyncio.get_running_loop().time
    start = clock()
    client.on_status(note)
    client.on_stalled(lambda stalled: note("stalled" if stalled else "heard"))
    return values


async def test_a_command_on_a_dead_link_stalls_in_two_seconds_and_goes_again_at_four(
    server, relay, players
):
    client = await players.seated(relay.url)
    server.stack(WIN)
    prompt = (await client.bet(TEN)).you.prompt
    seen = changes(client)
    silence(relay)
    assert (await client.answer(prompt, "stand")).you.balance == 110_00
    assert seen[:3] == [("stalled", 1.75), ("reconnecting", 4), ("heard", 4)]
    assert (client.status, client.stalled) == ("online", False)


async def test_a_dead_link_is_found_while_a_hand_is_on_the_clock(server, relay, players):
    client = await players.seated(relay.url, box=0)
    server.stack(WIN)
    prompt = (await client.bet(TEN)).you.prompt
    statuses = recorded(client.on_status)
    silence(relay)
    await eventually(lambda: "online" in statuses)
    assert client.state.you.prompt == prompt  # The clock has not run out.
    await client.answer(prompt, "stand")
    await client.leave()


async def test_a_slow_store_is_no_dead_link(server, players, monkeypatch):
    """A command, a query, an entry and a `hello` each wait, for longer than a dead link gets."""
    buyer, asker, mover = clients = [await players.seated(server.url) for _ in range(3)]
    statuses = [recorded(client.on_status) for client in clients]
    async with tapped(server.url) as tap:
        with monkeypatch.context() as slow:
            slow.setattr(memory_store, "LATENCY_SECONDS", 5)
            calls = [buyer.buy_in(1_00), asker.logs(), mover.open("atlantic-city")]
            answers = asyncio.gather(*calls, players.connected(tap.url))
            await asyncio.sleep(4.9)
        await answers
        assert statuses == [[]] * 3
        assert len(tap.sent("hello")) == 1 and tap.pings >= 2


@pytest.mark.parametrize("event", ["resume", "online"])
async def test_a_tab_that_thaws_or_changes_network_pings_at_once(tap, javascript, event):
    client = javascript.client(tap.url)
    await client.connect()
    javascript.wake(event)
    await client.account()
    assert (tap.pings, client.stalled, client.status) == (1, False, "online")
    await client.close()


async def outage(tap):
    """The paths that were asked for while the server was down, under a mount path."""
    await eventually(lambda: "/games/21/healthz" in tap.paths)
    await asyncio.sleep(0)
    tap.down, tap.paths = True, []
    tap.cut()
    await eventually(lambda: len(tap.paths) >= 4)
    paths, tap.down = tap.paths[:4], False
    await eventually(lambda: len(tap.sent("hello")) == 2)
    return [path.removeprefix("/games/21/") for path in paths]


@pytest.mark.parametrize("blocked", [False, True])
async def test_javascript_probes_before_it_dials_again(tap, javascript, blocked):
    tap.blocks_probes = blocked
    client = javascript.client(tap.url.replace("/ws", "/games/21/ws"))
    await client.connect()
    paths = await outage(tap)
    await client.close()
    assert paths == (["ws"] * 4 if blocked else ["ws", "healthz", "healthz", "healthz"])


@pytest.mark.slow
async def test_nodes_own_websocket_and_fetch_probe_too(house):
    module = (ROOT / "protocol/upcard_protocol/js/client.js").as_uri()
    script = f"import('{module}').then(it => new it.Client(process.argv[1]).connect())"
    async with tapped(house.url) as tap:
        url = tap.url.replace("/ws", "/games/21/ws")
        node = await asyncio.create_subprocess_exec(
            "node", "--experimental-websocket", "-e", script, url
        )
        try:
            await eventually(lambda: any(reply["type"] == "welcome" for reply in tap.replies))
            assert await outage(tap) == ["ws", "healthz", "healthz", "healthz"]
        finally:
            node.kill()
            await node.wait()


@pytest.fixture
def proxy_setting(monkeypatch):
    """Sets the environment's one proxy, and has the client use it even for loopback."""
    monkeypatch.setattr(link, "is_loopback", lambda host: False)
    monkeypatch.setattr("urllib.request.proxy_bypass", lambda host: False)
    return lambda url: monkeypatch.setattr("urllib.request.getproxies", lambda: {"ws": url})


async def test_python_goes_through_a_socks_proxy(house, proxy_setting):
    asked = []

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def socks5(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\5\0")
        asked.extend(struct.unpack("!8xH", await reader.readexactly(10)))
        back, forth = await asyncio.open_connection("127.0.0.1", house.servers[0].port)
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(pipe(reader, forth), pipe(back, writer), return_exceptions=True)

    async with await asyncio.start_server(socks5, "127.0.0.1", 0) as proxy:
        proxy_setting(f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        async with Client(house.url) as client:
            await client.open("american")
    assert asked == [house.servers[0].port]


async def test_python_names_an_unusable_proxy_but_not_its_password(house, proxy_setting):
    proxy_setting("gopher://ann:secret@127.0.0.1")
    client = Client(house.url)
    with refused("offline"):
        await client.connect(None)
    assert "proxy" in client.ending.message and "secret" not in client.ending.message


@pytest.mark.logs_tracebacks
async def test_a_fault_in_the_python_link_fails_the_calls_that_wait(server, monkeypatch, caplog):
    async with Client(server.url) as client:
        monkeypatch.setattr(link, "connect", lambda *arguments, **options: 1 / 0)
        client.drop()
        with refused("closed"):
            await client.account()
    assert "ZeroDivisionError" in caplog.text
