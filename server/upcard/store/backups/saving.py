"""Writing a backup file. It is an SQLite store, or the RDB file that a single Redis sends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from upcard.settings.model import Settings
from upcard.store.backups.live_copy import copy_live
from upcard.store.backups.opening import in_folder
from upcard.store.connect import data_folder
from upcard.store.interface import WholeStore
from upcard.store.redis.snapshot import Forbidden, save_snapshot
from upcard.store.redis.store import RedisStore
from upcard.store.sqlite.folder import OWNER_ONLY, save_folder

SQLITE_SUFFIX = ".sqlite3"


async def save_backup(
    settings: Settings, store: WholeStore, file: Path, *, alone: bool = False
) -> str:
    """Gives the file's format. Raises `Forbidden` where the store must be `alone` for this."""
    with _whole_or_absent(file) as draft:
        if not isinstance(store, RedisStore):
            save_folder(data_folder(settings), draft)
            return "SQLite"
        if not store.topology.is_cluster and file.suffix != SQLITE_SUFFIX:
            with suppress(Forbidden), draft.open("wb") as output:
                await save_snapshot(store.topology.url, output)
                return "RDB"
        async with in_folder(draft.parent) as copy:
            await copy_live(store, copy, alone=alone)
        save_folder(draft.parent, draft)
        return "SQLite"


@contextmanager
def _whole_or_absent(file: Path) -> Iterator[Path]:
    """Gives an empty draft, which is renamed to `file` only once it is whole and on disk."""
    with TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as folder:
        draft = Path(folder, "backup")
        draft.touch(OWNER_ONLY)
        yield draft
        sync(draft)
        draft.rename(file)
        sync(file.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
