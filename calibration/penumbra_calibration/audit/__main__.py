"""Prints the tables of the pages on privacy and `anonymize`, and exits 1 if a check fails."""

from pathlib import Path

import click
import cv2
from threadpoolctl import threadpool_limits

from penumbra_calibration.audit.checks import CHECKS, Failure, Inputs

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_FOLDER)
@click.argument("checks", nargs=-1, type=click.Choice(list(CHECKS)))
@click.option("--heads", type=_FOLDER, help="Holds ROOM.npz: a head that never saw that room.")
def audit(data: Path, checks: tuple[str, ...], heads: Path | None) -> None:
    """Measure what each style gives away, on the public video in DATA."""
    cv2.setNumThreads(1)
    failures = []
    with threadpool_limits(1):
        for name in checks or CHECKS:
            for index, result in enumerate(CHECKS[name](Inputs(data, heads))):
                if isinstance(result, Failure):
                    failures.append(result.reason)
                    continue
                click.echo(f"| {' | '.join(result)} |")
                if index == 0:
                    click.echo("|---" * len(result) + "|")
            click.echo()
    if failures:
        raise click.ClickException(f"The audit fails: {'; '.join(failures)}.")
    click.echo("The audit passes.")


if __name__ == "__main__":
    audit()
