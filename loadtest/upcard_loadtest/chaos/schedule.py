"""Which fault is injected after how many actions. The same seed gives the same schedule."""

from random import Random
from typing import Literal, NamedTuple, get_args

LinkFault = Literal["cut", "stall", "lose_reply", "silence", "cut_all"]
ProcessFault = Literal[
    "kill_server", "kill_redis", "pause_server", "pause_redis", "restart_server", "promote_redis"
]
ArchiveFault = Literal["kill_archive", "pause_archive"]
Kind = LinkFault | ProcessFault | ArchiveFault | Literal["greed"]

LINK_FAULTS: tuple[LinkFault, ...] = ("cut", "stall", "lose_reply", "silence")
ACTIONS_PER_LINK_FAULT = 200
LONGEST_HOLD_SECONDS = 3  # Past the store's timeout, so that some outcomes are unknown.
REDIS_KILL_EVERY = 8
BETWEEN_KILLS: tuple[Kind, ...] = (
    "pause_server",
    "cut_all",
    "pause_redis",
    "restart_server",
)


class Fault(NamedTuple):
    after_actions: int
    kind: Kind
    seconds: float  # How long a stall, a pause or a replica's lag lasts.
    aim: float  # Picks the connection: 0 is the oldest, and 1 the newest.


def schedule(
    seed: int, actions: int, kills: int, promotions: int, greedy: int, archive: bool = False
) -> list[Fault]:
    """Exactly `kills` SIGKILLs, each in its own stretch of the run, among the milder faults."""
    random = Random(seed)

    def fault(kind: Kind, place: float) -> Fault:
        seconds = LONGEST_HOLD_SECONDS * random.random() ** 2
        return Fault(int(place * actions), kind, seconds, random.random())

    faults = [
        fault(random.choice(LINK_FAULTS), random.random())
        for _ in range(actions // ACTIONS_PER_LINK_FAULT)
    ]
    for kill in range(kills):
        place = (kill + random.uniform(0.2, 0.8)) / kills
        faults.append(fault("kill_redis" if kill % REDIS_KILL_EVERY == 1 else "kill_server", place))
    for kind in BETWEEN_KILLS:
        faults += [fault(kind, random.uniform(0, 0.9)) for _ in range(1 + kills // 12)]
    faults += [fault("promote_redis", random.uniform(0, 0.9)) for _ in range(promotions)]
    faults += [fault("greed", burst / greedy) for burst in range(greedy)]
    for _ in range(1 + kills // 3 if archive else 0):  # These come on top of `kills`.
        faults += [fault(kind, random.uniform(0, 0.9)) for kind in get_args(ArchiveFault)]
    return sorted(faults)
