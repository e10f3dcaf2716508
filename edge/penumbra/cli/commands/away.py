"""`penumbra away`."""

from typing import Any

import click

from penumbra.cli.modes import end_options, mode_options, set_mode


@click.command("away")
@mode_options
@end_options
def command(**options: Any) -> None:
    """Tell NODE that nobody is at home, until the end given.

    Visitors do not end it. Without an end, it lasts until somebody is seen.
    """
    set_mode("away", **options)
