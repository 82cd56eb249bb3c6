"""A tournament's pure core, with its tables' reports written by hand."""

import csv
import io
import random

import pytest

from upcard.settings.model import Settings
from upcard.table.scores import Score, ScoreReport
from upcard.tournament import core
from upcard.tournament.board import Board
from upcard.tournament.messages import Enter, Expel, Reported, Run, Withdraw
from upcard.tournament.results import standings_csv
from upcard.tournament.state import TournamentDocument
from upcard_protocol.model import Clocks, Standing


def started(size, seed=1):
    rules = Settings().rules["american"]
    it = TournamentDocument("ABCDEF", "Night", None, "", rules, 10, Clocks(9, 9, 9), 0, 0)
    for message in [*(Enter(f"p{at}", f"P{at}") for at in range(size)), Run(None, "start")]:
        apply(it, message, seed)
    return it


def apply(it, message, seed=1):
    core.apply(it, message, 100, random.Random(seed).randbytes)


def finish_stage(it, epoch=0, **scores):
    """Anyone who is not named went out in the first round."""
    reports = [
        ScoreReport(
            it.code, table.id, "finished", 10, {p: scores.get(p, OUT) for p in table.players}
        )
        for table in it.stage
    ]
    apply(it, Reported(reports, epoch))


def still_in(chips, staked=100, last_bet=10):
    return Score(chips * 100, staked=staked, last_bet=last_bet)


def placed(it):
    return [(one.place, one.player) for one in Board(it, {}).standings]


OUT = Score(0, out_in=1, last_bet=1)


@pytest.mark.parametrize(
    ("size", "tables"), [(2, [2]), (5, [5]), (6, [3, 3]), (11, [4, 4, 3]), (1000, [5] * 200)]
)
def test_the_heat_has_the_fewest_tables_as_even_as_can_be(size, tables):
    it = started(size)
    assert [len(table.players) for table in it.heat] == tables
    assert sorted(p for table in it.heat for p in table.players) == sorted(it.entrants)


def test_seats_and_a_tie_for_the_final_go_by_lot():
    seatings, left_out = set(), set()
    for seed in range(30):
        it = started(6, seed)
        seatings.add(tuple(it.heat[0].players))
        finish_stage(it, **dict.fromkeys(it.entrants, still_in(1000)))
        left_out |= it.entrants.keys() - it.final.players
    assert len(seatings) > 20 and len(left_out) == 6


def test_the_final_seats_the_best_five_who_are_still_playing_and_they_come_first():
    it = started(12)
    apply(it, Withdraw("p1"))
    apply(it, Expel(None, "p2"))
    heat = {"p0": still_in(5000, last_bet=7), "p1": still_in(4000), "p2": still_in(3000)}
    heat |= {f"p{at}": still_in(2000, last_bet=8) for at in (3, 4, 5, 6)}
    heat |= {"p7": still_in(900, 200), "p8": still_in(900, 100), "p9": still_in(9000, last_bet=0)}
    finish_stage(it, **heat, p10=Score(0, out_in=2, last_bet=2))
    assert sorted(it.final.players) == ["p3", "p4", "p5", "p6", "p7"]

    finish_stage(it, p7=still_in(20), p3=Score(0, 1, "before"))
    assert it.phase == "finished"
    assert placed(it) == [
        *[(1, "p7"), (2, "p4"), (2, "p5"), (2, "p6"), (5, "p3")],
        *[(6, "p0"), (7, "p1"), (8, "p8"), (9, "p10"), (10, "p11"), (11, "p9"), (12, "p2")],
    ]


def test_a_table_in_its_first_round_ranks_by_chips_and_not_as_if_it_never_bet():
    it = started(6)
    quick, slow = it.heat
    scores = dict(zip(quick.players, (still_in(1100), still_in(900), OUT), strict=True))
    board = Board(it, {quick.id: ScoreReport(it.code, quick.id, "playing", 1, scores)})
    assert [one.chips // 100 for one in board.standings] == [1100, 1000, 1000, 1000, 900, 0]

    idle = ScoreReport(it.code, slow.id, "playing", 1, dict.fromkeys(slow.players, Score()))
    board = Board(
        it, {quick.id: ScoreReport(it.code, quick.id, "playing", 1, scores), slow.id: idle}
    )
    assert [one.chips // 100 for one in board.standings] == [1100, 900, 0, 1000, 1000, 1000]


def test_one_finalist_makes_no_final():
    it = started(6)
    finish_stage(it, p3=still_in(10))
    assert (it.phase, it.final, placed(it)[0]) == ("finished", None, (1, "p3"))


def test_reports_from_a_history_that_was_lost_count_for_nothing():
    it = started(2)
    core.start_afresh(it, 5, 100)
    finish_stage(it, epoch=4)
    assert it.phase == "heat"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *[(it, f"'{it}") for it in ("=1+1", "+1", "-x", "@a", "007", "1e5", "TRUE", "May 5", "€5")],
        ("\N{FULLWIDTH EQUALS SIGN}1", "'\N{FULLWIDTH EQUALS SIGN}1"),
        ("a;=1+1", "a;'=1+1"),
        *[(it, it) for it in ('Zoë "Z", Jr', "Guest AB12", "Robin (2)", "May", "李", "🎲")],
    ],
)
def test_a_name_stays_text_in_a_spreadsheet(name, cell):
    file = standings_csv([Standing("p", name, 123_450, 1, False)]).encode()
    (row,) = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    assert (row["place"], row["name"], row["chips"]) == ("1", cell, "1234.50")
