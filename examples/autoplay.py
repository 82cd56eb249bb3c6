"""Take a seat at a shared table, play basic strategy, and check each round's shuffle."""

import asyncio
import sys

from upcard_protocol.autoplay import AutoPlay
from upcard_protocol.client import Client
from upcard_protocol.fairness import check_shuffle
from upcard_protocol.model import CREDIT, Stake


async def main(url: str = "ws://127.0.0.1:8000/ws") -> None:
    async with Client(url, name="Auto") as client:
        welcome = await client.connect()
        chart = (await client.strategy("american")).chart
        state = await client.quick_seat("american")
        (seat,) = (seat for seat in state.view.seats if seat.player == welcome.player)
        await client.buy_in(200 * CREDIT)

        def report(gain: int) -> None:
            if client.state and (record := client.state.view.last):
                fair = check_shuffle(record, client.witness).ok
                print(f"Round {record.round}: {gain / CREDIT:+}, fair shuffle: {fair}")

        stakes = [Stake(seat.boxes[0], 5 * CREDIT)]
        auto = AutoPlay(client, chart, stakes, rounds=20, loss_limit=50 * CREDIT)
        auto.on_round(report)
        print("Stopped by:", await auto.run())
        await client.leave()


asyncio.run(main(*sys.argv[1:]))
