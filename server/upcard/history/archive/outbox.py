"""What this process has added to logs, and the drain has yet to move."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial

from upcard.history.keys import ARCHIVED, DECISIONS
from upcard.store.interface import Append


class Outbox:
    def __init__(self) -> None:
        self.entries: Counter[str] = Counter()  # By log.
        self.incomplete = False  # A commit failed, but it may have landed, or may land yet.
        self.urgent = asyncio.Event()  # A decision waits, which a restore would need.

    def watch(self, appends: Sequence[Append], commit: asyncio.Future[bytes | None]) -> None:
        commit.add_done_callback(partial(self._note, appends))

    def _note(self, appends: Sequence[Append], commit: asyncio.Future[bytes | None]) -> None:
        if commit.cancelled() or commit.exception():
            self.incomplete = True
        elif commit.result() is not None:
            for key, _, _ in appends:
                if key.startswith(ARCHIVED):
                    self.entries[key] += 1
                    if key.startswith(DECISIONS):
                        self.urgent.set()
