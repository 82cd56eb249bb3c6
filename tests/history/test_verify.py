import csv
import io
import re
from itertools import count
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tests.history.playing import Game
from upcard.errors import BadInput
from upcard.history import export
from upcard.history.reenact import Mismatch, events_of
from upcard.history.round_csv import csv_rounds
from upcard.history.round_file import convert
from upcard.history.verify import verify
from upcard_protocol.cards import POINTS
from upcard_protocol.history import LoggedRound

PRIVATE, SHARED = ([0],), ([1, 3], [0, 4], [2])


def moves(round):
    return {decision.move for decision in round.decisions}


def skipped_insurance(round):
    offered = {it.box for it in round.decisions if "insurance" in it.move or "money" in it.move}
    return "insurance" in moves(round) and len(offered) < 5 and not round.void


KINDS = {
    "split and doubled": (PRIVATE, lambda it: {"split", "double"} <= moves(it) and not it.void),
    "even money": (PRIVATE, lambda it: "even_money" in moves(it)),
    "insurance won": (PRIVATE, lambda it: any(hand.insurance_returned for hand in it.hands)),
    "bought in": (PRIVATE, lambda it: it.bought_in and not it.void),
    "insurance not offered": (SHARED, skipped_insurance),
    "timed out": (SHARED, lambda it: any(d.by_server for d in it.decisions) and not it.void),
    "void": (SHARED, lambda it: it.void and "surrender" in moves(it)),
}


@pytest.fixture(scope="module", params=KINDS)
def sample(request):
    boxes, wanted = KINDS[request.param]
    game = Game(1, *boxes)
    return next(round for _ in count() if wanted(round := game.round(mishaps=0.05)[0]))


def file_of(format, rounds):
    return export.header(format) + "".join(export.line(format, round) for round in rounds)


@pytest.fixture(scope="module")
def rounds():
    game = Game(2, [0, 1])
    return [game.round()[0] for _ in range(12)][::-1]


@pytest.mark.parametrize(
    ("boxes", "rules"),
    [(PRIVATE, "atlantic-city"), (([0, 1, 2, 3, 4],), "american"), (SHARED, "american")],
)
def test_every_honest_round_verifies_and_gives_the_events_that_the_table_told(boxes, rules):
    game = Game(3, *boxes, rules=rules)
    for _ in range(400):
        for round in game.round(mishaps=0.05):
            verify(round)
            events, told = events_of(round, game.state.rules), game.table.events
            if round.void:  # Whether the dealer had peeked may not show in the log.
                events, told = ([e for e in it if hasattr(e, "card")] for it in (events, told))
            assert events == told


def changes(word):
    """Each way in which a test changes one value."""
    if isinstance(word, bool):
        return [not word]
    if isinstance(word, int):
        return [word + 1, word + 100, word - 100, 2 * word or 50]
    if word is None:
        return ["5H", "win"]
    if word in POINTS:
        return [word[0] + "CD"[word[1] == "C"], "23"[word[0] == "2"] + word[1], None, "XX"]
    others = ("hit", "stand", "insurance", "no_insurance", "win", "lose", "push")
    if word in others:
        return [other for other in others if other != word]
    return [word[:-1] + "ab"[word[-1] == "a"], word + "0", ""]


def mutants(value, path=""):
    """The path and result of every change to one leaf, and of every dropped or repeated item."""
    if isinstance(value, dict):
        for key, item in value.items():
            for where, changed in mutants(item, f"{path}.{key}"):
                yield where, value | {key: changed}
    elif isinstance(value, list):
        for index, item in enumerate(value):
            before, after = value[:index], value[index + 1 :]
            yield f"{path}.dropped", [*before, *after]
            yield f"{path}.repeated", [*before, item, item, *after]
            for where, changed in mutants(item, path):
                yield where, [*before, changed, *after]
    else:
        yield from ((path, changed) for changed in changes(value))


def fails(read):
    try:
        verify(read())
    except (Mismatch, BadInput) as error:
        assert "`" in str(error) or "'" in str(error), "It must say where."
        return True
    return False


def test_any_change_to_a_card_seed_or_amount_fails(sample):
    # Nothing in a log vouches for these, unless the play contradicts them.
    unvouched = {".time", ".decisions.by_server", ".hands.player"}
    unvouched |= {f".rules.{name}" for name in sample.rules.__struct_fields__ if name != "decks"}
    unvouched |= {".decisions.dropped"} if "no_insurance" in moves(sample) else set()
    verify(sample)
    passed = {
        path
        for path, mutant in mutants(msgspec.to_builtins(sample))
        if not fails(lambda: convert(mutant, LoggedRound, "here"))  # noqa: B023
    }
    assert passed <= unvouched


def test_any_change_to_a_card_seed_or_amount_in_csv_fails(sample):
    header, row = export.header("csv"), export.line("csv", sample)
    rules = row.index("name="), row.index(",", row.index("name="))

    def read(text):
        return next(csv_rounds(iter([header, text]), "file"))[1]

    assert read(row) == sample
    words = re.finditer(r"(?<=[,= /])(0x\w+|[2-9TJQKA][CDHS]|\?\?|\d+)(?=[, /\r])", row)
    tried = 0
    for word in words:
        if rules[0] < word.start() < rules[1]:
            continue
        value = int(word[0]) if word[0].isdigit() else None if word[0] == "??" else word[0]
        for changed in changes(value):
            text = f"{row[: word.start()]}{'??' if changed is None else changed}{row[word.end() :]}"
            assert fails(lambda: read(text)), (word, changed)  # noqa: B023
            tried += 1
    assert tried > 90


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_failure_names_the_line_the_round_and_the_field(run, rounds, format):
    assert run("verify", file_of(format, rounds)).stdout.startswith("12 rounds verified")
    hands = [rounds[4].hands[0], replace(rounds[4].hands[1], returned=7), *rounds[4].hands[2:]]
    changed = [*rounds[:4], replace(rounds[4], hands=hands), *rounds[5:]]
    result = run("verify", file_of(format, changed))
    assert (result.exit_code, result.stderr) == (1, "Error: 1 of 12 rounds failed.\n")
    line = 6 if format == "csv" else 5
    assert f"line {line}, round 8 at tableaaaaaaaaaaa: `hands[1].returned` is 7, " in result.stdout


@pytest.mark.parametrize("order", [1, -1])
def test_balances_that_agree_within_a_round_must_agree_between_rounds(run, rounds, order):
    names = ("carried", "balance_before", "balance_after")
    richer = replace(rounds[0], **{name: getattr(rounds[0], name) + 100 for name in names})
    verify(richer)
    result = run("verify", file_of("jsonl", [richer, *rounds[1:]][::order]))
    assert result.exit_code == 1
    assert "`balance_after` of round 11" in result.stdout


def test_excerpt_and_coming_back_with_another_balance_verify(run):
    game = Game(4)
    rounds = [game.round()[0] for _ in range(5)]
    [member] = game.state.members.values()
    member.balance = member.carried = 0
    rounds += [game.round()[0] for _ in range(2)]
    assert run("verify", file_of("jsonl", rounds[1:2] + rounds[3:])).exit_code == 0


def test_no_text_cell_looks_like_a_formula_a_number_or_a_date(rounds):
    awkward = replace(
        rounds[0],
        player="234567234567",
        table="23456723456723e2",
        server_seed="1" * 64,
        client_seeds=["0012"],
        rules=replace(rounds[0].rules, name="6-5"),
    )
    text = file_of("csv", [awkward])
    [cells] = csv.DictReader(io.StringIO(text))
    for column, cell in cells.items():
        if column in (*export.AMOUNTS, "round", "decks"):
            assert cell.isdigit()
        else:
            assert not re.match(r"[=+@-]|([-\d.:/ e]+|true|false)$", cell), column
    assert next(csv_rounds(io.StringIO(text), "file"))[1] == awkward


def resaved(text, edit=lambda row: row, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(map(edit, csv.reader(io.StringIO(text))))
    return saved.getvalue()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\r\n", "\r"),
        lambda text: "sep=;\nMy rounds;;\n;;\n" + resaved(text, delimiter=";") + ";;;\n\n",
        lambda text: resaved(text, delimiter="\t", quoting=csv.QUOTE_ALL),
        lambda text: resaved(text, lambda row: ["", *row[::-1], "note"]),
        lambda text: resaved(text, lambda row: [f"{it}.00" if it.isdigit() else it for it in row]),
        lambda text: text.upper().replace(",", " , "),
        lambda text: text.replace("\r\n", "\r\n\ufeff" + export.header("csv")),
    ],
    ids=range(7),
)
def test_csv_verifies_as_a_spreadsheet_or_editor_saves_it(run, rounds, save):
    assert run("verify", save(file_of("csv", rounds))).stdout.startswith("12 rounds verified")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no rounds"),
        ("\n \n", "holds no rounds"),
        (export.header("csv"), "holds no rounds"),
        (export.header("csv").replace("staked", "stake"), "`staked` is missing"),
        (export.header("csv") + "now,abc,1.2E+11\n", "line 2: in `round`, '1.2e+11'"),
        (export.header("csv") + '"' + "x\n" * 70_000, "field limit"),
        (export.header("csv").encode("utf-16"), "not UTF-8"),
        ("some,other\ntable,1\n", "neither JSON Lines nor an export"),
        ((Path(__file__).parents[1] / "data" / "rounds.jsonl").read_text(), "not from an export"),
    ],
    ids=range(9),
)
def test_file_that_is_no_export_is_no_success(run, content, cause):
    result = run("verify", content)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
