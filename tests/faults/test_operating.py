"""What an operator sees of a running server, and a Redis behind TLS and a password."""

import re
from urllib.parse import quote

import httpx
import pytest
import trustme

from tests.faults.support import books_balance, readiness_becomes, samples_in, serve
from tests.support import ROOT
from tests.support.casino import Casino
from tests.support.operating import (
    LOSS,
    WIN,
    editing_table,
    log_lines,
    play_round,
)
from tests.support.wire import Player, at_private_table, at_shared_table, refusal
from upcard_loadtest.servers.processes import LOOPBACK, RedisProcess, free_port


async def scrape(port):
    async with httpx.AsyncClient(verify=False, trust_env=False) as http:
        return samples_in((await http.get(f"http://{LOOPBACK}:{port}/metrics")).text)


@pytest.mark.logs_tracebacks
async def test_metrics_count_the_play_and_stay_off_the_public_port(memory):
    port = free_port()
    server = await memory.serve(metrics_port=port)
    alone = await at_private_table(server, rules="atlantic-city")
    await play_round(memory, alone, WIN, 500)
    alone.cut()
    await alone.resume()
    memory.stack("2S 9H 3D 8C END")
    await alone.bet(500)
    await refusal(alone.answer("hit"))  # The shoe runs out, which voids the round.
    (slow,) = await at_shared_table(server)
    memory.stack(LOSS)
    await slow.bet(300)
    await slow.until(lambda state: state["view"]["last"])
    async with editing_table(memory.store, alone.table):
        pass  # The server's next commit there loses to this one.
    await alone.command("reset_statistics")

    expected = {
        "upcard_connections": 2,
        "upcard_tables": 2,
        "upcard_conflicts_total": 1,
        "upcard_resumes_total": 1,
        "upcard_timeouts_total": 1,
        "upcard_voids_total": 1,
        "upcard_staked_credits_total atlantic-city": 5,
        "upcard_returned_credits_total atlantic-city": 10,
        "upcard_staked_credits_total american": 3,
        "upcard_returned_credits_total american": 0,
        "upcard_action_seconds_count": 8,
    }
    samples = await scrape(port)
    assert {name: samples[name] for name in expected} == expected
    assert samples["upcard_commit_seconds_count"] > samples["upcard_action_seconds_count"]
    assert (await server.get("/metrics")).status_code == 404

    manual = (ROOT / "docs/operations.md").read_text()
    for name in (it.split()[0] for it in samples if it.startswith("upcard_")):
        assert f"`{re.sub('_(bucket|count|sum)$', '', name)}`" in manual


async def test_play_over_tls_with_a_password_leaves_no_secret_in_the_logs(tmp_path):
    authority, port, password = trustme.CA(), free_port(), "s3cr3t/pa55"
    ca, certificate = tmp_path / "ca.pem", tmp_path / "redis.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(certificate)
    options = ["--requirepass", password, "--tls-port", port, "--tls-auth-clients", "no"]
    options += ["--tls-cert-file", certificate, "--tls-key-file", certificate]
    url = f"rediss://:{quote(password, safe='')}@{LOOPBACK}:{port}?ssl_ca_certs={ca}"
    with RedisProcess(tmp_path, *map(str, options)) as redis, Casino(tmp_path, url) as casino:
        servers = await serve(casino, 2, log_level="debug")
        player, neighbour = await at_shared_table(*servers)
        await neighbour.command("unsit", box=1)
        await player.ask("register", "account", login="ann", password="open sesame")
        await refusal(neighbour.ask("log_in", "logged_in", login="ann", password="wrong sesame"))
        await refusal(Player(servers[0], token=f"{player.id}.forged-token").hello())

        casino.stack("2S 9H 3D 8C END")
        await player.bet(500)
        redis.kill()
        await readiness_becomes(503, *servers)
        redis.start()
        await readiness_becomes(200, *servers)
        await player.send(**player.next_answer("hit"))
        record = (await neighbour.until(lambda state: state["view"]["last"]))["view"]["last"]
        await books_balance(casino)

    (malfunction,) = log_lines(servers[0], "malfunction")
    assert (malfunction["level"], malfunction["table"]) == ("ERROR", player.table)
    secrets = [player.token[-20:], neighbour.token[-20:], "forged-token", "sesame", "s3cr3t"]
    secrets += [record["server_seed"], *record["client_seeds"]]
    secrets.append(repr(bytes.fromhex(record["server_seed"]))[2:-1].replace("\\", "\\\\"))
    for server in servers:
        assert all({"time", "level", "logger", "process"} <= set(it) for it in log_lines(server))
        assert [secret for secret in secrets if secret in server.output()] == []
