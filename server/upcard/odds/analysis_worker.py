"""The process that analyses for a server: a pickled call in, its result and its CPU time out."""

import os
import pickle
import sys
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from time import process_time

NICENESS = 15  # The worker has a low priority, so that it never slows a table.


def main() -> None:
    os.nice(NICENESS)
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()
    Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        call = calls.get()
        started = process_time()
        pickle.dump((call(), process_time() - started), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _listen(calls: SimpleQueue[Callable[[], object]]) -> None:
    """However the server ends, the pipe closes, and this process goes too, even in mid-call."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as server:
            while True:
                calls.put(pickle.load(server))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
