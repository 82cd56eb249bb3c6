"""`upcard serve`, which SIGKILLs itself after as many commits as the file at $FUSE says.

Only commits to tables and accounts count, unless $FUSED has other prefixes.
"""

import os
import signal
from pathlib import Path

from upcard.cli import main
from upcard.store.redis.store import RedisStore
from upcard.store.sqlite.store import SqliteStore

FUSE = Path(os.environ["FUSE"])
FUSED = tuple(os.environ.get("FUSED", "table: account:").split())


def burn():
    if not (left := int(FUSE.read_text()) - 1):
        FUSE.unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    FUSE.write_text(str(left))


def fused(commit):
    async def fused_commit(store, key, *arguments):
        etag = await commit(store, key, *arguments)
        if key.startswith(FUSED) and FUSE.exists():
            burn()
        return etag

    return fused_commit


if __name__ == "__main__":
    for kind in (RedisStore, SqliteStore):
        kind.commit = fused(kind.commit)
    main()
