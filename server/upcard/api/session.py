"""A player's connection, and the one table that it is at."""

import asyncio
from functools import partial
from time import monotonic

from upcard.api.casino import Casino
from upcard.api.wire import Wire
from upcard.runtime.notifications import Said
from upcard.runtime.subscribers import SEAT_TAKEN
from upcard.runtime.viewer import Identity, Viewer
from upcard.store.ids import is_id
from upcard.store.interface import Unavailable
from upcard.table.messages import Arrive, Depart, Order
from upcard.table.seating import Arrival, no_such_table, not_at_table
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal
from upcard_protocol.replies import Left
from upcard_protocol.requests import Chat, Join, Leave, Open, QuickSeat, TableCommand

TableRequest = Open | Join | QuickSeat | Chat | Leave


class PlayerSession:
    """The `Link` that a table's actor talks to."""

    __slots__ = (
        "_casino",
        "_left",
        "_viewer",
        "close",
        "codec",
        "send",
        "send_frame",
        "token",
        "who",
    )

    def __init__(self, casino: Casino, wire: Wire, who: Identity, token: str) -> None:
        self.who = who
        self.token = token
        self.codec = wire.codec
        self.send = wire.send
        self.send_frame = wire.send_frame
        self.close = wire.close
        self._casino = casino
        self._viewer: Viewer | None = None
        self._left: str | None = None  # Where a repeated `leave` is still answered from.

    @property
    def table(self) -> str:
        return self._at_table().table

    def submit(self, command: TableCommand) -> bool:
        """False if `room` must be awaited before the next."""
        viewer = self._at_table()
        return self._casino.tables.actor(viewer.table).post(Order(viewer, command, monotonic()))

    async def room(self) -> None:
        await self._casino.tables.actor(self.table).room()

    async def handle(self, request: TableRequest) -> None:
        lobby, player = self._casino.lobby, self.who.player
        match request:
            case Open():
                await self._join(await lobby.open(self.token, request))
            case Join(table, resume=True):
                await self._resume(table)
            case Join(table):
                await lobby.let_in(self.token, player, table)
                await self._join(table)
            case QuickSeat(rules):
                sit_at = partial(self._join, take_a_box=True)
                await lobby.quick_seat(self.token, rules, sit_at)
            case Chat(text):
                await self._chat(text)
            case Leave():
                await self._leave(request)

    def step_away(self) -> None:
        """Stop viewing the table. What the player has there stays."""
        if (viewer := self._let_go()) is not None:
            actor = self._casino.tables.actor(viewer.table)
            actor.audience.remove(viewer)
            actor.post(Depart(self.who))

    def joined(self, viewer: Viewer) -> None:
        if viewer is not self._viewer:
            self.step_away()
        self._viewer, self._left, viewer.current = viewer, None, True

    def dismissed(self, viewer: Viewer) -> None:
        if viewer is self._viewer:
            self._let_go()
            self._left = viewer.table
            self._casino.services.background.spawn(self._announce_dismissal(viewer.table))

    async def _join(self, table: str, take_a_box: bool = False) -> None:
        await self._arrive(table, False, take_a_box)

    async def _resume(self, table: str) -> None:
        if not is_id(table):
            raise no_such_table()
        try:
            gone = await self._arrive(table, True, False) == "gone"
        except Refusal as refusal:
            if refusal.code != ErrorCode.NO_SUCH_TABLE or await self._casino.lobby.exists(table):
                raise
            gone = True  # It has expired since.
        if gone:
            self.step_away()
            self._left = table
            await self._say_left(table, None)

    async def _arrive(self, table: str, resume: bool, take_a_box: bool) -> Arrival:
        viewer = self._viewer
        if viewer is None or viewer.table != table:
            viewer = Viewer(self, table)
        done: asyncio.Future[Arrival] = asyncio.get_running_loop().create_future()
        self._casino.tables.actor(table).post(Arrive(viewer, resume, take_a_box, done))
        if await done == "displaced":
            self.close(CloseCode.SEAT_TAKEN, SEAT_TAKEN)
        return done.result()

    async def _leave(self, leave: Leave) -> None:
        if (viewer := self._viewer) is not None:
            done: asyncio.Future[Arrival] = asyncio.get_running_loop().create_future()
            order = Order(viewer, leave, monotonic(), done=done)
            self._casino.tables.actor(viewer.table).post(order)
            if await done != "gone":
                return  # The table has answered: it was a repeat, or the place is taken.
            self._let_go()
            self._left = viewer.table
        if self._left is None:
            raise not_at_table()
        await self._say_left(self._left, leave.seq)

    async def _say_left(self, table: str, seq: int | None) -> None:
        self.send(Left(table, seq, await self._casino.cashier.check_out(self.token, table)))

    async def _announce_dismissal(self, table: str) -> None:
        try:
            account = await self._casino.cashier.check_out(self.token, table)
        except (Unavailable, Refusal):
            self.close(CloseCode.RESTARTING, "Resume to learn where you stand.")
            return
        if self._viewer is None:
            self.send(Left(table, None, account))

    async def _chat(self, text: str) -> None:
        casino, table = self._casino, self.table
        if not casino.settings.chat:
            raise Refusal(ErrorCode.SWITCHED_OFF, "Chat is switched off on this server.")
        casino.limits.chat.take(self.who.player)
        await casino.tables.actor(table).say(Said(self.who.player, self.who.name, text))

    def _at_table(self) -> Viewer:
        if self._viewer is None:
            raise not_at_table()
        return self._viewer

    def _let_go(self) -> Viewer | None:
        viewer, self._viewer = self._viewer, None
        if viewer is not None:
            viewer.current = False
        return viewer
