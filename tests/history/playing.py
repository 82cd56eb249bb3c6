"""Log entries from the server's own table code, with no server around it."""

import random

from upcard.accounts.account import Receipt
from upcard.history.log_entry import unpack_entry
from upcard.history.logged_round import logged_round
from upcard.rule_files import built_in_rules
from upcard.settings import Settings
from upcard.table import commands, transfers
from upcard.table import rounds as deal
from upcard.table.state import Member, TableState
from upcard.table.table import Table
from upcard_protocol.model import Stake
from upcard_protocol.requests import Bet

PLAYERS = ["annaaaaaaaaa", "bobbbbbbbbbb", "cyyyyyyyyyyy", "deeeeeeeeeee", "eveeeeeeeeee"]


class Game:
    """Seeded random play on the real shuffle. `boxes` has each player's boxes."""

    def __init__(self, seed, *boxes, rules="american", table="tableaaaaaaaaaaa"):
        self.random = random.Random(seed)
        state = TableState(table, None, False, False, built_in_rules()[rules], 100, 50_000, b"")
        for player, held in zip(PLAYERS, boxes or [[0]], strict=False):
            state.members[player] = Member(seq=0, boxes=held, visit=1)
        self.table = Table(state, Settings(), 1_800_000_000.0)
        self.state = state

    def buy_in(self, player, amount):
        member = self.state.members[player]
        transfers.begin_buy_in(member, amount)
        transfers.close(self.table, player, Receipt(member.transfer.id, True, 1))

    def bet(self):
        """Players buy in only as they must, so many are short of a double or of insurance."""
        chance = self.random
        self.table.end_turn()
        self.table.now += 1
        self.state.server_seed = chance.randbytes(32)
        for player, member in self.state.members.items():
            stakes = [Stake(box, 100 * chance.randint(1, 40)) for box in member.boxes]
            if (short := sum(stake.amount for stake in stakes) - member.balance) > 0:
                self.buy_in(player, short + 100 * chance.randint(0, 40))
            seed = chance.choice([chance.randbytes(16).hex(), "0012345678901234567890", "12e5"])
            bet = Bet(member.seq + 1, self.state.round, stakes, seed)
            commands.apply(self.table, player, member, bet)

    def round(self, mishaps=0.0):
        """Play one, and give it as each player's log has it.

        `mishaps` is the chance, at each step, of a void, of a buy-in and of a time-out.
        """
        chance, table, state = self.random, self.table, self.state
        self.bet()
        if chance.random() < mishaps / 4:
            deal.void(table)
        else:
            deal.start(table)
        while state.deal:
            player, prompt = chance.choice(sorted(state.deal.round.prompts.items()))
            if chance.random() < mishaps:
                self.buy_in(chance.choice(list(state.members)), 100 * chance.randint(1, 40))
            if chance.random() < mishaps / 2:
                deal.void(table)
            elif chance.random() < mishaps:
                deal.answer(table, state.deal, player, None)
            else:
                choice = "split" if "split" in prompt.options else chance.choice(prompt.options)
                deal.answer(table, state.deal, player, choice)
        return [
            logged_round(state.id, key.split(":")[2], number, unpack_entry(body, key))
            for key, number, body in sorted(table.appends)
        ]

    def entry(self):
        """The first player's stored entry for the latest round."""
        return min(self.table.appends)[2]
