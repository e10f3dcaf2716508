"""`penumbra.anonymize`: a copy of a video with the people hidden."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from penumbra.anonymizer.files import anonymize_file
from penumbra.api.options import FilePath
from penumbra.capture.file import VideoFile
from penumbra.deidentify.methods import DEFAULT_METHOD, recipe_for


@dataclass(frozen=True)
class Anonymized:
    """What `anonymize` wrote."""

    frames: int
    frames_covered_whole: int  #: where people could not be told from the room
    warning: str | None  #: that a missing model had all of it covered, and what to do about it


def anonymize(
    source: FilePath,
    target: FilePath,
    *,
    method: str = DEFAULT_METHOD,
    compress_intensity: bool = False,
    mask_out: FilePath | None = None,
) -> Anonymized:
    """Write a copy of one video with the people in it hidden, as `penumbra anonymize` does."""
    recipe = recipe_for(method, compress_intensity=compress_intensity)
    mask = None if mask_out is None else Path(mask_out)
    summary = anonymize_file(VideoFile(Path(source)), Path(target), recipe, mask)
    if summary.warning:
        warnings.warn(summary.warning, stacklevel=2)
    return Anonymized(summary.frames, summary.frames_covered_whole, summary.warning)
