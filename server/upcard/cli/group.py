"""What `upcard` and `upcard-load` do when the system fails them, as with a full disk."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click


class Group(click.Group):
    """Ends with one line and status 1, or with no line if the output's reader has gone."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        if sys.stdout is None:  # Standard output is closed.
            sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Exports are UTF-8 in any locale, and a path may hold bytes that are not.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            try:
                return super().main(*arguments, **options)
            finally:
                sys.stdout.flush()
        except OSError as error:
            if not isinstance(error, BrokenPipeError):
                path = f"{error.filename}: " if error.filename else ""
                with suppress(OSError):
                    click.ClickException(f"{path}{error.strerror or error}.").show()
            # Python would try the rest of the output again as it exits, and complain.
            for output in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), output)
            sys.exit(1)
