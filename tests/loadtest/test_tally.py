from upcard_loadtest.tally import Tally


def tally_with(latency, lag=0.001, cpu_share=0.3):
    tally = Tally(started=0, cpu_share=cpu_share)
    tally.acknowledged(due=1, now=1 + latency)
    tally.lag.record(lag)
    return tally


def test_a_slow_server_is_not_blamed_on_the_tool():
    assert tally_with(latency=2, lag=0.05).bottleneck() is None


def test_the_tool_says_when_it_used_a_whole_core():
    assert "98% of a core" in tally_with(latency=0.01, cpu_share=0.98).bottleneck()


def test_the_tool_says_when_its_own_lag_explains_the_latency():
    assert "80 ms late" in tally_with(latency=0.1, lag=0.08).bottleneck()


def test_a_violation_in_any_process_reaches_the_total():
    total, other = tally_with(0.01), tally_with(3)
    total.error("stale")
    other.error("stale")
    other.violated("bot 7: balance")
    total.add(other)
    summary = total.summary()
    assert (summary["actions"], summary["violations"], summary["errors"]) == (2, 1, {"stale": 2})
    assert summary["violation_examples"] == ["bot 7: balance"]
    assert summary["latency_ms"]["max"] == 3000
