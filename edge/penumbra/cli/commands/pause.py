"""`penumbra pause`."""

from typing import Any

import click

from penumbra.cli.modes import end_options, mode_options, set_mode


@click.command("pause")
@mode_options
@end_options
def command(**options: Any) -> None:
    """Switch off the camera of NODE, for an hour unless an end is given."""
    set_mode("paused", **options)
