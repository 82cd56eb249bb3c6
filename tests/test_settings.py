import socket

import pytest

from tests.support.casino import upcard
from upcard.errors import BadInput
from upcard.settings import load_settings


@pytest.fixture
def config(tmp_path):
    def write(text):
        path = tmp_path / "upcard.toml"
        path.write_text(text)
        return path

    return write


def test_option_wins_over_variable_and_variable_over_file(config):
    path = config("port = 1\nmax_stake = 10\nmin_stake = 2")
    settings = load_settings(path, {"UPCARD_PORT": "2", "UPCARD_MAX_STAKE": "20"}, port=3)
    assert (settings.port, settings.max_stake, settings.min_stake) == (3, 20, 2)


def test_variables_hold_lists_and_switches():
    environ = {"UPCARD_CHIPS": "2, 10,50", "UPCARD_CHAT": "False", "UPCARD_HINTS": "0"}
    settings = load_settings(None, environ)
    assert (settings.chips, settings.chat, settings.hints) == ([2, 10, 50], False, False)


def test_store_given_later_replaces_the_other_kind(config):
    settings = load_settings(config('redis = "redis://127.0.0.1:1"'), {}, data="here")
    assert (settings.data, settings.redis) == ("here", None)


def test_config_adds_rule_sets_inline_and_by_file(config, tmp_path):
    (tmp_path / "two.toml").write_text("decks = 2")
    rules = load_settings(config('[rules]\npitch = "two.toml"\n[rules.Four]\ndecks = 4'), {}).rules
    assert {name: it.decks for name, it in rules.items()} == {
        "american": 6,
        "atlantic-city": 8,
        "pitch": 2,
        "four": 4,
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "Did you mean `port`"),
        ('port = "high"', "`port`"),
        ("bet_seconds = 0", "`bet_seconds`"),
        ("bet_seconds = nan", "`bet_seconds`"),
        ("min_stake = 600", "above `max_stake`"),
        ('data = ""', "`data`"),
        ('allowed_origins = ["example.com"]', "like https://example.com"),
        ("chips = []", "`chips`"),
        ("workers = 2", "need `redis`"),
        ('data = "a"\nredis = "b"', "not both"),
        ('trusted_proxies = ["nginx"]', "`trusted_proxies`"),
        ("[rules.house]\ndecks = 9", "rules.house: `decks`"),
        ('[rules."a{b}"]', "a name is"),
        ('rules = "house"', "add a rule set"),
        ('[rules]\nhouse = "missing.toml"', "Can't read"),
    ],
)
def test_bad_config_is_refused_with_its_cause(config, text, cause):
    with pytest.raises(BadInput, match=cause):
        load_settings(config(text), {})


def test_bad_variable_is_named():
    with pytest.raises(BadInput, match="UPCARD_PORT"):
        load_settings(None, {"UPCARD_PORT": "high"})


def test_serve_refuses_a_bad_config_and_makes_nothing(config, tmp_path):
    result = upcard("serve", "--config", config("prot = 1"), "--data", tmp_path / "data")
    assert result.returncode == 1
    assert "`prot` is not a setting" in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "data").exists()


def test_serve_says_when_its_port_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = upcard("serve", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert result.returncode == 1
    assert "Can't listen" in result.stderr


def test_second_server_on_a_folder_is_refused(casino):
    casino.serve()
    result = casino.run("serve", "--port", "0")
    assert result.returncode == 1
    assert str(casino.folder / "data") in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("variable", ["UPCARD_REDIS_URL", "UPCARD_MAX_STAK"])
def test_misspelt_variable_is_refused(variable):
    with pytest.raises(BadInput, match=f"{variable} is not a setting. Did you mean"):
        load_settings(None, {variable: "1", "UPCARD_SERVICE_HOST": "set by Kubernetes"})


def test_data_folder_is_beside_the_config_or_in_the_home_folder(config, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    assert load_settings(config('data = "up"'), {}).data == str(tmp_path / "up")
    assert load_settings(config('data = "~/up"'), {}).data == "/home/ann/up"
