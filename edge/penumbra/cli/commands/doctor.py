"""`penumbra doctor`."""

import logging
import sys
from pathlib import Path

import click

from penumbra.cli.service import stand_in_for_service
from penumbra.doctor.finding import CHECKS


@click.command("doctor")
@click.option(
    "--config",
    type=Path,
    metavar="FILE",
    help="The node's settings.  [default: the installed service's]",
)
@click.option("--source", metavar="SRC", help="As for 'run'.")
@click.option("--broker", metavar="URL", help="As for 'run'.")
@click.option("--node", metavar="NAME", help="As for 'run'.")
@click.option("--state-dir", type=Path, metavar="DIR", help="As for 'run'.")
@click.option("--model", type=Path, metavar="FILE", help="As for 'run'.")
@click.option(
    "--only", type=click.Choice(CHECKS), multiple=True, help="Run only this check. May be repeated."
)
def command(config: Path | None, only: tuple[str, ...], **flags: str | Path | None) -> None:
    """Check the camera, the broker and the board, and say how to put each fault right.

    Sends one `test` event, and says a test aloud if `voice` is set. Exits 1 if a check fails.
    """
    from penumbra.doctor.checks import Checks

    logging.disable()  # the findings say it all
    settings = stand_in_for_service(config, flags)
    failed = False
    for finding in Checks(settings, only or CHECKS):
        click.echo(finding)
        failed |= finding.verdict == "FAIL"
    sys.exit(int(failed))
