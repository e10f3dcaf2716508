"""`penumbra.analyze`: the events in video files."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from penumbra.api.event import Event, public
from penumbra.api.options import FilePath, Loaded
from penumbra.capture.file import VideoFile
from penumbra.capture.folders import videos_in
from penumbra.capture.frame import Frame
from penumbra.capture.frame_rate import FrameRate
from penumbra.capture.orientation import orient
from penumbra.common.errors import InputError
from penumbra.pipeline import Pipeline, Result
from penumbra.pipeline.inputs import Finish
from penumbra.settings import Settings

OnError = Callable[[InputError], None]


def analyze(
    path: FilePath | Iterable[FilePath],
    *,
    config: FilePath | None = None,
    model: FilePath | None = None,
    on_error: OnError | None = None,
    **settings: object,
) -> Iterator[Event]:
    """Yield the events in a video, a folder of videos, or several of either.

    Each file starts afresh. One that cannot be read stops no other: its `InputError` goes to
    `on_error` or, without that, is raised after the last event of the last file.
    `settings` are keys of the settings file, and override `config`.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    return _events([os.fspath(each) for each in paths], Loaded(config, model, settings), on_error)


def play(
    name: str, frames: Iterable[Frame], pipeline: Pipeline, settings: Settings
) -> Iterator[Result]:
    """Yield the result of each frame, and then that of the end, even of a damaged file."""
    rate = FrameRate(name)
    try:
        for frame in frames:
            yield (result := pipeline.step(orient(frame, settings)))
            if result.salience:
                rate.count(frame.t)
    except InputError:
        yield pipeline.step(Finish())
        raise
    yield pipeline.step(Finish())


def _events(paths: list[str], loaded: Loaded, on_error: OnError | None) -> Iterator[Event]:
    errors: list[InputError] = []
    complain = on_error or errors.append
    for path in paths:
        for name in _names(path, complain):
            try:
                for step in play(name, VideoFile(name), loaded.pipeline(), loaded.settings):
                    yield from (public(event, file=name) for event in step.events)
            except InputError as error:
                complain(error)
            except OSError as error:
                complain(InputError(f"Cannot read {name}: {error.strerror}", "Check the file"))
    if len(errors) == 1:
        raise errors[0]
    if errors:
        raise InputError(
            f"{len(errors)} files could not be read. The first: {errors[0].cause}",
            "Give on_error to hear of each",
        )


def _names(path: str, complain: OnError) -> list[str]:
    """Name a file as it was given, and a folder's videos below the folder's given name."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path would take "" for ".")
        return [path]
    names: list[str] = []
    problems: list[InputError] = []
    try:
        names = [str(video) for video in videos_in(Path(path), problems.append)]
    except InputError as error:
        problems.append(error)
    for problem in problems:
        complain(problem)
    return names
