"""A bot that learns blackjack by playing it, with no server: python learn.py [ROUNDS]"""

import random
import sys
import time
from collections import defaultdict

from upcard.study import Game, odds
from upcard_protocol.cards import POINTS

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000

game, explorer = Game("american", seed=1), random.Random(1)
means = defaultdict(lambda: defaultdict(float))  # The mean gain of each move, by situation.
tries = defaultdict(int)


def play_round(exploring):
    """Monte Carlo control: each move that was made is credited with the round's gain."""
    moves = []
    turn = game.deal()
    while turn:
        situation = (turn.total, turn.soft, POINTS[turn.upcard], turn.options)
        if explorer.random() < exploring:
            move = explorer.choice(turn.options)
        else:
            move = max(turn.options, key=means[situation].__getitem__)
        moves.append((situation, move))
        turn = game.play(move)
    gain = game.gain
    for situation, move in moves:
        tries[situation, move] += 1
        means[situation][move] += (gain - means[situation][move]) / tries[situation, move]
    return gain


started = time.process_time()
for played in range(ROUNDS):
    play_round(exploring=0.5 * (1 - played / ROUNDS))
print(f"Learned for {ROUNDS:,} rounds, at {ROUNDS / (time.process_time() - started):,.0f} a second")

gains = [play_round(exploring=0) for _ in range(ROUNDS // 4)]
print(f"The bot returns {100 + 100 * sum(gains) / len(gains):.2f}%")
print(f"Basic strategy returns {odds('american').rtp_percent:.2f}%")
