"""The peer must do the work that it is compared on."""

import json

import msgpack
import pytest
from redis import Redis

from tests.support import ROOT
from tests.support.environments import output
from upcard_loadtest.bench.arena import Arena
from upcard_loadtest.bench.figures import Findings, Sizes
from upcard_loadtest.bench.peers.colyseus import SOURCE

pytestmark = pytest.mark.timeout(900)  # The first run downloads Colyseus.

RULES = {
    "american": {"dealer_hits_soft_17": True, "max_split_hands": 2, "even_money": True},
    "atlantic-city": {"dealer_hits_soft_17": False, "max_split_hands": 4, "even_money": False},
}
SHUFFLE = """
const { Shoe, commitmentTo } = await import("./shuffle.mjs");
console.log(JSON.stringify(vectors.map((it) => {
  const seed = Buffer.from(it.server_seed, "hex");
  const shoe = new Shoe(it.decks, seed, it.table, it.round, it.client_seeds);
  return { ...it, commitment: commitmentTo(seed), cards: it.cards.map(() => shoe.draw()) };
})));
"""
PLAY = """
const { Round } = await import("./round.mjs");
console.log(JSON.stringify(vectors.map(({ rules, balance, stakes: [stake], cards, choices }) => {
  const player = { id: "ann", balance: balance - stake.amount, stake, prompt: null };
  const round = new Round(rules, { draw: () => cards.shift() }, { events: [], lastPrompt: 0 });
  round.deal([player]);
  const prompts = choices.map((choice) => {
    const { id, ...prompt } = player.prompt;
    round.answer(player, choice);
    return prompt;
  });
  const brief = ({ box, cards, stake, outcome }) => ({ box, cards, stake, outcome });
  const hands = round.hands.map(brief);
  return { prompts, dealer: round.visibleDealer(), hands, balance: player.balance };
})));
"""


def vectors(name):
    return list(map(json.loads, (ROOT / f"tests/data/{name}.jsonl").read_text().splitlines()))


def in_node(program, vectors):
    program = f"const vectors = {json.dumps(vectors)};{program}"
    return json.loads(output("node", "--input-type=module", "-e", program, cwd=SOURCE))


def test_its_shuffle_matches_the_vectors():
    assert in_node(SHUFFLE, vectors("shuffles")) == vectors("shuffles")


def test_its_dealer_matches_the_vectors_that_bet_on_one_box():
    rounds = [
        it | {"rules": RULES[it["rules"]]}
        for it in vectors("rounds")
        if len(it["stakes"]) == 1 and "hands" in it["expect"]
    ]
    assert len(rounds) >= 20
    assert in_node(PLAY, rounds) == [it["expect"] for it in rounds]


async def test_the_bots_books_agree_with_it_and_with_what_it_stored():
    findings = Findings("")

    async def play(bot):
        for _ in range(20):
            await bot.play_round()

    async with Arena(Sizes(print), findings) as arena:
        peer = arena.colyseus((await arena.upcard(None)).game)
        for shared, text in ((False, False), (False, True), (True, False), (True, True)):
            pool = (await arena.seat(peer, 5, shared, text)).pool
            findings.add_failures(await pool.each(play, 60))
            assert findings.notes == []
            assert len({bot.client.table for bot in pool.bots}) == (1 if shared else 5)
            client = pool.bots[0].client
            you, player = client.state.you, client.welcome.player
            with Redis.from_url(peer.redis.url) as redis:
                *_, members, _ = msgpack.unpackb(redis.hget(f"table:{client.table}", "body"))
                log = redis.lrange(f"log:{client.table}:{player}", 0, -1)
            assert [player, you.seq, you.balance] in [it[:3] for it in members]
            assert len(log) == client.books.rounds == 20


async def test_without_node_it_is_skipped_with_the_reason(monkeypatch):
    monkeypatch.setattr(Arena, "redis", lambda _: None)
    monkeypatch.setenv("PATH", "")
    async with Arena(Sizes(print), findings := Findings("")) as arena:
        assert arena.colyseus(game=None) is None
    assert findings.notes[0].startswith("Colyseus was skipped. It needs `node`")
