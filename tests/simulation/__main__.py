import logging
import random
import time

import click

from tests.simulation.world import simulate


@click.command()
@click.option("--seconds", default=60.0, help="How long to go on trying new seeds.")
@click.option("--seed", type=int, help="Replay this one seed.")
def main(seconds, seed):
    logging.disable()
    end, seeds, commits = time.monotonic() + seconds, 0, 0
    while not seeds or (seed is None and time.monotonic() < end):
        commits += simulate(random.randrange(2**32) if seed is None else seed)["commits"]
        seeds += 1
    print(f"{seeds:,} seeds and {commits:,} commits kept the promise.")


main()
