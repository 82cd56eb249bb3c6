"""All the casinos of one run share their exact odds, which each would take a second to find."""

import hashlib
import os
import pickle
from pathlib import Path

FOLDER = "SHARED_ANALYSES"  # The variable that names it. Without it, a casino shares nothing.


def sharing(run):
    """In place of `Analyst._run`, which is `run`."""

    async def run_once(analyst, call):
        file = Path(os.environ[FOLDER], hashlib.sha256(pickle.dumps(call)).hexdigest())
        if file.exists():
            return pickle.loads(file.read_bytes()), 0.001
        result, seconds = await run(analyst, call)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(pickle.dumps(result))
        draft.replace(file)
        return result, seconds

    return run_once


async def in_this_process(analyst, call):
    """The virtual clock can't wait for the real worker. api/test_analysis_worker.py has that."""
    return call(), 0.001
