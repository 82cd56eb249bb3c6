"""Log entries from the real dealer and shuffle, with no table around them."""

import random
from dataclasses import dataclass
from hashlib import sha256

from tests.support.rule_sets import VARIANTS
from upcard.formats import pack
from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.shoe import Shoe
from upcard.game.side_bets import pay_tables
from upcard.history.log_entry import log_entries, unpack_entry
from upcard.history.logged_round import logged_round
from upcard.settings.rule_files import find_rules
from upcard.table.deal import Deal, FinishedRound
from upcard_protocol.events import Dealt, Ended
from upcard_protocol.model import Stake
from upcard_protocol.shuffle import shuffled

PLAYERS = ["annaaaaaaaaa", "bobbbbbbbbbb", "cyyyyyyyyyyy", "deeeeeeeeeee", "eveeeeeeeeee"]


@dataclass
class Player:
    boxes: list[int]
    balance: int = 0
    before: int = 0
    bought_in: int = 0
    carried: int = 0


class Game:
    """Seeded random play. `boxes` has each player's boxes, by their lowest."""

    def __init__(self, seed, *boxes, rules="american", table="tableaaaaaaaaaaa"):
        self.random = random.Random(seed)
        self.rules = VARIANTS.get(rules) or find_rules(rules)
        self.players = dict(zip(PLAYERS, map(Player, boxes or [[0]]), strict=False))
        self.table = table
        self.number = 0
        self.tournament = False
        self.went_back = False  # So a void round has its seed withheld.

    def bets(self):
        """Players buy in only as they must, so many are short of a double or of insurance."""
        chance = self.random
        for name, player in self.players.items():
            stakes = [self.stake(box) for box in player.boxes]
            total = sum(stake.total() for stake in stakes)
            if total > player.balance:
                player.balance = total + 100 * chance.randint(0, 40)
            player.before, player.bought_in = player.balance, 0
            player.balance -= total
            yield from ((name, stake) for stake in stakes)

    def stake(self, box):
        chance = self.random
        whole = chance.randint(1, 40)
        names = [name for name in pay_tables(self.rules) if chance.random() < 0.5]
        return Stake(box, 100 * whole, {it: 100 * chance.randint(1, whole) for it in names} or None)

    def round(self, mishaps=0.0, ranks=None):
        """Play one, and give it as each player's log has it.

        `mishaps` is the chance, at each step, of a void, of a buy-in and of a time-out. With
        `ranks`, the shoe is drawn from those, and not from the seeds.
        """
        chance, round = self.random, Round()
        self.number += 1
        server_seed, bets = chance.randbytes(32), list(self.bets())
        odd_ones = ["0012345678901234567", "12e5"]
        seeds = [chance.choice([chance.randbytes(16).hex(), *odd_ones]) for _ in self.players]
        if self.tournament:  # The server bets for some, with no seed.
            seeds = seeds[: chance.randint(0, len(seeds))]
        cards = shuffled(self.rules.decks, server_seed, self.table, self.number, seeds)
        if ranks:
            cards = (chance.choice(ranks) + card[1] for card in cards)
        self.events = [Dealt(self.number)]
        dealer = Dealer(self.rules, round, Shoe(cards), self.players, self.events)
        if chance.random() >= mishaps / 4:
            dealer.deal(bets)
        while round.prompts and chance.random() >= mishaps / 2:
            self.step(dealer, mishaps)
        void = round.phase != "settled"
        self.events.append(Ended(self.number, void))

        balances = {}
        for name, it in self.players.items():
            it.balance = it.before + it.bought_in if void else it.balance
            balances[name] = (it.before, it.bought_in, it.balance, it.carried)
            it.carried = it.balance
        self.server_seed, self.last = server_seed, round
        deal = Deal(self.number, self.rules, server_seed, seeds, round, void)
        if void and self.went_back:
            deal.server_seed, deal.withheld = b"", sha256(server_seed).digest()
        time_ms = 1_800_000_000_000 + 1000 * self.number
        entries = log_entries(FinishedRound(deal, time_ms, self.tournament, balances, {}))
        self.entries = {name: pack(entry) for name, entry in entries}
        return [
            logged_round(self.table, name, self.number, unpack_entry(entry, ""))
            for name, entry in self.entries.items()
        ]

    def step(self, dealer, mishaps):
        chance = self.random
        if chance.random() < mishaps:
            name, amount = chance.choice(list(self.players)), 100 * chance.randint(1, 40)
            self.players[name].balance += amount
            self.players[name].bought_in += amount
            dealer.refresh_options(name)
        name, prompt = chance.choice(sorted(dealer.round.prompts.items()))
        if chance.random() < mishaps:
            dealer.answer_for(name)
        elif "split" in prompt.options and chance.random() < 0.9:
            dealer.answer(name, "split")
        else:
            dealer.answer(name, chance.choice(prompt.options))

    def entry(self):
        """The first player's stored entry for the latest round."""
        return self.entries[PLAYERS[0]]
