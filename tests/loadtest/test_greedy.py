import asyncio
from collections import Counter

import pytest

from upcard_loadtest.greedy import GREEDS, Connection
from upcard_loadtest.processes import ServerProcess
from upcard_loadtest.sockets import Socket
from upcard_protocol.codec import MSGPACK
from upcard_protocol.requests import Hello


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with ServerProcess(folder, "--data", str(folder / "data"), "--no-rate-limits") as server:
        yield server


async def test_each_greed_asks_for_real_work_so_that_only_a_limit_can_refuse_it(server):
    for greed in GREEDS.keys() - {"hellos"}:
        socket, replies = await Socket.connect(server.url, MSGPACK), Counter()
        connection = Connection(socket, replies)
        await connection.ask(Hello())
        for _ in range(1 if greed == "logins" else 20):
            await GREEDS[greed](connection)
        socket.abort()
        expected = {"served", "bad_login"} if greed == "logins" else {"served"}
        assert set(replies) == expected, greed


async def test_a_socket_gives_the_servers_own_close_code(server):
    socket = await Socket.connect(server.url, MSGPACK)
    socket.send(MSGPACK.encode(Hello("no such token")))
    code, _ = await asyncio.wait_for(socket.closed(), 60)
    assert code == 4401
