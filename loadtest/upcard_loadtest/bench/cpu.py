"""Server CPU per acknowledged action, with every connection as busy as it can be."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from upcard_loadtest.bench.figures import Findings, Sizes
from upcard_loadtest.bench.meter import Cost, Deployment, cost_of, interleaved
from upcard_loadtest.bench.peers import NoColyseus, Peer, start_colyseus, start_echo
from upcard_loadtest.bench.typical_reply import typical_reply
from upcard_loadtest.game import find_game
from upcard_loadtest.pace import Pace
from upcard_loadtest.pool import BotPool, cash_out
from upcard_loadtest.processes import RedisProcess, ServerProcess
from upcard_loadtest.sandbox import Sandbox
from upcard_protocol.codec import MSGPACK

LABELS = {
    "echo": "echo",
    "upcard": "Upcard",
    "table": "Upcard, five-player table",
    "embedded": "Upcard, embedded store",
    "colyseus": "Colyseus",
}
RATIOS = (
    ("upcard", "echo", 3),
    ("upcard", "colyseus", 1),
    ("table", "echo", 6),
    ("embedded", "echo", None),
)
REDIS_TO_ECHO = 0.5


async def measure(sizes: Sizes) -> Findings:
    players, seconds, rounds = sizes.players or 200, sizes.seconds or 3, sizes.rounds or 5
    findings = Findings(f"CPU per action, {players:,} busy connections")

    async def peer(it: Peer) -> Cost:
        async with it.entered(players) as sockets:
            tasks = [asyncio.create_task(it.keep_busy(socket)) for socket in sockets]
            try:
                return await cost_of(lambda: it.actions, it.process, it.redis, seconds)
            finally:
                for task in tasks:
                    task.cancel()

    async def upcard(server: ServerProcess, redis: RedisProcess | None, shared: bool) -> Cost:
        async with BotPool(await find_game(server.url)).add(range(players), shared) as pool:
            findings.add_failures(await pool.seat())
            cost = await Deployment(pool, server, redis).cost(Pace(), seconds, findings)
            findings.add_failures(await pool.each(cash_out, 60))
        return cost

    with Sandbox() as sandbox:
        redis = sandbox.redis()
        server = sandbox.upcard(redis)
        sizes.say(f"Upcard on Redis is process {server.pid}.")
        contenders: dict[str, Callable[[], Awaitable[Cost]]] = {
            "echo": partial(peer, start_echo(sandbox)),
            "upcard": partial(upcard, server, redis, False),
        }
        if "table" not in sizes.skip:
            contenders["table"] = partial(upcard, server, redis, True)
        if "embedded" not in sizes.skip:
            contenders["embedded"] = partial(upcard, sandbox.upcard(None), None, False)
        if "colyseus" not in sizes.skip:
            reply, mean = await typical_reply(await find_game(server.url))
            try:
                contenders["colyseus"] = partial(peer, start_colyseus(sandbox, reply))
                await contenders["colyseus"]()  # V8 compiles what is hot only once it has run.
                size = len(MSGPACK.encode(reply))
                findings.note(f"Upcard's mean reply is {mean:.0f} bytes; Colyseus sends {size}.")
            except NoColyseus as reason:
                findings.note(str(reason))

        costs: dict[str, list[Cost]] = {name: [] for name in contenders}
        for name in interleaved(list(contenders), rounds):
            costs[name].append(await contenders[name]())
            sizes.say(f"{LABELS[name]}: {costs[name][-1]}")
    _compare(costs, findings)
    return findings


def _compare(costs: dict[str, list[Cost]], findings: Findings) -> None:
    served = {name: [cost.server for cost in rounds] for name, rounds in costs.items()}
    stored = {name: [cost.redis for cost in rounds] for name, rounds in costs.items()}
    for name in costs:
        findings.add(LABELS[name], "µs", served[name])
    for name in costs:
        if name not in ("echo", "embedded"):
            findings.add(f"Redis under {LABELS[name]}", "µs", stored[name])
    for name, rounds in costs.items():
        findings.add(f"{LABELS[name]}: rate", "actions/s", [cost.per_second for cost in rounds])
    for over, under, at_most in RATIOS:
        if over in costs and under in costs:
            name = f"{LABELS[over]} / {LABELS[under]}"
            findings.add_ratio(name, served[over], served[under], at_most)
    findings.add_ratio("Redis under Upcard / echo", stored["upcard"], served["echo"], REDIS_TO_ECHO)
