"""What the tests of both clients share."""

import asyncio
import csv
from contextlib import contextmanager

import pytest

from tests.support import ROOT
from upcard_protocol.autoplay import AutoPlay
from upcard_protocol.client import Client, Spectator
from upcard_protocol.codes import Refusal
from upcard_protocol.fairness import check_shuffle
from upcard_protocol.model import Stake

TEN = [Stake(0, 10_00)]
WIN = "TS 9H TD 9C"  # 20 against 18.
LOSS = "TS TH 8D TC"  # 18 against 20.
ELEVEN = "6S 6H 5D TC"  # Against 16.

with (ROOT / "tests/data/strategy-american.csv").open() as file:
    CHART = {row: cells for row, *cells in list(csv.reader(file))[1:]}


class Python:
    name = "python"
    client = Client
    spectator = Spectator
    autoplay = AutoPlay

    async def check_shuffle(self, *arguments):
        return check_shuffle(*arguments)


class Players:
    """Makes clients in one language, and closes them all at the end."""

    def __init__(self, library):
        self.library = library
        self.clients = []

    def new(self, url, **options):
        self.clients.append(self.library.client(url, **options))
        return self.clients[-1]

    async def connected(self, url, **options):
        client = self.new(url, **options)
        await client.connect()
        return client

    async def seated(self, url, balance=100_00, *, table=None, box=None):
        """At a new private table; or, given a box, at a shared one."""
        client = await self.connected(url)
        await (client.join(table) if table else client.open("american", shared=box is not None))
        if box is not None:
            await client.sit(box)
        await client.buy_in(balance)
        return client


def recorded(signal):
    values = []
    signal(values.append)
    return values


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield
    assert caught.value.code == code
