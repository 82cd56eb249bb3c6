"""Two processes run one table, and neither has heard yet of what the other did."""

from contextlib import AsyncExitStack

import pytest

from tests.simulation.world import Process, World
from upcard_protocol import requests


@pytest.fixture
async def friends(monkeypatch):
    world = World(seed=1)
    world.players = [world.new_player(letter * 12) for letter in "ab"]
    async with AsyncExitStack() as processes:
        table = None
        for player in world.players:
            world.processes = [process := Process(world)]
            processes.push_async_callback(process.kill)
            monkeypatch.setattr(process.store, "hear", lambda key, notification: None)
            if table is None:
                table = process.lobby.new_table(world.game, "unlisted")
                await process.lobby.create(table)
            player.connect()
            await player.send(requests.Join(table.id))
        yield world.players


async def test_a_command_is_not_refused_for_what_another_has_since_been_told(friends):
    ann, bob = friends
    await ann.command(requests.Sit, 0)
    await bob.command(requests.Sit, 1)
    assert await ann.command(requests.StartTournament, "atlantic-city", 5) is None
    assert ann.state.you.credits is not None


async def test_a_box_that_was_given_up_can_be_taken_at_once(friends):
    ann, bob = friends
    await bob.command(requests.Sit, 1)
    assert (await ann.command(requests.Sit, 1)).code == "box_taken"
    await bob.command(requests.Unsit, 1)
    assert await ann.command(requests.Sit, 1) is None
