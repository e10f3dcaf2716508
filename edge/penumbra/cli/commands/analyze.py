"""`penumbra analyze`."""

import json
import logging
from pathlib import Path

import click

from penumbra.cli import analysis_options
from penumbra.cli.logs import log_to_stderr
from penumbra.common.errors import InputError


@click.command("analyze")
@click.argument("videos", nargs=-1, required=True, metavar="VIDEO...")
@analysis_options.config
@analysis_options.model
def command(videos: tuple[str, ...], config: Path | None, model: Path | None) -> None:
    """Print the events in video files, or in folders of them, as JSON Lines.

    Each file starts afresh. One that cannot be read does not stop the others.
    """
    from penumbra.api.files import analyze

    log_to_stderr(logging.WARNING)
    errors: list[InputError] = []

    def complain(error: InputError) -> None:
        errors.append(error)
        click.echo(f"penumbra: {' '.join(str(error).splitlines())}", err=True)

    for event in analyze(videos, config=config, model=model, on_error=complain):
        click.echo(json.dumps(event.to_json()))
    if errors:
        raise SystemExit(2)
