import asyncio
import sys

from upcard_protocol.client import CREDIT, Client, Stake


async def main(url: str = "ws://127.0.0.1:8000/ws") -> None:
    async with Client(url, name="Bot") as client:
        await client.open("american")
        await client.buy_in(100 * CREDIT)
        for _ in range(10):
            state = await client.bet([Stake(box=0, amount=5 * CREDIT)])
            while prompt := state.you.prompt:
                choice = next(it for it in prompt.options if it in ("stand", "no", "no_to_all"))
                state = await client.answer(prompt, choice)
        print("Credits:", (await client.leave()).account / CREDIT)


asyncio.run(main(*sys.argv[1:]))
