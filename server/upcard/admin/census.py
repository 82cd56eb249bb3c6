"""Who and what is live, across all processes. It is all notifications: nothing is stored.

Every process reports its load every few seconds. For a list, one process asks, and waits for each
of the store's live servers to report with its own first ids.
"""

import asyncio
import heapq
import os
import secrets
import socket
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from time import monotonic
from typing import Literal

import msgspec
from msgspec import Struct

from upcard.admin.model import LoadSample, ProcessLoad, time_of
from upcard.api.casino import Casino
from upcard.formats import pack
from upcard.store.interface import Unavailable

KEY = "census:{all}"
REPORT_SECONDS = 5
ANSWER_SECONDS = 1.5
SAMPLES_KEPT = 3600 // REPORT_SECONDS

Subject = Literal["players", "tables"]


class _Question(Struct, array_like=True, tag=0):
    id: int
    subject: Subject
    after: str
    limit: int
    among: list[str] | None = None


class _LoadReport(Struct, array_like=True, tag=1):
    sender: str
    load: ProcessLoad
    question: int | None
    ids: list[str]


_decode = msgspec.msgpack.Decoder(_Question | _LoadReport).decode


class Census:
    def __init__(self, casino: Casino) -> None:
        self.history: deque[LoadSample] = deque(maxlen=SAMPLES_KEPT)
        self._casino = casino
        self._store = casino.context.store
        self._id = self._store.process_id
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._rate = 0.0
        self._others: dict[str, ProcessLoad] = {}  # The latest report of each.
        self._inboxes: dict[int, asyncio.Queue[_LoadReport]] = {}

    async def keep(self) -> None:
        await self._store.subscribe(KEY, self._hear)
        await self._send(self._report())
        latency = self._casino.context.metrics.action_latency
        while True:
            actions, began = latency.count, monotonic()
            await asyncio.sleep(REPORT_SECONDS)
            self._rate = round((latency.count - actions) / (monotonic() - began), 1)
            report = self._report()
            live = await self._store.servers()
            self._others = {id: load for id, load in self._others.items() if id in live}
            self._sample([report.load, *self._others.values()])
            await self._send(report)

    async def loads(self) -> list[ProcessLoad]:
        reports = await self._ask("tables", "", 0)
        return sorted((report.load for report in reports), key=lambda load: load.process)

    async def page(
        self, subject: Subject, after: str | None, limit: int
    ) -> tuple[list[str], str | None]:
        """Ids in order, and the `after` of the next page."""
        reports = await self._ask(subject, after or "", limit + 1)
        ids = sorted({id for report in reports for id in report.ids})
        return ids[:limit], ids[limit - 1] if len(ids) > limit else None

    async def connected(self, players: list[str]) -> set[str]:
        reports = await self._ask("players", "", len(players), players)
        return {id for report in reports for id in report.ids}

    async def _ask(
        self, subject: Subject, after: str, limit: int, among: list[str] | None = None
    ) -> list[_LoadReport]:
        question = _Question(secrets.randbits(63), subject, after, limit, among)
        reports, awaited = [self._report(question)], await self._store.servers() - {self._id}
        inbox = self._inboxes[question.id] = asyncio.Queue()
        try:
            await self._store.publish(KEY, pack(question))
            async with asyncio.timeout(ANSWER_SECONDS):
                while awaited:
                    reports.append(await inbox.get())
                    awaited.discard(reports[-1].sender)
        except TimeoutError:
            pass  # A server has just frozen, or is still starting.
        finally:
            del self._inboxes[question.id]
        return reports

    def _report(self, question: _Question | None = None) -> _LoadReport:
        connections, tables = self._casino.connections, self._casino.tables.live()
        players = self._casino.connected_players()
        load = ProcessLoad(self._name, len(connections), len(players), len(tables), self._rate)
        if question is None:
            return _LoadReport(self._id, load, None, [])
        ids: Collection[str] = players if question.subject == "players" else tables
        if question.among is not None:
            ids = [id for id in question.among if id in ids]
        first = heapq.nsmallest(question.limit, (id for id in ids if id > question.after))
        return _LoadReport(self._id, load, question.id, first)

    def _sample(self, loads: list[ProcessLoad]) -> None:
        players, tables = sum(it.players for it in loads), sum(it.tables for it in loads)
        rate = round(sum(it.actions_per_second for it in loads), 1)
        self.history.append(LoadSample(time_of(self._store.now()), players, tables, rate))

    async def _send(self, message: _Question | _LoadReport) -> None:
        with suppress(Unavailable):
            await self._store.publish(KEY, pack(message))

    def _hear(self, notification: bytes | None) -> None:
        message = None if notification is None else _decode(notification)
        if isinstance(message, _Question):
            self._casino.context.background.spawn(self._send(self._report(message)))
        elif message is not None:
            self._others[message.sender] = message.load
            if message.question in self._inboxes:
                self._inboxes[message.question].put_nowait(message)
