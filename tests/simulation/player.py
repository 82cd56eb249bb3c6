"""A player who does anything at all, but keeps to the protocol's rules for exactly once."""

import asyncio
from contextlib import suppress

from upcard.api.session import PlayerSession
from upcard.runtime.failures import error_reply, refusal_for
from upcard.table.messages import Identity
from upcard_protocol import requests
from upcard_protocol.codec import MSGPACK
from upcard_protocol.model import Stake
from upcard_protocol.replies import Error, Left, State

ANSWERS = {"play": requests.Play, "insurance": requests.Insurance, "even_money": requests.EvenMoney}
PATIENCE_SECONDS = 30


class Wire:
    codec = MSGPACK

    def __init__(self, world, player, process):
        self.open = True
        self._world, self._player, self._process = world, player, process

    def send(self, reply):
        self.write(MSGPACK.encode(reply), False)

    def write(self, frame, text):
        try:
            if self.open and self._process.store.alive:
                self._player.receive(MSGPACK.decode_reply(frame))
        except AssertionError as finding:  # The actor would take it for a fault of its own.
            self._world.fail(finding)

    def close(self, *reason):
        self.open = False
        self._player.heard.set()


class Player:
    def __init__(self, world, id, token):
        self.id, self.token = id, token
        self.heard = asyncio.Event()
        self.bought_in = 0  # What the server has acknowledged.
        self.table = self.state = self.session = self.wire = self.process = None
        self._world, self._random = world, world.random
        self._pending = self._error = None
        self._attempt, self._was_sent_away = 0, False
        self._versions = {}

    def receive(self, reply):
        self.heard.set()
        if isinstance(reply, State):
            self._world.invariants.told(self.id, reply)
            assert reply.version >= self._versions.get(reply.table, 0), "a table went back"
            self._versions[reply.table] = reply.version
            self.table, self.state = reply.table, reply
            pending = self._pending
            if pending and reply.you.seq >= pending.seq:
                self.bought_in += getattr(pending, "amount", 0)
                self._pending = None
        elif isinstance(reply, Left):
            self.table = self.state = self._pending = None
            self._was_sent_away = True
        elif isinstance(reply, Error):
            assert reply.code != "internal", "a request failed"
            self._error = reply
            if reply.code != "unavailable" and self._pending and reply.seq == self._pending.seq:
                self._pending = None

    def forget_lost_tables(self):
        """A table that was made after the store's backup starts again from its first version."""
        stored = self._world.invariants.tables
        self._versions = {table: it for table, it in self._versions.items() if table in stored}

    def disconnect(self):
        if self.wire and self.session:
            self.wire.close()
            self.process.later(self.session.step_away)  # A server is slow to notice.
        self.session = None

    async def play(self):
        while not self._world.finishing:
            pause = self._random.choice([0.05] * 30 + [1, 1, 8, 30])
            await asyncio.sleep(self._random.uniform(0, pause))
            if self._world.fault(0.03, "dropped connections"):
                self.disconnect()
            organiser = self._world.organiser
            called_to = organiser and organiser.table_of(self.id)
            if called_to and called_to != self.table and not self._pending:
                self.table = self.state = None
            await self._step(self._any_command, called_to and requests.Join(called_to))

    async def go_home(self):
        """Finish every hand, and take every balance back."""
        while (listed := self._tables_with_credits()) or self.table:
            await asyncio.sleep(1)
            await self._step(self._last_command, requests.Join(listed[0]) if listed else None)

    def _tables_with_credits(self):
        tables = self._world.invariants.tables.values()
        return [it.id for it in tables if (me := it.members.get(self.id)) and me.bought_in]

    async def _step(self, next_command, entry=None):
        await self._world.running.wait()
        if self.session is None or not self.wire.open:
            self.connect()
        if self.table is None:
            self.disconnect()
            self.connect()
            await self.send(entry or self._any_entry())
        elif self.state is None:
            await self.send(requests.Join(self.table, resume=True))
            if self.state is None and self.table:
                self.disconnect()
        elif command := self._pending or next_command():
            if command is not self._pending:
                self._note_offer(command)
            self._pending = command
            await self.send(command)

    def connect(self):
        self.disconnect()
        self._attempt += 1
        self.process = self._random.choice(self._world.processes)
        self.wire, self.state = Wire(self._world, self, self.process), None
        who = Identity(self.id, self.id, b"tab", self._attempt, self._random.getrandbits(63))
        self.session = PlayerSession(self.process, self.wire, who, self.token, None)

    async def send(self, request):
        """Wait for the answer, unless the connection is cut first."""
        wire, self._error, self._was_sent_away = self.wire, None, False
        self.process.context.background.spawn(_serve(self.session, request))
        is_command = isinstance(request, requests.Command)
        if is_command and self._world.fault(0.03, "dropped connections"):
            return self.disconnect()
        table = self.table
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while wire.open and not (self._error or self._was_sent_away):
                    if not self._pending if is_command else self.state or self.table != table:
                        return None
                    self.heard.clear()
                    await self.heard.wait()
                return None
        raise AssertionError(f"{request} got no answer")

    async def command(self, kind, *fields):
        """Gives the error, if there is one."""
        self._pending = kind(self.state.you.seq + 1, *fields)
        await self.send(self._pending)
        return self._error

    def _any_entry(self):
        game = self._world.game
        return self._random.choice(
            [
                requests.Open(game, key="own"),
                requests.QuickSeat(game),
                *[requests.Join(self._world.friends_table)] * 3,
            ]
        )

    def _any_command(self):
        dice, view, you = self._random, self.state.view, self.state.you
        seq, box = you.seq + 1, dice.randrange(5)
        mine = [box for seat in view.seats if seat.player == self.id for box in seat.boxes]
        if self._world.invariants.tables.get(self.table) is None:
            return requests.Leave(seq)  # It was made after the backup that was restored.
        shared = self._world.invariants.tables[self.table].shared
        if not self._world.invariants.tables[self.table].mode.hosted:
            if not mine or view.tournament.finished or dice.random() < 0.003:
                return requests.Leave(seq)
        elif dice.random() < 0.15:
            return dice.choice(
                [
                    *(requests.Sit(seq, box), requests.Unsit(seq, box), requests.Leave(seq)),
                    requests.SitOut(seq, dice.random() < 0.5),
                    requests.PlayEarly(seq, view.round, (mine or [box])[0], "double"),
                    requests.SetTerms(seq, boxes_per_player=box + 1),
                    *[requests.StartTournament(seq, self._world.game, 5)] * 2,
                    requests.BuyIn(seq, dice.choice([150, 10**9])),
                ]
            )
        if dice.random() < 0.015:
            return requests.RemovePlayer(seq, dice.choice(self._world.players).id)
        if you.prompt:
            return ANSWERS[you.prompt.kind](seq, you.prompt.id, dice.choice(you.prompt.options))
        if shared and not mine:
            return requests.Sit(seq, box)
        if you.balance < 1000 and you.credits is None:
            return requests.BuyIn(seq, 5000)
        amounts = [1000, 50_000] if you.credits is not None else [100, 1000]
        stakes = [Stake(it, dice.choice(amounts)) for it in (mine or [0, 1])[: 1 + box % 2]]
        return requests.Bet(seq, view.round, stakes, "ab") if view.phase == "betting" else None

    def _last_command(self):
        seq, prompt = self.state.you.seq + 1, self.state.you.prompt
        if prompt:
            return ANSWERS[prompt.kind](seq, prompt.id, prompt.options[0])
        return requests.Leave(seq)

    def _note_offer(self, command):
        offered = self._world.invariants.offered
        if isinstance(command, requests.BuyIn) and command.amount < 10**9:
            offered[self.id] = offered.get(self.id, 0) + command.amount


async def _serve(session, request):
    """What a connection does with a request."""
    try:
        if isinstance(request, requests.Command) and not isinstance(request, requests.Leave):
            session.submit(request)
        else:
            await session.handle(request)
    except Exception as error:
        session.send(error_reply(refusal_for(error), request))
