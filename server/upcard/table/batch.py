"""One turn of an actor: a batch of letters applied to a table, with no input or output.

What the senders should hear is only noted here. A turn whose commit fails is thrown away, and
its letters go into another.
"""

from collections.abc import Container

from msgspec.structs import replace

from upcard.table import commands, seating, transfers
from upcard.table import deadlines as pace
from upcard.table import rounds as deal
from upcard.table.messages import (
    Arrive,
    Depart,
    Letter,
    Order,
    Tend,
    TimeOut,
    TransferFailed,
    Transferred,
    Void,
)
from upcard.table.seating import Arrival
from upcard.table.table import Table
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.requests import Leave


class Failed(Exception):
    """A letter raised something that is no refusal, and left the table half changed."""

    def __init__(self, letter: Letter) -> None:
        self.letter = letter


class Turn:
    """`connected` holds the places of this process's viewers."""

    __slots__ = ("answers", "applied", "notify", "parked", "timed_out")

    def __init__(self, table: Table, letters: list[Letter], connected: Container[int]) -> None:
        # An applied command needs no answer: the new state acknowledges it. None answers a
        # repeated command with the state, and a `Tend` with word that it is done.
        self.answers: list[tuple[Letter, Refusal | Arrival | None]] = []
        self.applied: list[float] = []  # When each of those was received.
        self.parked: list[Letter] = []  # Waiting for a transfer to close.
        self.notify = table.state.owner is None
        self.timed_out = False
        if table.state.owner is None:
            seating.vouch(table, connected)
        self._take(table, letters, connected)

    def _take(self, table: Table, letters: list[Letter], connected: Container[int]) -> None:
        for letter in letters:
            try:
                if type(letter) is Order:
                    self._order(table, letter)
                else:
                    self._other(table, letter, connected)
                if table.state.owner is None and table.changed:
                    pace.advance(table)
            except Refusal as refusal:
                self.answers.append((letter, refusal.with_traceback(None)))
            except Exception as error:
                raise Failed(letter) from error
            if type(letter) is Transferred:
                parked, self.parked = self.parked, []
                self._take(table, parked, connected)

    def _order(self, table: Table, order: Order) -> None:
        who, command = order.viewer.who, order.command
        member = table.state.members.get(who.player)
        if member is not None and member.place != who.place:
            self.answers.append((order, "displaced"))
        elif member is not None and member.transfer is not None:
            self.parked.append(order)
        elif member is None or member.leaving:
            if type(command) is not Leave:
                raise seating.not_at_table()
            self.answers.append((order, "gone"))
        elif commands.already_applied(member, command):
            # The state that closes a transfer acknowledges it. Only a repeat needs another.
            if order.begun:
                self.applied.append(order.received)
            else:
                self.answers.append((order, None))
        elif order.begun:
            raise Refusal(ErrorCode.INSUFFICIENT_FUNDS, "The account does not hold that much.")
        else:
            commands.apply(table, who.player, member, command)
            if member.leaving and table.state.owner is None:
                pace.advance(table)  # Standing on their hands may settle the round at once.
            if member.transfer is not None:
                self.parked.append(replace(order, begun=True))
            elif member.leaving:
                self.answers.append((order, "gone"))
            else:
                self.applied.append(order.received)

    def _other(self, table: Table, letter: Letter, connected: Container[int]) -> None:
        state = table.state
        match letter:
            case Arrive(viewer, resume, take_a_box):
                member = state.members.get(viewer.who.player)
                if member is not None and member.transfer is not None:
                    self.parked.append(letter)  # Its `seq` is not known until that closes.
                else:
                    arrival = seating.arrive(table, viewer.who, resume, take_a_box)
                    self.answers.append((letter, arrival))
                    self.notify = True
            case Depart(who):
                seating.depart(table, who)
            case Transferred(player, receipt) if receipt is not None:
                transfers.close(table, player, receipt)
                self.notify = True
            case TransferFailed(player, refusal):
                parked, self.parked = self.parked, []
                for waiting in parked:
                    if _waits_for(waiting) in (None, player):
                        self.answers.append((waiting, refusal))
                    else:
                        self.parked.append(waiting)
            case TimeOut(deadline, withdrawn=False) if (
                state.deadline and state.deadline.id == deadline
            ):
                pace.time_out(table, connected)
                self.timed_out = True
            case Tend(done, player):
                seating.remove_the_idle(table, connected)
                transferring = (other for other, it in state.members.items() if it.transfer)
                if done and any(player in (None, other) for other in transferring):
                    self.parked.append(letter)
                elif done:
                    self.answers.append((letter, None))
            case Void(round, player) if round == state.round:
                deal.void(table, player)
                table.changed = True


def _waits_for(parked: Letter) -> str | None:
    """The player whose transfer a parked letter is waiting on. None is anyone."""
    if isinstance(parked, Order | Arrive):
        return parked.viewer.who.player
    return parked.player if isinstance(parked, Tend) else None
