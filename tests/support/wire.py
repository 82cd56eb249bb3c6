"""A bare client for wire tests. It shares no code with the product, and packs with `msgpack`."""

import asyncio
import json
import secrets

import msgpack
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE = 30


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code, self.message = error["code"], error["message"]


class Player:
    def __init__(self, server, *, token=None, client=None, name=None, text=False):
        self.url = getattr(server, "url", server)
        self.token, self.name, self.text = token, name, text
        self.client = client or secrets.token_hex(8)
        self.socket = self.state = self.table = None
        self.frames = []

    async def connect(self, **options):
        subprotocols = ["upcard.v1.json"] if self.text else None
        self.socket = await connect(self.url, proxy=None, subprotocols=subprotocols, **options)
        return self

    async def hello(self, **options):
        await self.connect(**options)
        await self.send("hello", token=self.token, client=self.client, name=self.name)
        self.welcome = await self.expect("welcome")
        self.token, self.id = self.welcome["token"], self.welcome["player"]
        return self

    async def send(self, type, **fields):
        message = {"type": type, **fields}
        await self.socket.send(json.dumps(message) if self.text else msgpack.packb(message))

    async def receive(self):
        async with asyncio.timeout(PATIENCE):
            frame = await self.socket.recv()
        message = json.loads(frame) if self.text else msgpack.unpackb(frame)
        self.frames.append(message)
        if message["type"] == "state":
            if self.state and self.state["table"] == message["table"]:
                assert message["version"] >= self.state["version"]
            self.state, self.table = message, message["table"]
        return message

    async def expect(self, type, condition=lambda message: True):
        """Read on to such a message. An error on the way raises `Refused`."""
        async with asyncio.timeout(PATIENCE):
            while True:
                message = await self.receive()
                if message["type"] == type and condition(message):
                    return message
                if message["type"] == "error":
                    raise Refused(message)

    async def until(self, condition):
        """The current state, or the first later one, that meets a condition."""
        return self.state if condition(self.state) else await self.expect("state", condition)

    async def close_code(self):
        try:
            while True:
                await self.receive()
        except ConnectionClosed as closed:
            return closed.rcvd.code if closed.rcvd else 1006

    def cut(self):
        self.socket.transport.abort()

    async def ask(self, type, reply, **fields):
        await self.send(type, **fields)
        return await self.expect(reply)

    async def enter(self, type, **fields):
        await self.send(type, **fields)
        return await self.expect("state", lambda state: "info" in state)

    async def open(self, rules="american", **fields):
        return await self.enter("open", rules=rules, **fields)

    async def join(self, table, **fields):
        return await self.enter("join", table=table, **fields)

    async def resume(self, server=None):
        self.url = getattr(server, "url", self.url)
        await self.hello()
        return await self.join(self.table, resume=True)

    def next(self, type, **fields):
        """The next command, for `send` or `submit`."""
        return {"type": type, "seq": self.you["seq"] + 1, **fields}

    def next_bet(self, *stakes):
        """Each stake is an amount for the next box from 0, or a box and an amount."""
        pairs = [it if isinstance(it, tuple) else (box, it) for box, it in enumerate(stakes)]
        stakes = [{"box": box, "amount": amount} for box, amount in pairs]
        return self.next("bet", round=self.view["round"], stakes=stakes, seed=secrets.token_hex(8))

    def next_answer(self, choice):
        return self.next(self.prompt["kind"], prompt=self.prompt["id"], choice=choice)

    async def submit(self, command):
        await self.send(**command)
        if command["type"] == "leave":
            return await self.expect("left")
        return await self.expect("state", lambda state: state["you"]["seq"] >= command["seq"])

    async def command(self, type, **fields):
        return await self.submit(self.next(type, **fields))

    async def buy_in(self, amount):
        return await self.command("buy_in", amount=amount)

    async def bet(self, *stakes):
        return await self.submit(self.next_bet(*stakes))

    async def answer(self, *choices):
        """Answer each prompt as it comes."""
        for choice in choices:
            await self.until(lambda state: state["you"]["prompt"])
            await self.submit(self.next_answer(choice))
        return self.state

    async def leave(self):
        return await self.command("leave")

    @property
    def view(self):
        return self.state["view"]

    @property
    def you(self):
        return self.state["you"]

    @property
    def prompt(self):
        return self.you["prompt"]

    @property
    def balance(self):
        return self.you["balance"]


async def at_private_table(server, balance=10_000, rules="american", **options):
    player = await Player(server, **options).hello()
    await player.open(rules)
    await player.buy_in(balance)
    return player


async def at_shared_table(*servers, balance=10_000, rules="american"):
    """One player on each server, sitting at the boxes from 0."""
    players = []
    for box, server in enumerate(servers):
        player = await Player(server, name=f"Player {box}").hello()
        if players:
            await player.join(players[0].table)
        else:
            await player.open(rules, shared=True)
        await player.buy_in(balance)
        await player.command("sit", box=box)
        players.append(player)
    return players


async def refusal(action):
    """The error that an action gets."""
    try:
        await action
    except Refused as refused:
        return refused
    raise AssertionError("it was not refused")
