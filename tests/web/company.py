"""Other players at a table. They use the Python client, which costs far less than a browser."""

from upcard_protocol.model import CREDIT, Stake


async def take_box(client, number):
    await client.sit(number - 1)
    await client.buy_in(1000 * CREDIT)


async def bet(client, number):
    await client.until(lambda state: state.view.phase == "betting")
    await client.bet([Stake(number - 1, 25 * CREDIT)])


async def stand(client):
    state = await client.until(lambda state: state.you.prompt)
    await client.answer(state.you.prompt, "stand")
