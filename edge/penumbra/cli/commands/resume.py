"""`penumbra resume`."""

from typing import Any

import click

from penumbra.cli.modes import mode_options, set_mode


@click.command("resume")
@mode_options
def command(**options: Any) -> None:
    """End a pause or an absence, so that NODE watches again."""
    set_mode("watching", **options)
