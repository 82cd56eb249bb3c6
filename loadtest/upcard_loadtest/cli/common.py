"""Options and output that the commands share."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

LOG_EVERY_SECONDS = 5


class Number(click.FloatRange):
    """A range that also refuses `nan`, which passes every comparison."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


COUNT = click.IntRange(min=1)
POSITIVE = Number(0, 10**7, min_open=True)
ZERO_OR_MORE = Number(0, 10**7)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def console(stderr: bool = False) -> Console:
    """A console with markup off, since it prints text that a server sent."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(line: str) -> None:
    click.echo(line, err=True)


def print_json(result: object) -> None:
    click.echo(msgspec.json.encode(result))


@contextmanager
def live_progress() -> Iterator[Callable[[str], None]]:
    """One line on stderr that changes; in a file or a pipe, a new line every few seconds."""
    out = console(stderr=True)
    if out.is_terminal:
        with out.status("Starting.") as status:
            yield lambda line: status.update(Text(line))
        return
    quiet_until = 0.0

    def log(line: str) -> None:
        nonlocal quiet_until
        if monotonic() >= quiet_until:
            quiet_until = monotonic() + LOG_EVERY_SECONDS
            say(line)

    yield log


def print_rows(rows: Iterable[tuple[str, str]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in rows:
        table.add_row(name, value)
    console().print(table)
