import json
import re

import msgspec
import pytest
from msgspec.structs import replace

from tests.support import ROOT
from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.settings.reading import load_settings
from upcard.settings.rule_files import built_in_rules, find_rules
from upcard_protocol.model import PairsPays, SideBets, ThreeCardPays


def read(tmp_path, content):
    path = tmp_path / "house.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return find_rules(str(path))


def test_built_in_rule_sets():
    assert find_rules("american") == RuleSet(
        "american", 6, True, "3:2", 2, "any", True, True, True, 5
    )
    assert find_rules("Atlantic-City") == RuleSet(
        "atlantic-city", 8, False, "3:2", 4, "any", True, True, False, 1
    )


def test_key_left_out_takes_the_american_value(tmp_path):
    assert read(tmp_path, "decks = 2") == RuleSet("house", decks=2)


def test_file_as_windows_saves_it_reads_the_same(tmp_path):
    saved = '\ufeffDecks = 2\r\n\r\nDouble-On = "ANY"\r\n'
    assert read(tmp_path, saved) == RuleSet("house", decks=2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("decks = 0", "`decks` must be 1 to 8"),
        ("decks = 9", "`decks` must be 1 to 8"),
        ("decks = true", "decks"),
        ("decks = 1.5", "decks"),
        ("deks = 2", "unknown key `deks`"),
        ("decks = 2\nDecks = 4", "given twice"),
        ('blackjack_pays = "2:1"', '"3:2", "6:5", "1:1"'),
        ('blackjack_pays = "6:5"', "`even_money` needs"),
        ("penetration = 75", "`penetration` must be a share of the shoe from 0 to 0.9, not 75"),
        ("penetration = nan", "`penetration` must be"),
        ('extends = "vegas"', "`extends` must be one of american, atlantic-city"),
        ('extends = "house"', "`extends` must be one of"),
        ("boxes_per_player = 6", "`boxes_per_player` must be 1 to 5"),
        ("hole_card = false", "late `surrender` needs"),
        ("side_bets = true", "side_bets must be a table"),
        ("side_bets.pairs = 25", "side_bets.pairs must be a table"),
        ("[side_bets.lucky]", "unknown key `lucky`"),
        ("[side_bets.pairs]\ncolored = 12", "The keys are perfect, coloured, mixed"),
        ("[side_bets.pairs]\nmixed = 0", "`side_bets.pairs.mixed` must be 1 to 1000"),
        ("[side_bets.pairs]\nmixed = 2.5", "mixed"),
        ("[side_bets.pairs]\nmixed = 8", "gives the player an edge of 1.608%"),
        ("decks = 8\n[side_bets.three_card]\nflush = 6", "`side_bets.three_card` gives the player"),
        ("decks =", "not valid TOML"),
        pytest.param("decks = " + "[" * 5000 + "]" * 5000, "nested", id="deep"),
        pytest.param("#" * 2_000_000, "larger than 1 MiB", id="huge"),
        ("decks = 2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_rule_set_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, content)


def test_result_left_out_of_a_pay_table_has_its_built_in_pay(tmp_path):
    rules = read(tmp_path, "[Side-Bets.Pairs]\nPerfect = 20").public()
    assert rules.side_bets == SideBets(PairsPays(20, 12, 6))


def own(tmp_path, text):
    (tmp_path / "upcard.toml").write_text(text)
    return load_settings(tmp_path / "upcard.toml", {}).rules


def test_rule_set_starts_from_the_built_in_one_of_its_name_or_of_its_file(tmp_path):
    vegas = replace(find_rules("vegas-strip"), boxes_per_player=1)
    (file := tmp_path / "Vegas-Strip.toml").write_text("boxes_per_player = 1")
    assert own(tmp_path, "[rules.vegas-strip]\nboxes_per_player = 1")["vegas-strip"] == vegas
    assert own(tmp_path, f'rules.mine = "{file.name}"')["mine"] == replace(vegas, name="mine")
    assert find_rules(str(file)) == replace(vegas, name="Vegas-Strip")


def test_extends_names_a_built_in_rule_set_or_one_of_the_same_settings(tmp_path):
    rules = own(
        tmp_path,
        """[rules]
        second = {extends = "First", decks = 2}
        first = {extends = "european", hit_split_aces = true}
        european = {extends = "european", decks = 8}
        vegas-strip = {extends = "american"}""",
    )
    first = replace(find_rules("european"), name="first", decks=8, hit_split_aces=True)
    assert (rules["first"], rules["second"]) == (first, replace(first, name="second", decks=2))
    assert rules["vegas-strip"] == RuleSet("vegas-strip")
    with pytest.raises(BadInput, match="`extends` goes in a circle, through a, b"):
        own(tmp_path, '[rules]\na.extends = "b"\nb.extends = "c"\nc.extends = "a"')


@pytest.mark.parametrize(
    ("change", "bets"),
    [
        ("side_bets.pairs.mixed = 5", SideBets(PairsPays(25, 12, 5), ThreeCardPays())),
        ("side_bets.three_card = false", SideBets(PairsPays())),
        ("side_bets = {}", SideBets()),
    ],
)
def test_inherited_side_bet_is_kept_changed_or_taken_away(tmp_path, change, bets):
    assert read(tmp_path, f'extends = "european"\n{change}').public().side_bets == bets


def test_unknown_name_lists_the_built_in_ones():
    with pytest.raises(BadInput, match="american, atlantic-city"):
        find_rules("vegas")


def test_manuals_example_and_table_of_keys_are_true(tmp_path):
    manual = (ROOT / "docs/rules.md").read_text()
    config = tmp_path / "upcard.toml"
    config.write_text(manual.split("```")[1].removeprefix("toml"))
    assert load_settings(config, {}).rules["single-deck"].side_bets.pairs.mixed == 12

    table = manual.split("## Keys")[1].split("##")[0]
    names, *rows = [re.split(r" ?\| ?", it)[1:-2] for it in re.findall(r"^\| [`K].*", table, re.M)]
    for name, rules in built_in_rules().items():
        cells = {row[0].split("`")[1]: row[names.index(f"`{name}`")] for row in rows}
        keys = msgspec.to_builtins(rules.public())
        assert len(keys.pop("side_bets")) == {"none": 0, "both": 2}[cells.pop("side_bets")]
        assert {key: json.loads(cell) for key, cell in cells.items()} | {"name": name} == keys
