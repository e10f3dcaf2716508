"""The options that `backup` and `restore` share."""

from collections.abc import Callable
from pathlib import Path

import click

from penumbra.system import installation


def folder_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, default in [
        ("--state-dir", installation.STATE),
        ("--config-dir", installation.CONFIG),
    ]:
        option = click.option(flag, type=Path, metavar="DIR", default=default, show_default=True)
        command = option(command)
    return command
