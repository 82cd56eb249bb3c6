"""A shared table under random letters, in random batches, reloaded from its snapshot at random."""

import random
from itertools import chain
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.rule_sets import rule_sets
from upcard.accounts.account import Receipt
from upcard.formats import pack
from upcard.history.log_entry import unpack_entry
from upcard.history.logged_round import logged_round
from upcard.runtime.viewer import Identity, Viewer
from upcard.settings import Settings
from upcard.table import rounds as deal
from upcard.table.batch import Turn
from upcard.table.messages import Arrive, Depart, Order, Tend, TimeOut, Transferred, Void
from upcard.table.state import TableState, unpack_table
from upcard.table.table import Table
from upcard_protocol import requests
from upcard_protocol.codes import Refusal
from upcard_protocol.model import Stake

ANSWERS = {"play": requests.Play, "insurance": requests.Insurance, "even_money": requests.EvenMoney}


@pytest.fixture(autouse=True, scope="module")
def eventful_shoes():
    def shoe(decks, server_seed, table, round, client_seeds):
        ranks = random.Random(round).choices("AAATTK888234569", k=400)
        return (rank + "S" for rank in ranks)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deal, "shuffled", shoe)
        yield


class Room:
    def __init__(self, rules, seed):
        self.dice = random.Random(seed)
        self.now = 1000.0
        state = TableState("t", None, True, False, rules, 100, 50_000, bytes(32))
        self.table = Table(state, Settings(), self.now)
        links = [SimpleNamespace(who=Identity(it, it, b"c", None, 1)) for it in "abcdef"]
        self.viewers = [Viewer(link, "t") for link in links]
        self.parked = []
        self.accounts = dict.fromkeys("abcdef", 0)
        self.answered = set()
        self.logs = {}

    def letter(self):
        dice, state = self.dice, self.table.state
        viewer = dice.choice(self.viewers)
        player = viewer.who.player
        member = state.members.get(player)
        roll = dice.random()
        if member and member.transfer and member.transfer.id not in self.answered:
            self.answered.add(member.transfer.id)
            accepted = member.transfer.to_table <= 0 or roll < 0.8
            self.accounts[player] -= member.transfer.to_table * accepted
            return Transferred(player, Receipt(member.transfer.id, accepted, 1))
        if member is None or roll < 0.02:
            return Arrive(viewer, dice.random() < 0.3, dice.random() < 0.7, None)
        if roll < 0.13:
            timeout = TimeOut(state.deadline.id if state.deadline else "")
            return dice.choice(
                [Depart(viewer.who), Tend(), *[timeout] * 4, Void(state.round, None)]
            )
        seq = member.seq + dice.choice([1] * 20 + [0, 2])
        return Order(viewer, self.command(player, member, seq), 0.0)

    def command(self, player, member, seq):
        dice, state = self.dice, self.table.state
        prompt = state.deal.round.prompts.get(player) if state.deal else None
        if dice.random() < 0.1:
            box = dice.randrange(5)
            sit, unsit = requests.Sit(seq, box), requests.Unsit(seq, box)
            return dice.choice([sit, sit, unsit, requests.Leave(seq), requests.BuyIn(seq, 150)])
        if prompt:
            return ANSWERS[prompt.kind](seq, prompt.id, dice.choice(prompt.options))
        if member.balance < 300:
            return requests.BuyIn(seq, 700)
        stakes = [Stake(box, dice.choice([100, 300])) for box in member.boxes]
        return requests.Bet(seq, state.round, stakes, "ab")

    def take_turn(self, letters):
        self.now += self.dice.choice([1] * 50 + [400])
        if self.dice.random() < 0.3:
            self.table = Table(unpack_table(pack(self.table.state), "t"), Settings(), self.now)
        self.table.end_turn()
        self.table.now = self.now
        turn = Turn(self.table, self.parked + letters, ())
        self.parked = turn.parked
        self.table.state.version += self.table.changed
        for key, position, entry in self.table.appends:
            assert position > max(self.logs.setdefault(key, {}), default=0)
            self.logs[key][position] = unpack_entry(entry, key)
        return turn


@settings(max_examples=60)
@given(rule_sets, st.integers(0, 2**32))
def test_books_balance_and_the_table_never_waits_without_a_deadline(rules, seed):
    room = Room(rules, seed)
    for _ in range(400):
        room.take_turn([room.letter() for _ in range(room.dice.randint(1, 3))])
        state = room.table.state
        assert state.paid_in - state.paid_out == state.held() + state.staked - state.returned
        assert state.paid_in - state.paid_out == -sum(room.accounts.values())
        assert all(member.balance >= 0 for member in state.members.values())
        boxes = [box for member in state.members.values() for box in member.boxes]
        assert len(boxes) == len(set(boxes))
        assert (state.deadline is not None) == bool(state.deal or state.in_play())
        assert state.deal is None or state.deal.round.prompts

    entries = list(chain.from_iterable(log.values() for log in room.logs.values()))
    assert entries
    for entry in entries:
        round = logged_round("table", "own", 1, entry)
        net = round.returned - round.staked
        assert entry.balance_after == entry.balance_before + entry.bought_in + net


@settings(max_examples=30)
@given(rule_sets, st.integers(0, 2**32))
def test_letter_that_is_refused_or_stores_nothing_changes_nothing(rules, seed):
    room = Room(rules, seed)
    for _ in range(400):
        before, waiting = pack(room.table.state), bool(room.parked)
        letter = room.letter()
        turn = room.take_turn([letter])
        if not waiting and any(isinstance(answer, Refusal) for _, answer in turn.answers):
            assert not room.table.changed
        if not room.table.changed:
            assert room.table.state == unpack_table(before, "t")
