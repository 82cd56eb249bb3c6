"""What a bot does in a chaos run, and what it checks at the end."""

from upcard_loadtest.books.logs import check_log, read_log
from upcard_loadtest.books.violation import expect
from upcard_loadtest.bot import Bot
from upcard_loadtest.pool import cash_out
from upcard_protocol.model import Choice, Prompt, View

# Shares of a bot's turns. Transfers are far more common than in life, since they are the hardest.
BUY_INS = 0.03
LEAVES = 0.005
REPEATS = 0.02
RANDOM_MOVES = 0.1


async def play_with_transfers(bot: Bot) -> None:
    client, random = bot.client, bot.random

    def choose(view: View, prompt: Prompt) -> Choice:
        if random.random() < RANDOM_MOVES:
            return random.choice(prompt.options)
        return bot.game.choose(view, prompt, random)

    while True:
        await bot.sit_down()
        roll = random.random()
        if roll < LEAVES:
            await bot.leave()
        elif roll < LEAVES + BUY_INS:
            await bot.timed(lambda: client.buy_in(random.randint(1, 500)))
        else:
            await bot.act(choose)
        if random.random() < REPEATS:
            client.repeat()


async def leave_and_check_account(bot: Bot) -> None:
    await cash_out(bot)
    account = await bot.client.account()  # The books check its credits, as they do every reply.
    expect("account", "the tables that still hold credits", account.tables, [])


async def compare_log(bot: Bot) -> None:
    check_log(read_log(await bot.client.export("jsonl")), bot.client.books.entries)
