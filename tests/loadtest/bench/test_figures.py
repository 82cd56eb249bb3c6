import pytest

from upcard_loadtest.bench.figures import Findings
from upcard_loadtest.bench.meter import interleaved
from upcard_loadtest.bench.soak import add_trend


def test_a_ratio_is_taken_round_by_round_and_judged_by_its_median():
    findings = Findings("")
    findings.add_ratio("met", [20, 90, 400], [10, 30, 100], at_most=3)
    findings.add_ratio("missed", [20, 93, 400], [10, 30, 100], at_most=3)
    met, missed = findings.figures
    assert (met.low, met.median, met.high, met.met) == (2, 3, 4, True)
    assert missed.met is False


def test_nobody_always_goes_first():
    assert "".join(interleaved("abc", 3)) == "abccbaabc"


@pytest.mark.parametrize(
    ("memory_at", "slope", "flat"),
    [(lambda minute: min(50 + 10 * minute, 80), 0, True), (lambda minute: 80 + minute, 1, False)],
    ids=["warming up", "leaking"],
)
def test_a_soak_tells_a_leak_from_warming_up(memory_at, slope, flat):
    findings, minutes = Findings(""), list(range(21))
    add_trend(minutes, [memory_at(minute) for minute in minutes], findings)
    assert findings.figures[0].median == pytest.approx(slope)
    assert findings.figures[1].met is flat
