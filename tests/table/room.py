"""A table's pure core, with a clock that tests turn by hand and accounts that always answer."""

import random
from itertools import chain, repeat

import pytest

from upcard.formats import pack
from upcard.settings.model import Settings
from upcard.table import core
from upcard.table.batch import Batch, Memo
from upcard.table.messages import (
    Command,
    Disconnect,
    Identity,
    Join,
    Loaded,
    TimeOut,
    TransferAnswered,
)
from upcard.table.snapshot import TABLES, new_table, snapshot_of
from upcard.table.view import Commitments, info_of, view_of, you_of
from upcard_protocol import requests
from upcard_protocol.codes import Refusal
from upcard_protocol.model import CREDIT, Stake

ANSWERS = {"play": requests.Play, "insurance": requests.Insurance, "even_money": requests.EvenMoney}


def who(player):
    return Identity(player, player.title(), b"tab", None, int.from_bytes(player.encode()[:7]))


def code_of(action, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        action(*arguments, **named)
    return refused.value.code


class Room:
    """Every batch starts from what was stored, as it would after a crash.

    `shoes` has the cards on top of each round's shoe, by its number. All other cards are tens.
    """

    def __init__(self, access="unlisted", game="american", host="ann", **settings):
        self.settings = Settings(**settings)
        self.now, self.cold_start = 1000.0, 0
        self.entropy = random.Random(1).randbytes
        self.connected, self.shoes = set(), {}
        self.accounts_pay = True
        self.events, self.finished, self.paid_back = [], [], {}
        host = None if access == "listed" else host
        table = new_table(self.settings, "t", game, access, host=host, now=0, entropy=self.entropy)
        self.snapshot, self.roster = snapshot_of(table), None

    @property
    def state(self):
        table = TABLES.unpack(self.snapshot, "t")
        if TABLES.annex_position(table):
            TABLES.attach(table, self.roster)
        return table

    def run(self, *messages):
        """Apply one batch, store what it asks to be stored, and give it."""
        table = self.state
        inputs = (self.settings, self.entropy, self._shuffle, self.connected, self.cold_start)
        batch = Batch(self.now, *inputs, Memo())
        if core.apply(table, [Loaded(0), *messages], batch):
            self.snapshot = core.take_snapshot(table, batch.memo)
        self.roster = batch.roster or self.roster
        stored = self.state
        assert snapshot_of(stored) == snapshot_of(TABLES.unpack(snapshot_of(table), "t"))
        assert pack(stored.roster) == pack(table.roster), "a change was not stored"
        self.events += batch.events
        self.finished += batch.finished
        return batch

    def apply(self, message):
        """Gives the message's answer, once its transfers have closed, or raises its refusal."""
        messages, answers = [message], []
        while messages:
            batch = self.run(*messages)
            answers += [answer for _, answer in batch.answers]
            open = {p: it.transfer for p, it in self.state.members.items() if it.transfer}
            self.paid_back |= {p: (-it.to_table, it.reason) for p, it in open.items() if it.reason}
            replies = [TransferAnswered(p, it, self.accounts_pay, 1) for p, it in open.items()]
            messages = replies and batch.waiting + replies
        if answers and isinstance(answers[0], Refusal):
            raise answers[0]
        return answers[0] if answers else None

    def join(self, player, **how):
        outcome = self.apply(Join(who(player), 1, **how))
        self.connected.add(who(player).connection_id)
        return outcome

    def drop(self, player):
        self.connected.discard(who(player).connection_id)
        self.apply(Disconnect(who(player)))

    def seat(self, player, *boxes, credits=1000):
        self.join(player)
        self.command(player, requests.BuyIn, credits * CREDIT)
        for box in boxes:
            self.command(player, requests.Sit, box)

    def next(self, player, kind, *arguments, **named):
        return Command(who(player), kind(self.you(player).seq + 1, *arguments, **named))

    def command(self, player, kind, *arguments, **named):
        return self.apply(self.next(player, kind, *arguments, **named))

    def bet(self, player, *boxes, credits=10):
        stakes = [Stake(box, credits * CREDIT) for box in boxes or self.boxes()[player]]
        self.command(player, requests.Bet, self.state.round, stakes, "ab")

    def answer(self, player, choice):
        prompt = self.you(player).prompt
        self.command(player, ANSWERS[prompt.kind], prompt.id, choice)

    def time_out(self):
        """Let the deadline pass, and give its length."""
        deadline = self.state.deadline
        self.now = max(self.now, deadline.began + deadline.seconds)
        self.apply(TimeOut(deadline))
        return deadline.seconds

    @property
    def view(self):
        return view_of(self.state, None, Commitments())

    @property
    def info(self):
        return info_of(self.state, self.settings)

    def you(self, player):
        table = self.state
        return you_of(table, player, table.member(player), self.settings, self.now)

    def boxes(self):
        return {seat.player: seat.boxes for seat in self.view.seats}

    def _shuffle(self, decks, server_seed, table, round, client_seeds, remaining):
        cards = self.shoes.get(round, "").split()
        return cards[:-1] if "END" in cards else chain(cards, repeat("TS"))
