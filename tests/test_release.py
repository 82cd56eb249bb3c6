"""Today's code on a store and on exports that release 0.2.0 itself has just made."""

import json
from contextlib import AsyncExitStack

import pytest

from tests.support import ROOT
from tests.support.commands import run_upcard
from tests.support.environments import output
from upcard_loadtest.servers import release
from upcard_loadtest.servers.processes import ServerProcess, StartFailed
from upcard_protocol.client import Client
from upcard_protocol.fairness import check_shuffle
from upcard_protocol.model import Stake

pytestmark = pytest.mark.timeout(900)  # The first run downloads the release's dependencies.

PASSWORD = "a long enough password"
CLOCKS = {"bet_seconds": 3600, "offer_seconds": 3600, "decision_seconds": 3600}
BOLD = ("yes", "yes_to_all", "split", "double", "stand")  # So the logs have each kind of wager.


async def bet(players):
    """Each on the box of their place in the list."""
    for box, player in enumerate(players):
        await player.bet([Stake(box, 2_00)])
    await catch_up(players, player.state)


async def catch_up(players, state):
    for player in players:
        await player.until(lambda it: it.version >= state.version)


async def finish_round(players):
    while asked := next((it for it in players if it.state.you.prompt), None):
        prompt = asked.state.you.prompt
        choice = next(it for it in BOLD if it in prompt.options)
        await catch_up(players, await asked.answer(prompt, choice))


async def play_and_leave_a_round_open(players):
    for _ in range(10):
        await bet(players)
        await finish_round(players)
    while players[0].state.view.phase == "betting":
        await bet(players)


def seen(client):
    view, you = client.state.view, client.state.you
    return view.round, view.commitment, view.dealer, view.hands, you.balance, you.prompt, you.seq


async def test_a_store_of_the_release_is_served_and_then_refused_by_the_release(each_casino):
    casino, python = each_casino, release.install_release()
    clocks = {f"UPCARD_{name.upper()}": str(value) for name, value in CLOCKS.items()}
    options = [*casino.store_options, "--no-rate-limits"]
    async with AsyncExitStack() as stack:
        with ServerProcess(casino.folder, *options, python=python, env=clocks) as old:
            before = [await stack.enter_async_context(Client(old.url, name=it)) for it in "ABC"]
            ann, bob, cy = before
            assert ann.welcome.house.version == release.VERSION
            await ann.register("ann", PASSWORD)
            await ann.open("american")
            await cy.join((await bob.open("atlantic-city", shared=True)).table)
            await bob.sit(0)
            await cy.sit(1)
            for player in before:
                await player.buy_in(500_00)
            await play_and_leave_a_round_open([ann])
            await play_and_leave_a_round_open([bob, cy])
            logged = (await ann.logs(None, 50)).rounds
            statistics = (await ann.statistics()).session
            (casino.folder / "ann.csv").write_text(await ann.export("csv"))
    # The release was killed with its players connected.
    (casino.folder / "all.jsonl").write_text(
        output(python, "-m", "upcard", "logs", *casino.store_options)
    )
    await run_upcard("verify", casino.folder / "ann.csv")
    await run_upcard("verify", casino.folder / "all.jsonl")
    await run_upcard("audit", *casino.store_options)

    url = casino.serve("--no-rate-limits", **CLOCKS).url
    async with AsyncExitStack() as stack:
        after = [
            await stack.enter_async_context(
                Client(url, token=it.token, client_id=it.client_id, table=it.table)
            )
            for it in before
        ]
        assert list(map(seen, after)) == list(map(seen, before))
        ann, bob, cy = after
        assert (await ann.statistics()).session.returned == statistics.returned
        assert list(map(essence, (await ann.logs(None, 50)).rounds)) == list(map(essence, logged))
        assert bob.table in [it.table for it in (await ann.lobby()).tables]
        for players in ([ann], [bob, cy]):
            await finish_round(players)
        for player, earlier in zip(after, before, strict=True):
            assert check_shuffle(player.state.view.last, earlier.witness).ok
        await bet([ann])
        await finish_round([ann])
        for player in after:
            balance = player.state.you.balance
            assert (await player.leave()).account == 9_500_00 + balance
        assert (await bob.log_in("ann", PASSWORD)).player == ann.welcome.player
        export = await bob.export("jsonl")

    # After a cold start, the first new round has a number that no lost future can have used.
    *rounds, new = sorted(json.loads(line)["round"] for line in export.splitlines())
    assert rounds == list(range(1, len(logged) + 2))
    assert new > rounds[-1]
    (casino.folder / "both.csv").write_text(
        await run_upcard("logs", "--format", "csv", *casino.store_options)
    )
    await run_upcard("verify", casino.folder / "both.csv")
    await run_upcard("audit", *casino.store_options)

    casino.servers[0].kill()
    with pytest.raises(StartFailed, match="format 3"):
        old.start()


def essence(logged):
    moves = [(decision.box, decision.move) for decision in logged.decisions]
    return logged.time, logged.cards, logged.hands, moves, logged.returned, logged.balance_after


@pytest.mark.slow
def test_a_shallow_clone_fetches_the_release(tmp_path):
    release.fetch_release(ROOT)
    clone = tmp_path / "clone"
    output("git", "clone", "--depth=1", "--no-checkout", ROOT.as_uri(), clone)
    assert output("git", "rev-list", "--all", cwd=clone).count(release.COMMIT) == 0
    release.fetch_release(clone)
    assert '"0.2.0"' in output("git", "show", f"{release.COMMIT}:pyproject.toml", cwd=clone)
