"""The options that `backup` and `restore` share."""

from collections.abc import Callable
from pathlib import Path

import click

from penumbra.system import installation


def folder_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, default, about in [
        ("--state-dir", installation.STATE, "The folder that holds the state folders."),
        ("--config-dir", installation.CONFIG, "The folder that holds the settings."),
    ]:
        option = click.option(
            flag, type=Path, metavar="DIR", default=default, show_default=True, help=about
        )
        command = option(command)
    return command
