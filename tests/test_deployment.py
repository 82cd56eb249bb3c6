"""The deployment files and the manual. No Docker engine runs here."""

import json
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from ruamel.yaml import YAML

from tests.support import ROOT
from tests.support.admin import KEY
from upcard.settings.model import Settings
from upcard.settings.reading import load_settings
from upcard.store.redis.checks import DURABLE
from upcard_loadtest.servers.processes import ServerProcess

COMPOSE = ROOT / "docker-compose.yml"
MANUAL = (ROOT / "docs/operations.md").read_text()


@pytest.mark.slow
def test_the_compose_file_fits_the_compose_schema():
    command = ["check_jsonschema", "--builtin-schema", "vendor.compose-spec", COMPOSE]
    result = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def settings_in_compose(service, **given):
    """Compose fills in `${NAME:-default}` and `${NAME:+value}` as a shell does."""
    variables = YAML(typ="safe").load(COMPOSE)["services"][service]["environment"]
    script = "".join(f'echo "{value}"\n' for value in variables.values())
    values = subprocess.check_output(["/bin/sh", "-c", script], env=given, text=True).splitlines()
    return load_settings(None, dict(zip(variables, values, strict=True)))


def test_the_servers_have_a_route_out_and_the_stores_have_none_in():
    """By Docker's manual, an `internal` network has no gateway and publishes no port."""
    compose = YAML(typ="safe").load(COMPOSE)
    services, networks = compose["services"], compose["networks"]
    outside = {name for name, it in networks.items() if not (it or {}).get("internal")}
    connected = {name for name, it in services.items() if outside & {*it["networks"]}}
    assert connected == {"proxy", "server-1", "server-2"}
    published = {name: it["ports"] for name, it in services.items() if "ports" in it}
    assert published == {"proxy": ["127.0.0.1:8000:8000"], "server-1": ["127.0.0.1:8001:8001"]}
    for store in ("redis", "postgres"):
        assert {*services[store]["networks"]} & {*services["server-1"]["networks"]}
        assert not {*services[store]["networks"]} & {*services["proxy"]["networks"]}


@pytest.mark.slow
def test_a_key_turns_on_the_admin_port_that_compose_publishes():
    assert settings_in_compose("server-1").admin_port is None
    settings = settings_in_compose("server-1", UPCARD_ADMIN_KEY=KEY)
    assert (settings.admin_host, settings.admin_port, settings.admin_key) == ("0.0.0.0", 8001, KEY)


@pytest.mark.slow
def test_compose_keeps_redis_durable_and_gives_each_server_both_stores():
    services = YAML(typ="safe").load(COMPOSE)["services"]
    options = services["redis"]["command"][1:]
    given = dict(zip((it.removeprefix("--") for it in options[::2]), options[1::2], strict=True))
    assert given | {"no-appendfsync-on-rewrite": "no"} == DURABLE | {"save": ""}
    assert services["redis"]["volumes"] == ["redis:/data"]

    servers = services["proxy"]["environment"]["SERVERS"].split()
    assert len(servers) == 2
    for name, port in (server.split(":") for server in servers):
        settings = settings_in_compose(name)
        assert (settings.redis, settings.port) == ("redis://redis:6379", int(port))
        assert settings.trusted_proxies
        assert settings.archive == "postgresql://upcard@postgres/upcard"
    assert services["postgres"]["volumes"] == ["postgres:/var/lib/postgresql/data"]


@pytest.mark.slow
def test_the_images_health_check_follows_the_settings(tmp_path):
    (check,) = re.findall(r"^HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)
    program, *arguments = json.loads(check)
    variables = {"UPCARD_BASE_PATH": "/games/21"}

    class Mounted(ServerProcess):
        def is_ready(self):
            return self.status("/games/21/readyz") == 200

    def status():
        env = variables | {"UPCARD_HOST": "0.0.0.0", "UPCARD_PORT": str(server.port)}
        command = [Path(sys.executable).with_name(program), *arguments]
        return subprocess.run(command, env=env, capture_output=True).returncode

    with Mounted(tmp_path, "--data", str(tmp_path / "data"), env=variables) as server:
        assert status() == 0
    assert status() == 1


def test_the_manual_gives_every_setting_with_its_default():
    section = MANUAL.split("\n## Settings\n")[1].split("\n## ")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", section, re.MULTILINE))
    defaults = msgspec.structs.asdict(Settings())
    assert listed.keys() == defaults.keys()
    for name in defaults.keys() - {"rules"}:
        assert listed[name] == (
            "none" if defaults[name] is None else f"`{json.dumps(defaults[name])}`"
        )


def test_the_manuals_rule_set_loads(tmp_path):
    rules = (ROOT / "docs/rules.md").read_text()
    (example,) = re.findall(r"```toml\n(.*?)```", rules, re.DOTALL)
    (tmp_path / "upcard.toml").write_text(example)
    assert load_settings(tmp_path / "upcard.toml", {}).rules["single-deck"].decks == 1
