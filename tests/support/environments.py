"""Installing into a new virtual environment, as a user would."""

import os
import subprocess
import sys

from tests.support import ROOT


def output(*command, cwd=None, env=None):
    """Run a program that must succeed, with none of this checkout on its path."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | (env or {}),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(folder, *arguments):
    """The Python of an environment, after `uv pip install` with these arguments."""
    uv, python = os.environ.get("UV", "uv"), folder / "bin/python"
    output(uv, "venv", "--allow-existing", "--python", sys.executable, folder)
    output(uv, "pip", "install", "--python", python, *arguments, cwd=ROOT)
    return python
