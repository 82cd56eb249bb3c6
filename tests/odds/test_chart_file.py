import re
from pathlib import Path

import pytest

from upcard.errors import BadInput
from upcard.odds.chart_file import chart_csv, checked_chart, parse_chart, read_chart

TEXT = (Path(__file__).parents[1] / "data" / "strategy-american.csv").read_text()
CHART = parse_chart(TEXT, "chart.csv")
HEADER, *LINES = TEXT.splitlines()


def each_line(change):
    return "".join(change(line) + "\n" for line in TEXT.splitlines())


def test_chart_is_written_as_it_was_read():
    assert CHART["soft 18"] == ["Ds", "Ds", "Ds", "Ds", "Ds", "S", "S", "H", "H", "H"]
    assert chart_csv(CHART) == TEXT


SAVED = {
    "byte order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "semicolons": "sep=;\n" + TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "upper case": TEXT.upper(),
    "lower case": TEXT.lower(),
    "spaces": TEXT.replace(" ", "\xa0").replace(",", " , "),
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "ten as 10": TEXT.replace(",T,", ",10,").replace("pair T", "pair 10"),
    "title and empty rows": "My chart, edited\n,,,\n"
    + TEXT.replace("\nsoft 12", "\n,,\n\nsoft 12"),
    "header over each part": TEXT.replace("pair 2", f"{HEADER}\npair 2"),
    "empty corner": TEXT.replace("hand,", ","),
    "empty columns": each_line(lambda line: f",{line},,"),
    "gap after the names": each_line(lambda line: line.replace(",", ",,", 1)).replace("hand", "Me"),
    "notes": TEXT.replace(",A\n", ",A,notes\n", 1).replace("\nhard 5", ",easy\nhard 5") + "By me",
    "sorted rows": "\n".join([HEADER, *sorted(LINES)]),
    "reversed columns": each_line(lambda line: ",".join(reversed(line.split(",")))),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_chart_is_read_as_spreadsheets_save_it(text, tmp_path):
    (tmp_path / "chart.csv").write_bytes(text.encode())
    assert read_chart(tmp_path / "chart.csv") == parse_chart(text, "upload") == CHART


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hard 9,H,Dh", "hard 9,H,D", "row 7: hard 9 against 3 is 'D'. Use one of H, S, P, Dh"),
        ("hard 9,H,Dh", "hard 9,H,", "row 7: hard 9 against 3 is missing"),
        ("hard 9,H,Dh", "hard 9,H", "row 7: hard 9 against A is missing"),
        ("hard 9,H", "hard 9,H,H", "row 7: hard 9 has more cells than the header"),
        ("hard 9,H", "hard 9,P", "hard 9 against 2 is P, but only a pair can be split"),
        ("soft 13,H", "soft 13,Rp", "soft 13 against 2 is Rp, but only a pair can be split"),
        ("hard 9,", "hard 8,", "row 7: hard 8 is given twice"),
        ("hard 9,", "herd 9,", "row 7: no hand is named 'herd 9'"),
        (LINES[-1], "", "chart.csv has no row for pair A."),
        (",T,A", ",T,B", "row 1: the column for upcard A is missing"),
        (",T,A", ",T,A,10", "row 1: the column for upcard T is given twice"),
        ("hand,", "", "the header needs `hand` before the upcards"),
        (TEXT, HEADER, "chart.csv has no row with a name such as `hard 4`"),
        (HEADER, "", "chart.csv has no header row such as `hand,2,3"),
        (HEADER, "x" * 32_000, "too long for a chart"),
        (HEADER, HEADER + "\n" * 2000, "too long for a chart"),
    ],
    ids=lambda text: text[:20],
)
def test_fault_in_a_file_is_named(old, new, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        parse_chart(TEXT.replace(old, new), "chart.csv")


def test_good_chart_from_a_client_is_kept():
    assert checked_chart(dict(reversed(CHART.items()))) == CHART


@pytest.mark.parametrize(
    ("chart", "message"),
    [
        ({}, "no row for hard 4, hard 5, hard 6 and 33 more"),
        (CHART | {"hard 21": ["S"] * 10}, "no hand is named 'hard 21'"),
        (CHART | {"hard 5": ["H"] * 9}, "hard 5 has 9 cells, not 10"),
        (CHART | {"hard 16": ["P"] * 10}, "hard 16 against 2 is P"),
    ],
)
def test_fault_in_a_chart_from_a_client_is_named(chart, message):
    with pytest.raises(BadInput, match=message):
        checked_chart(chart)
