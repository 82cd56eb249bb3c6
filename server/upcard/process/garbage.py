"""Collecting cyclic garbage in pauses too short for a player to notice.

Python collects when allocations outrun frees. In steady play they don't, so the young generation
grows to every table's latest round, and one collection stops a full process for 200 ms. A full
collection takes longer still, and finds next to nothing: the server makes few cycles.
"""

import asyncio
import gc
import sys
from collections.abc import Sized

YOUNG_EVERY_SECONDS = 0.1
YOUNG_PER_HEAP_CHECK = 100
MANY_CONNECTIONS = 500  # With fewer, the young generation can't grow large.
BLOCKS_PER_CONNECTION = 800  # Over twice what a player and their table take.
NEVER = 2**30


async def keep_collecting(connections: Sized) -> None:
    gc.collect()
    gc.freeze()  # Modules and settings last as long as the process.
    gc.set_threshold(10_000, 0, NEVER)
    at_start = after_full = sys.getallocatedblocks()
    while True:
        for _ in range(YOUNG_PER_HEAP_CHECK):
            await asyncio.sleep(YOUNG_EVERY_SECONDS)
            if len(connections) >= MANY_CONNECTIONS:
                gc.collect(1)
        gc.collect(1)
        explained = at_start + BLOCKS_PER_CONNECTION * len(connections)
        blocks = sys.getallocatedblocks()
        if blocks > 1.25 * max(explained, after_full):
            gc.collect()
            blocks = after_full = sys.getallocatedblocks()
        after_full = min(after_full, blocks)
