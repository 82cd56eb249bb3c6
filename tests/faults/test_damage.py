from tests.support.operating import (
    STARTING,
    WIN,
    clean_audit,
    eventually,
    log_lines,
    overwrite,
    play_round,
    store_of,
)
from tests.support.wire import Player, at_private_table, at_shared_table, refusal
from upcard.table.snapshot import TABLES


async def test_an_unreadable_snapshot_affects_its_table_alone_and_is_kept(each_casino):
    casino = each_casino
    server = casino.serve(seat_sweep_seconds=0.1, expiry_sweep_seconds=0.1)
    (victim,), (neighbour,) = await at_shared_table(server), await at_shared_table(server)
    casino.stack(WIN)
    await victim.bet(500)
    key = TABLES.key(victim.table)

    async with store_of(casino) as store:
        sound = (await store.load(key)).body
        await overwrite(store, key, sound[:-9])
        assert (await refusal(victim.answer("stand"))).code == "damaged"

        await play_round(casino, neighbour, WIN, 500)
        lobby = await neighbour.ask("get_lobby", "lobby")
        assert [table["table"] for table in lobby["tables"]] == [neighbour.table]
        elsewhere = await at_private_table(server, token=victim.token)
        await play_round(casino, elsewhere, WIN, 500)
        assert (await refusal(elsewhere.join(victim.table))).code == "damaged"
        await elsewhere.leave()

        def sweeps_that_met_it():
            return {it["sweep"] for it in log_lines(server, "a sweep passed over a document")}

        await eventually(lambda: sweeps_that_met_it() == {"seats", "expiry"})
        assert (await store.load(key)).body == sound[:-9]
        result = casino.run("audit")
        assert (result.returncode, result.stdout.count(": It ")) == (1, 1)
        assert f"{key}: It can't be read" in result.stdout

        await overwrite(store, key, sound)
    returning = await Player(server, token=victim.token).hello()
    await returning.join(victim.table)
    await returning.answer("stand")
    assert (await returning.leave())["account"] == STARTING + 1000
    await clean_audit(casino)
