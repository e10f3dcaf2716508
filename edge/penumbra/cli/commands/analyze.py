"""`penumbra analyze`."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.errors import InputError

if TYPE_CHECKING:
    from penumbra.events import Event
    from penumbra.privacy.still_body.looker import Looker
    from penumbra.recognition.model import Model
    from penumbra.settings import Settings


@click.command("analyze")
@click.argument("videos", nargs=-1, required=True, metavar="VIDEO...")
@click.option("--config", type=Path, metavar="FILE", help="Settings in TOML, as for `run`.")
@click.option("--model", type=Path, metavar="FILE", help="A model other than the shipped one.")
def command(videos: tuple[str, ...], config: Path | None, model: Path | None) -> None:
    """Print the events in video files, as JSON Lines.

    Each file starts afresh. One that cannot be read does not stop the others.
    """
    from penumbra.readiness import open_looker
    from penumbra.recognition.model import Model
    from penumbra.settings import load_settings

    log_to_stderr(logging.WARNING)
    settings = load_settings(config, model=model)
    loaded_model = Model(settings.model)
    looker = open_looker(settings, waits=True)
    failed = False
    for video in videos:
        try:
            for event in _events(video, settings, loaded_model, looker):
                click.echo(json.dumps(event.to_json() | {"file": video}))
        except InputError as error:
            failed = True
            click.echo(f"penumbra: {' '.join(str(error).splitlines())}", err=True)
    if failed:
        raise SystemExit(2)


def _events(video: str, settings: Settings, model: Model, looker: Looker | None) -> Iterator[Event]:
    from penumbra.capture.file import VideoFile
    from penumbra.capture.orientation import orient
    from penumbra.frame_rate import FrameRate
    from penumbra.pipeline import Pipeline

    pipeline = Pipeline(settings, model, looker=looker)
    rate = FrameRate(video)
    try:
        for frame in VideoFile(video):
            yield from pipeline.push(orient(frame, settings))
            if pipeline.salience:
                rate.count(frame.t)
    except InputError:
        yield from pipeline.finish()
        raise
    yield from pipeline.finish()
