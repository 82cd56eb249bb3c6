"""Both clients' check of a shuffle, and the chart that they read alike."""

import json
import random
from itertools import combinations_with_replacement
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from tests.protocol.support import CHART, TEN, WIN
from tests.support import ROOT
from upcard.game.dealer import Dealer
from upcard.game.round import Round
from upcard.game.rules import RuleSet
from upcard.game.shoe import Shoe
from upcard_protocol.cards import score
from upcard_protocol.chart import chart_move
from upcard_protocol.fairness import Witness, left_by
from upcard_protocol.model import Record, Stake
from upcard_protocol.shuffle import commitment, shuffled, whole_shoe


def played(number, hole_card=True, remaining=None):
    """A round of the real engine, by a player who splits whenever they can."""
    chance = random.Random(number)
    seed = chance.randbytes(32)
    round, purses = Round(), {"p": SimpleNamespace(balance=10**6)}
    rules = RuleSet(max_split_hands=4, resplit_aces=True, surrender=hole_card, hole_card=hole_card)
    shoe = shuffled(6, seed, "t", number, ["aa", "bb"], remaining)
    dealer = Dealer(rules, round, Shoe(shoe), purses, [])
    dealer.deal([("p", Stake(box, 100)) for box in chance.sample(range(5), chance.randint(1, 5))])
    while prompt := round.prompts.get("p"):
        dealer.answer("p", "split" if "split" in prompt.options else chance.choice(prompt.options))
    hands, cards = round.public_hands(), round.visible_dealer()
    shuffle = ("t", number, 6, commitment(seed), seed.hex(), ["aa", "bb"])
    return Record(*shuffle, cards, hands, False, hole_card, remaining)


@pytest.fixture(scope="module", params=[True, False], ids=["hole card", "no hole card"])
def records(request):
    """One of each shape: by one box or more, by splits, and by whether a second card was shown."""
    by_shape = {}
    for record in (played(number, request.param) for number in range(10_000)):
        boxes = len({hand.box for hand in record.hands})
        by_shape[boxes > 1, len(record.hands) - boxes, not any(record.dealer[1:])] = record
    assert {(False, 0, True), (False, 3, False), (True, 4, False)} <= set(by_shape)
    return list(by_shape.values())


def witness_of(record):
    return Witness(record.table, record.round, record.commitment, "bb")


def other(card):
    return card[0] + ("C" if card[1] != "C" else "D")


@pytest.mark.slow
async def test_honest_rounds_pass(library, records):
    for record in records:
        assert await library.check_shuffle(record, witness_of(record)) == (True, True, True)
    assert await library.check_shuffle(record) == (True, None, True)
    assert (await library.check_shuffle(replace(record, void=True, hands=[], dealer=[]))).ok


@pytest.mark.slow
async def test_any_changed_moved_or_missing_card_fails(library, records):
    record = next(it for it in records if len(it.hands) > 2 and len(it.dealer) > 2)
    forgeries = [replace(record, hands=record.hands[::-1]), replace(record, hands=[])]
    forgeries.append(replace(record, hole_card=not record.hole_card))
    for at, card in enumerate(record.dealer):
        dealer = [*record.dealer[:at], other(card), *record.dealer[at + 1 :]]
        forgeries.append(replace(record, dealer=dealer))
    for index, hand in enumerate(record.hands):
        before, after = record.hands[:index], record.hands[index + 1 :]
        forgeries.append(replace(record, hands=before + after))
        for at, card in enumerate(hand.cards):
            changed = replace(hand, cards=[*hand.cards[:at], other(card), *hand.cards[at + 1 :]])
            forgeries.append(replace(record, hands=[*before, changed, *after]))
    for forgery in forgeries:
        assert await library.check_shuffle(forgery, witness_of(record)) == (True, True, False)


async def test_a_house_that_swaps_a_seed_is_caught(library):
    record = played(1)
    seen = witness_of(record)
    for witness, expected in [
        (replace(seen, commitment=commitment(b"what was shown")), (False, True, True)),
        (replace(seen, round=2), (False, True, True)),
        (replace(seen, table="u"), (False, True, True)),
        (replace(seen, seed="cc"), (True, False, True)),
    ]:
        check = await library.check_shuffle(record, witness)
        assert (check, check.ok) == (expected, False)
    swapped = replace(record, server_seed="00" * 32)
    assert await library.check_shuffle(swapped, seen) == (False, True, False)


async def test_only_a_void_round_may_withhold_its_seed(library):
    record = replace(played(1), server_seed="")
    seen, void = witness_of(record), replace(record, void=True)
    for witness in (seen, None):
        check = await library.check_shuffle(void, witness)
        assert (check, check.withheld, check.ok) == ((None, None, None), True, True)
    assert not (await library.check_shuffle(void, replace(seen, commitment="other"))).ok
    check = await library.check_shuffle(record, seen)
    assert (check.withheld, check.ok) == (False, False)


async def test_a_real_round_passes_and_a_stacked_one_does_not(server, players):
    client = await players.seated(server.url)
    checks, seeds = [], set()
    for shoe in ("", WIN):
        server.stack(shoe)
        state = await client.bet(TEN)
        while prompt := state.you.prompt:
            state = await client.answer(prompt, "stand" if prompt.kind == "play" else "no")
        checks.append(await players.library.check_shuffle(state.view.last, client.witness))
        seeds.add(client.witness.seed)
    assert checks == [(True, True, True), (True, True, False)]
    assert len(seeds) == 2


async def test_javascript_shuffles_as_the_vectors_and_python_do(javascript):
    for line in (ROOT / "tests/data/shuffles.jsonl").read_text().splitlines():
        vector = json.loads(line)
        assert await javascript.run("shuffled", vector, len(vector["cards"])) == vector["cards"]
    whole = {"decks": 1, "server_seed": "ab", "table": "é", "round": 1, "client_seeds": []}
    assert await javascript.run("shuffled", whole, 60) == list(shuffled(1, b"\xab", "é", 1, []))


def remainders():
    """Of six decks: whole, partly dealt, and too few for a round."""
    chance = random.Random(0)
    some = ["".join(chance.choices("0123456", k=52)) for _ in range(10)]
    return [whole_shoe(6), *some, "21".ljust(52, "0"), "0" * 51 + "1"]


async def test_javascript_shuffles_a_lasting_shoe_as_python_does_to_its_last_card(javascript):
    seeds = {"decks": 6, "server_seed": "ab", "table": "t", "round": 1, "client_seeds": ["cd"]}
    for remaining in remainders():
        cards = list(shuffled(6, b"\xab", "t", 1, ["cd"], remaining))
        assert await javascript.run("shuffled", seeds | {"remaining": remaining}, 400) == cards


async def test_a_round_from_a_lasting_shoe_passes_only_with_the_shoe_that_was_shown(library):
    for number, remaining in enumerate(remainders()[1:]):
        record = played(number, remaining=remaining)
        seen = replace(witness_of(record), remaining=remaining)
        assert await library.check_shuffle(record, seen) == (True, True, True)
        assert await library.check_shuffle(record, witness_of(record)) == (False, True, True)
        other_shoe = replace(record, remaining=whole_shoe(6))
        assert await library.check_shuffle(other_shoe, seen) == (False, True, False)


async def test_javascript_says_what_a_round_leaves_as_python_does(javascript):
    records = [played(at, remaining=it) for at, it in enumerate([None, *remainders()])]
    records.append(replace(records[2], void=True))
    while len(records) < 60:  # One shoe, round by round to its cut.
        records.append(played(len(records), remaining=left_by(records[-1], 0.75)))
    left = [left_by(record, share) for record in records for share in (0.5, 0.75)]
    assert [
        await javascript.run("leftBy", it, share) for it in records for share in (0.5, 0.75)
    ] == left
    assert 0 < left.count(whole_shoe(6)) < len(left)


async def test_javascript_reads_a_chart_as_python_does(javascript):
    cards = [rank + "S" for rank in "A23456789TK"]
    cases = []
    for hand in [*combinations_with_replacement(cards, 2), ("AS", "AS", "6S"), ("AS", "6S", "9S")]:
        pair = ["split"] * (len(hand) == 2 and score(hand[:1]) == score(hand[1:]))
        for extras in ([], ["double", "surrender"], pair, ["surrender", *pair]):
            if score(hand)[0] < 21:
                cases += [[list(hand), upcard, ["hit", "stand", *extras]] for upcard in cards]
    cases += [[["AS", "AH"], upcard, ["stand", "split"]] for upcard in cards]
    cases += [[["AS", "2H"], upcard, ["stand"]] for upcard in cards]
    moves = await javascript.run("chartMoves", CHART, cases)
    assert moves == [chart_move(CHART, *case) for case in cases]
