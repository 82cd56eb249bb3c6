"""Deterministic simulation: several processes' actors on one store in memory, in virtual time.

One seed decides every card, move, delay and fault, so a failure replays exactly. The promise is
checked after every commit and every frame.

    python -m tests.simulation --seconds 600    # As many seeds as fit.
    python -m tests.simulation --seed 1234      # One again.
"""
