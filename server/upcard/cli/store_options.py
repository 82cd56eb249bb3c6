"""The options that name a store, which `serve` and the operator's commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])


def store_options(command: F) -> F:
    """Adds `data`, `redis`, `archive` and `config`, which go to `load_settings` as they are."""
    for option in (
        click.option(
            "--config",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="A TOML settings file.",
        ),
        click.option("--archive", metavar="URL", help="The PostgreSQL for finished rounds."),
        click.option("--redis", metavar="URL", help="Use this Redis or Redis Cluster."),
        click.option(
            "--data", metavar="DIR", help="The embedded store's folder. [default: your data folder]"
        ),
    ):
        command = option(command)
    return command
