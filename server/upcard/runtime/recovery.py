"""How an actor learns that its store has gone back in time. There are three signs.

1. The store's epoch has risen: it has failed over, or been restored.
2. A document is older than a version that the store confirmed.
3. A log refuses an entry because it has it already, so the document is older than its own log.

What to do about it is for the document's core. A table's answer is in `table/recovery.py`.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from upcard.history.logs import RoundLogs
from upcard.store.interface import Append, LogRefused, Store

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Rollbacks:
    epoch: int = 0  # The store's epoch when the document was loaded.
    version: int = 0  # The latest version that is known to have been stored.
    went_back: bool = False  # Sign 2 or 3 was seen, and nothing has been stored since.
    _suspicion: tuple[str, Sequence[Append], int] | None = None

    def loaded(self, key: str, version: int, epoch: int) -> None:
        self.epoch, self.went_back = epoch, version < self.version
        if self.went_back:
            log.error("the store has lost commits", extra={"document": key})

    def suspect(self, refusal: LogRefused, appends: Sequence[Append], version: int) -> None:
        self._suspicion = str(refusal), appends, version

    async def settle_suspicion(self, logs: RoundLogs) -> None:
        """Find out why a log refused an entry.

        If the log has that entry already, the document went back. Otherwise the log is damaged.
        """
        if self._suspicion is not None:
            (refusal, appends, version), self._suspicion = self._suspicion, None
            if await logs.not_yet_logged(list(appends)) == appends:
                raise LogRefused(refusal)
            self.version = version


async def commit_unlogged(
    store: Store,
    logs: RoundLogs,
    key: str,
    expected: bytes,
    body: bytes,
    appends: Sequence[Append],
    notification: bytes | None,
) -> bytes | None:
    """Commit a document that went back, without the entries that its logs kept."""
    unlogged = await logs.not_yet_logged(list(appends))
    return await store.commit(key, expected, body, unlogged, notification)
