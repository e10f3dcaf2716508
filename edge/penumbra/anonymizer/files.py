"""Anonymises one video file into another."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from penumbra.anonymizer.output import MASK_FORMATS, VIDEO_FORMATS, format_for, writing
from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.stages import cover_all, deidentify, find_cover, salience_only
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra.deidentify.methods import Recipe
from penumbra.vision.bodies.encoder import Encoder

# Of the time that a run takes, the share of the first reading.
_SURVEY_SHARE = 0.2


@dataclass(frozen=True)
class Summary:
    """What was written."""

    frames: int
    frames_covered_whole: int
    warning: str | None = None  #: that a model is missing, and what to do about it


def anonymize_file(
    video: VideoFile,
    target: Path,
    recipe: Recipe | None,
    mask_target: Path | None = None,
    on_progress: Callable[[float], object] = lambda frames: None,
) -> Summary:
    """With no recipe, only salience is shown. Progress comes in parts of a frame's work."""
    _check_targets(video.path, [target, mask_target] if mask_target else [target])
    form = format_for(target, VIDEO_FORMATS)
    finder, warning = _load_finder() if recipe else (None, None)
    if recipe is None:
        results, read_share = salience_only(video), 0.0
    elif finder is None:
        results, read_share = deidentify(cover_all(video), recipe, video.rate_hz), 0.0
    else:
        readings, read_share = _Reporting(video, on_progress), _SURVEY_SHARE * 2
        results = deidentify(find_cover(readings, finder), recipe, video.rate_hz)
    frames = frames_covered_whole = 0
    with ExitStack() as files:
        pictures = files.enter_context(writing(target, form, video.rate_hz))
        masks = mask_target and files.enter_context(
            writing(mask_target, format_for(mask_target, MASK_FORMATS), video.rate_hz)
        )
        for result in results:
            pictures.write(result.t, result.picture, result.pixel_aspect)
            if masks:
                masks.write(result.t, result.covered * np.uint8(255), result.pixel_aspect)
            frames += 1
            frames_covered_whole += bool(result.covered.all())
            on_progress(1 - read_share)
        # Both are complete before either gets its name.
        pictures.finish()
        if masks:
            masks.finish()
    return Summary(frames, frames_covered_whole, warning)


def _load_finder() -> tuple[PersonFinder | None, str | None]:
    try:
        return PersonFinder(Encoder()), None
    except InputError as error:
        return None, (
            f"{error.cause}, so someone who never moves cannot be found, and the whole picture is "
            f"covered. {error.remedy} to have only the people covered."
        )


@dataclass(frozen=True)
class _Reporting:
    video: VideoFile
    on_progress: Callable[[float], object]

    def __iter__(self) -> Iterator[Frame]:
        for frame in self.video:
            self.on_progress(_SURVEY_SHARE)
            yield frame


def _check_targets(source: Path, targets: list[Path]) -> None:
    for target in targets:
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is a folder or a device", "Give the name of a file")
        if target.exists() and target.samefile(source):
            raise InputError(f"{target} is the input itself", "Give the output another name")
    for one, other in combinations(targets, 2):
        if one.resolve() == other.resolve():
            raise InputError(f"The video and its mask would both be {one}", "Give two names")
