"""The actual RTP as running sums, which cost one read however many rounds there have been.

Each process sums its own rounds, and adds them to one document every few seconds. One that is
killed takes those seconds' rounds out of the sample. `measure_rtp` is exact, and reads every log.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from upcard.formats import Kind
from upcard.game.rules import RuleSet
from upcard.history.statistics.rtp import Rtp, rtp_of
from upcard.history.statistics.samples import MAIN, RoundSums, Samples
from upcard.odds.analyst import Analyst
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store, Unavailable

SAVE_SECONDS = 3.0

Unsaved = defaultdict[RuleSet, Samples]


class RunningRtp(Struct):
    since_ms: int | None  # None before the first round.
    games: list[Rtp]


class _RtpSums(Struct, array_like=True, tag=2):
    since_ms: int
    games: list[tuple[RuleSet, dict[str, list[str]]]]  # As text: the squares outgrow 64 bits.

    def __post_init__(self) -> None:
        for bets in self.samples().values():  # Sums that give no RTP count as damaged.
            for sample in (bets[MAIN], *bets.values()):
                if sample.stakes <= 0:
                    raise ValueError("a sample has no stakes")
                sample.interval()

    def samples(self) -> Unsaved:
        samples: Unsaved = defaultdict(Samples)
        for rules, bets in self.games:
            samples[rules].update({bet: RoundSums(*map(int, sums)) for bet, sums in bets.items()})
        return samples


_SUMS = Kind("rtp", _RtpSums, hint=True)  # If it is damaged, the sums start again.


async def read_rtp(store: Store, analyst: Analyst) -> RunningRtp:
    """The running RTP of each rule set, in the form that `measure_rtp` gives."""
    if (sums := await documents.get(store, _SUMS, "all")) is None:
        return RunningRtp(None, [])
    games = []
    for rules, samples in sorted(sums.samples().items(), key=lambda it: it[0].name):
        theoretical = (await analyst.basic_strategy(rules)).rtp_percent
        games.append(rtp_of(rules, samples, theoretical))
    return RunningRtp(sums.since_ms, games)


async def keep_saving(store: Store, unsaved: Unsaved) -> None:
    while True:
        await asyncio.sleep(SAVE_SECONDS)
        await save(store, unsaved)


async def save(store: Store, unsaved: Unsaved) -> None:
    """Add this process's sums to the store. After an outage they are dropped, never added twice."""
    taken: Unsaved = defaultdict(Samples)

    def add(draft: Draft[_RtpSums]) -> None:
        _merge(taken, unsaved)
        unsaved.clear()
        sums = draft.value or _RtpSums(int(1000 * (store.now() - SAVE_SECONDS)), [])
        _merge(total := sums.samples(), taken)
        sums.games = [
            (rules, {bet: list(map(str, it.sums())) for bet, it in bets.items()})
            for rules, bets in total.items()
        ]
        draft.value = sums

    if unsaved:
        with suppress(Unavailable):
            await documents.update(store, _SUMS, "all", add)


def _merge(total: Unsaved, more: Unsaved) -> None:
    for rules, bets in more.items():
        for bet, sample in bets.items():
            total[rules][bet] += sample
