"""`penumbra container`."""

import os
import sys
from contextlib import suppress

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.common.errors import InputError
from penumbra.container.volume import VARIABLE, Volume


@click.command("container")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--apply-options", is_flag=True, hidden=True, help="Only apply the add-on's options.")
def command(names: tuple[str, ...], apply_options: bool) -> None:
    """Keep programs running inside the container image, as systemd does on a board.

    A NAME is `broker`, `hub` or a camera's. Without one, it runs all that `setup` has set up.
    """
    if not (volume := Volume.of_this_container()):
        raise InputError(f"{VARIABLE} is not set", "This command is for the container image")
    if not os.access(volume.root, os.W_OK):
        raise InputError(f"Cannot write to {volume.root}", f"Give it to user {os.getuid()}")
    log_to_stderr()
    os.umask(0o077)
    if apply_options:
        from penumbra.container import add_on

        sys.exit(0 if add_on.apply_options(volume, run_setup) else 1)
    from penumbra.container.supervisor import supervise

    supervise(volume, names)


def run_setup(flags: list[str]) -> None:
    from penumbra.cli.commands import setup

    with suppress(SystemExit):  # the settings are stored even if the camera has no picture yet
        setup.command.main(flags, standalone_mode=False)
