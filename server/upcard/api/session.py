"""A player's connection, and the one table that it is at."""

from functools import partial
from time import monotonic

from upcard.api.casino import Casino
from upcard.api.handlers.upload import UploadedFile
from upcard.api.wire import Wire
from upcard.identity import breaks
from upcard.identity.account import Break
from upcard.identity.sanctions import refuse_if_muted
from upcard.runtime.notifications import Said
from upcard.runtime.table_actor import TableActor
from upcard.store.ids import is_id
from upcard.store.interface import Unavailable
from upcard.table import messages
from upcard.table.messages import Chatted, Command, Disconnect, Identity
from upcard.table.seating.seats import no_such_table, not_at_table
from upcard_protocol import model
from upcard_protocol.codes import CloseCode, ErrorCode, Refusal
from upcard_protocol.model import LeaveReason
from upcard_protocol.replies import BreakChanged, Left
from upcard_protocol.requests import Chat, Join, Leave, Open, QuickSeat, TableCommand

TableRequest = Open | Join | QuickSeat | Chat | Leave


class PlayerSession:
    """It turns requests into a table's messages, and is that table's `Subscriber`."""

    __slots__ = (
        *("_actor", "_casino", "_ended", "_last_break", "_left", "_name"),
        *("close", "codec", "send", "token", "upload", "who", "write"),
    )

    def __init__(
        self, casino: Casino, wire: Wire, who: Identity, token: str, last_break: Break | None
    ) -> None:
        self.who = who
        self.token = token
        self.codec = wire.codec
        self.send = wire.send
        self.write = wire.write
        self.close = wire.close
        self.upload: UploadedFile | None = None
        self._casino = casino
        self._actor: TableActor | None = None  # It lives for as long as it has a subscriber.
        self._name = ""  # As the table shows it.
        self._left: str | None = None  # Where a repeated `leave` is still answered from.
        self._ended = False
        self._note(last_break)

    @property
    def table(self) -> str:
        return self._at_table().id

    def submit(self, command: TableCommand) -> bool:
        """False if `room` must be awaited before the next."""
        actor = self._actor or self._at_table()
        return actor.post(Command(self.who, command, asker=(self, None, monotonic())))

    async def room(self) -> None:
        if self._actor:
            await self._actor.room()

    async def handle(self, request: TableRequest) -> None:
        lobby = self._casino.lobby
        match request:
            case Open():
                await self._join(*await lobby.open(self.token, request))
            case Join(table, resume=True):
                await self._resume(lobby.id_of(table))
            case Join(table):
                table = lobby.id_of(table)
                visit = await lobby.let_in(self.token, self.who.player, table)
                await self._join(table, visit)
            case QuickSeat(rules):
                sit_at = partial(self._join, take_a_box=True)
                await self._casino.quick_seat.seat(self.token, rules, sit_at)
            case Chat(text):
                await self._chat(text)
            case Leave():
                await self._leave(request)

    def on_break(self) -> model.Break | None:
        return breaks.described(self._last_break, self._casino.context.store.now())

    def keep_to(self, last_break: Break) -> None:
        if self._last_break is None or self._last_break.revision < last_break.revision:
            self._note(last_break)
            self.send(BreakChanged(self.on_break()))

    def step_away(self) -> None:
        """The connection has ended. What the player has at the table stays."""
        self._ended = True
        self._disconnect()

    # What a table calls.

    def entered(self, table: str, name: str) -> None:
        actor = self._casino.tables.actor(table)
        if actor is not self._actor:
            self._disconnect()
        self._actor, self._name, self._left = actor, name, None
        if self._ended:
            self._disconnect()

    def exited(self) -> None:
        if self._actor:
            self._left, self._actor = self._actor.id, None

    def dismissed(self, table: str, reason: LeaveReason | None) -> None:
        self._casino.context.background.spawn(self._announce_dismissal(table, reason))

    async def _join(self, table: str, visit: int = 0, **how: bool) -> messages.Outcome:
        return await self._casino.tables.ask(table, messages.Join(self.who, visit, **how), self)

    async def _resume(self, table: str) -> None:
        if not is_id(table):
            raise no_such_table()
        try:
            gone = await self._join(table, resume=True) == "gone"
        except Refusal as refusal:
            if refusal.code != ErrorCode.NO_SUCH_TABLE or await self._casino.lobby.read([table]):
                raise
            gone = True  # It has expired since.
        if gone:
            self._disconnect()
            self._left = table
            self.send(await self._farewell(table))

    async def _leave(self, leave: Leave) -> None:
        if self._actor is not None:
            command = Command(self.who, leave)
            if await self._casino.tables.ask(self.table, command, self) != "gone":
                return  # The table has answered: it was a repeat, or the place is taken.
        if self._left is None:
            raise not_at_table()
        left = await self._farewell(self._left)
        self.send(Left(left.table, leave.seq, left.account))

    async def _farewell(self, table: str, reason: LeaveReason | None = None) -> Left:
        account = await self._casino.cashier.check_out(self.who.player, table)
        left = Left(table, None, account.credits if account else 0, reason)
        for departure in account.departures if account else ():
            if departure.table == table:
                left.reason, left.returned = departure.reason, departure.returned
        return left

    async def _announce_dismissal(self, table: str, reason: LeaveReason | None) -> None:
        try:
            left = await self._farewell(table, reason)
        except (Unavailable, Refusal):
            self.close(CloseCode.RESTARTING, "Resume to learn where you stand.")
            return
        if self._actor is None:
            self.send(left)

    async def _chat(self, text: str) -> None:
        casino = self._casino
        self._at_table()
        if not casino.settings.chat:
            raise Refusal(ErrorCode.SWITCHED_OFF, "Chat is switched off on this server.")
        casino.limits.chat.take(self.who.player)
        account, _ = await casino.cashier.accounts.authenticate(self.token)
        refuse_if_muted(account, casino.context.store.now())
        actor = self._at_table()  # The player may have been sent home during the read.
        actor.post(Chatted(self.who))
        await actor.say(Said(self.who.player, self._name, text))

    def _note(self, last_break: Break | None) -> None:
        self._last_break = last_break
        self.who.break_until = last_break.until if last_break else 0

    def _at_table(self) -> TableActor:
        if self._actor is None:
            raise not_at_table()
        return self._actor

    def _disconnect(self) -> None:
        if (actor := self._actor) is not None:
            actor.subscribers.remove(self)
            actor.post(Disconnect(self.who))
