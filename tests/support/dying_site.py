"""examples/host-site with a stacked shoe. It dies in a transfer when the file $DIE says where."""

import os
import runpy
import signal
import sys
from pathlib import Path

import tests.support.stacked_server  # noqa: F401
from tests.support import QUICK_HASHER, ROOT

SITE = ROOT / "examples/host-site"
ORDER = Path(os.environ["DIE"])


def die_if(moment):
    if ORDER.exists() and ORDER.read_text() == moment:
        ORDER.unlink()
        os.kill(os.getpid(), signal.SIGKILL)


def dying(ask_casino):
    def ask(*arguments):
        die_if("before")
        answer = ask_casino(*arguments)
        die_if("after")
        return answer

    return ask


if __name__ == "__main__":
    sys.path.insert(0, str(SITE))
    import users
    from wallet import Wallet

    users.PasswordHasher = lambda: QUICK_HASHER
    Wallet._ask_casino = dying(Wallet._ask_casino)
    runpy.run_path(str(SITE / "app.py"), run_name="__main__")
