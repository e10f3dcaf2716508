"""`penumbra calibrate`."""

from __future__ import annotations

import logging
import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.cli.service import stand_in_for_service
from penumbra.common.errors import InputError

if TYPE_CHECKING:
    from penumbra.capture.sources import Source
    from penumbra.pipeline import Pipeline
    from penumbra.room_calibration.calibration import Calibration
    from penumbra.settings import Settings

_FRAME_WITHIN_S = 20.0


@click.command("calibrate")
@click.option(
    "--config",
    type=Path,
    metavar="FILE",
    help="The node's settings.  [default: the installed service's]",
)
@click.option("--source", metavar="SRC", help="As for 'run'. A video file is read at full speed.")
@click.option("--node", metavar="NAME", help="As for 'run'.")
@click.option("--state-dir", type=Path, metavar="DIR", help="As for 'run'.")
@click.option("--model", type=Path, metavar="FILE", help="As for 'run'.")
@click.option(
    "--empty-s",
    type=click.IntRange(0, 600),
    default=30,
    show_default=True,
    help="Seconds of empty room. A video file must start with them, and go on with everyday life.",
)
@click.option("--yes", is_flag=True, help="Ask nothing: run each step, and apply what is advised.")
def command(config: Path | None, empty_s: int, yes: bool, **flags: str | Path | None) -> None:
    """Fit the node to its room, in a few guided minutes. Nobody has to fall.

    Measures the noise floor and a person's size, finds what moves by itself, and shows what it
    would change before it changes anything. It needs the camera, so stop the node first, or
    calibrate from the set-up page.
    """
    from penumbra.daemon.state_folder import claim

    log_to_stderr(logging.WARNING)
    settings = stand_in_for_service(config, flags)
    folder = settings.state_folder
    with ExitStack() as stack:
        try:
            stack.enter_context(claim(folder))
        except InputError:
            raise InputError(
                f"A node is running with the state folder {folder}",
                "Calibrate from its set-up page, or stop it first",
            ) from None
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write to {folder}", "Give the node's --state-dir")
        _calibrate(settings, empty_s, ask=not yes)


def _calibrate(settings: Settings, empty_s: int, *, ask: bool) -> None:
    from penumbra.capture.address import parse_source
    from penumbra.capture.sources import open_source
    from penumbra.daemon import state_folder, wall_clock
    from penumbra.daemon.stored_lessons import StoredLessons
    from penumbra.pipeline import Pipeline
    from penumbra.recognition.model import Model
    from penumbra.room_calibration.calibration import Calibration
    from penumbra.room_calibration.record import CalibrationRecord
    from penumbra.room_calibration.steps import guided_steps, recorded_steps
    from penumbra.room_calibration.terminal import Terminal
    from penumbra.settings.changes import RefusedError, RemoteChanges

    folder, address, model = settings.state_folder, parse_source(settings), Model(settings.model)
    live = not isinstance(address, Path)
    changes = RemoteChanges(settings.remote, folder / state_folder.REMOTE_SETTINGS)
    book = StoredLessons(model, folder)
    pipeline = Pipeline(changes.in_force, model, live=live, learner=book.learner)
    calibration = Calibration(pipeline, (guided_steps if live else recorded_steps)(empty_s))
    terminal = Terminal(calibration, ask=ask)
    if isinstance(address, Path):
        _play(address, settings, pipeline, calibration)
    else:
        with closing(open_source(settings)) as camera:
            _see_a_frame(camera, pipeline)
            click.echo("Nobody has to fall. No alerts are sent until the node runs again.")
            terminal.lead(lambda: _see_a_frame(camera, pipeline))

    if not (chosen := terminal.choose()):
        click.echo("Nothing was changed.")
        return
    try:
        refusal = calibration.apply(chosen, changes.change, wall_clock.rfc_3339())
    except RefusedError as error:
        raise InputError(f"Nothing was changed: {error}", "Delete a zone, or add fewer") from None
    book.keep()
    if calibration.applied:
        CalibrationRecord(folder).add(calibration.applied)
    if not (changes.stored and book.stored):
        raise InputError(f"Cannot store the result in {folder}", "Make room, and calibrate again")
    for finding in (calibration.proposal[index] for index in chosen):
        click.echo(f"{refusal}." if refusal and finding.teaches else f"Applied: {finding.title}.")
    click.echo(f"Start the node with the state folder {folder}.")


def _play(video: Path, settings: Settings, pipeline: Pipeline, calibration: Calibration) -> None:
    from penumbra.capture.file import VideoFile
    from penumbra.capture.orientation import orient
    from penumbra.pipeline.inputs import Finish

    for frame in VideoFile(video):
        calibration.begin_step()
        pipeline.step(orient(frame, settings))
        calibration.watch()
    pipeline.step(Finish())
    calibration.watch()
    while calibration.phase != "proposal":
        calibration.end_step()


def _see_a_frame(camera: Source, pipeline: Pipeline) -> None:
    deadline = time.monotonic() + _FRAME_WITHIN_S
    while (frame := camera.read(0.5)) is None:
        if time.monotonic() > deadline:
            problem = f": {camera.problem}" if camera.problem else ""
            raise InputError(f"No pictures come from the camera{problem}", "Try 'penumbra doctor'")
    if pipeline.step(frame).moved:
        raise InputError("The camera was moved", "Fix it in place, and calibrate again")
