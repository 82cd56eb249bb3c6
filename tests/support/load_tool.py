"""The `upcard-load` command."""

import json
import subprocess
import sys


def upcard_load(*arguments, env=None):
    """Run it to its end. With --json, the parsed output is in `.result`."""
    command = [sys.executable, "-m", "upcard_loadtest", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=170, env=env)
    assert "Traceback" not in done.stderr, done.stderr
    if "--json" in arguments:
        assert done.stdout, done.stderr
        done.result = json.loads(done.stdout)
    return done
