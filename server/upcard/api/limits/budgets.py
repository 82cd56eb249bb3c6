"""Fair shares of a process's time. A cost is in seconds, and a share is a fraction of all time.

Nobody is refused here: work past a share waits, and the waiting players are served round-robin.
One round of a large crowd is long, so every other turn goes to whoever pauses longest between
requests. That is a person, who then does not wait behind clients that ask again at once.
"""

import asyncio
from collections import defaultdict, deque

from upcard.bucket import TokenBucket

# In seconds.
LANE_BURST = 0.003  # The most work that a lane lets through at once, and so delays others by.
PLAYER_BURST = 0.1
LONGEST_PAUSE = 0.2  # A longer pause counts as this, so a bot gains little by resting once.
HUMAN_PAUSE = 0.04  # An average pause below this earns no extra turns.
REMEMBERED = 30
TIMER_GRAIN = 0.001

PAUSE_WEIGHT = 0.25  # The weight of the latest pause in the moving average.


class _Share(TokenBucket, gc=False):
    """One player's share, and their average pause between requests."""

    pause: float = 0.0

    def note_request(self, now: float) -> float:
        paused = now - self.full_at  # The bucket fills just after each request is served.
        paused = LONGEST_PAUSE if paused > LONGEST_PAUSE else 0.0 if paused < 0.0 else paused
        self.pause += (paused - self.pause) * PAUSE_WEIGHT
        return self.pause

    def is_idle(self, now: float) -> bool:
        """Whether to forget this share. A long average pause is remembered for a while."""
        return self.full_at < now - (REMEMBERED if self.pause > LONGEST_PAUSE * PAUSE_WEIGHT else 0)


class _Lane:
    """The share of one address, or of all. Each waiting player has a queue of their own."""

    __slots__ = ("_pauses", "bucket", "lines")

    def __init__(self, share: float) -> None:
        self.bucket = TokenBucket(share, LANE_BURST)
        self.lines: dict[str, deque[tuple[float, asyncio.Future[None]]]] = {}  # In turn order.
        self._pauses: dict[str, float] = {}  # The pauses of those who may have an extra turn.

    async def spend(self, player: str, cost: float, pause: float) -> None:
        loop = asyncio.get_running_loop()
        if not self.lines:
            if not self.bucket.wait(loop.time(), 0):
                self.bucket.charge(loop.time(), cost)
                return
            loop.call_soon(self._serve, loop, True)
        turn = loop.create_future()
        self.lines.setdefault(player, deque()).append((cost, turn))
        if pause >= HUMAN_PAUSE:
            self._pauses[player] = pause
        await turn

    def _serve(self, loop: asyncio.AbstractEventLoop, extra_turn: bool) -> None:
        now, lines, pauses = loop.time(), self.lines, self._pauses
        while lines and not self.bucket.wait(now, 0):
            is_extra = extra_turn and bool(pauses)
            player = max(pauses, key=pauses.__getitem__) if is_extra else next(iter(lines))
            extra_turn = not is_extra
            pauses.pop(player, None)
            line = lines.pop(player)
            cost, turn = line.popleft()
            if line:
                lines[player] = line
            if not turn.cancelled():
                self.bucket.charge(now, cost)
                turn.set_result(None)
        if lines:
            delay = max(self.bucket.wait(now, 0), TIMER_GRAIN)
            loop.call_later(delay, self._serve, loop, extra_turn)


class Budget:
    """The shares of one kind of work. Before `hello` the player is "", who has no share."""

    def __init__(self, per_address: float, per_player: float, overall: float | None = None) -> None:
        self._lanes = defaultdict[str, _Lane](lambda: _Lane(per_address))
        self._shares = defaultdict[str, _Share](lambda: _Share(per_player, PLAYER_BURST))
        self._burst_seconds = PLAYER_BURST / per_player
        self._overall = [_Lane(overall)] if overall else []

    def try_spend(self, address: str, player: str, cost: float, now: float) -> bool:
        """Pay if that takes no waiting.

        Every command comes here, so it skips the `overall` share.
        """
        lane, share = self._lanes[address], self._shares[player]
        if (
            share.full_at - now > self._burst_seconds
            or lane.lines
            or not lane.bucket.take(now, cost)
        ):
            return False
        share.note_request(now)
        share.charge(now, cost)
        return True

    async def spend(self, address: str, player: str, cost: float) -> None:
        loop = asyncio.get_running_loop()
        pause = self._shares[player].note_request(loop.time()) if player else 0.0
        await self.bill(player, 0)
        await self._lanes[address].spend(player, cost, pause)
        for lane in self._overall:
            await lane.spend(player, cost, pause)
        if player:
            self._shares[player].charge(loop.time(), cost)

    async def bill(self, player: str, cost: float) -> None:
        """Pay from the player's own share alone, and wait until it is out of debt."""
        if player:
            now, share = asyncio.get_running_loop().time(), self._shares[player]
            share.charge(now, cost)
            if delay := share.wait(now, 0):
                await asyncio.sleep(delay)

    def charge(self, address: str, player: str, cost: float) -> None:
        """Pay for work that is done already. The next `spend` waits for it."""
        now = asyncio.get_running_loop().time()
        self._shares[player].charge(now, cost)
        for lane in (self._lanes[address], *self._overall):
            lane.bucket.charge(now, cost)

    def waiting(self, address: str) -> int:
        """How many of an address's requests wait before a `hello`. Nothing else bounds those."""
        return len(self._lanes[address].lines.get("", ()))

    def forget_idle(self, now: float) -> None:
        for player in [key for key, it in self._shares.items() if it.is_idle(now)]:
            del self._shares[player]
        for address in [key for key, it in self._lanes.items() if it.bucket.full_at < now]:
            if not self._lanes[address].lines:
                del self._lanes[address]


class Unlimited(Budget):
    """The budget of a server that has no rate limits."""

    async def spend(self, address: str, player: str, cost: float) -> None:
        pass

    async def bill(self, player: str, cost: float) -> None:
        pass

    def charge(self, address: str, player: str, cost: float) -> None:
        pass
