"""Videos as a carer would judge them: should the phone ring?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from penumbra.capture.file import VideoFile
from penumbra.capture.folders import VIDEO_SUFFIXES, videos_in
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.manifest import CLIPS_FILE, Entry
from penumbra_calibration.data.spreadsheet import as_name, read_rows
from penumbra_calibration.looks.fitting import ON_FURNITURE

#: `fall` ends on the floor. `on_floor` is there on purpose, or does not stay.
#: The last three are photographs: of someone on the floor, of someone else, and of nobody.
Truth = Literal["fall", "on_floor", "seated", "no_fall", "unlabelled", "floor", "person", "nobody"]
PHOTOGRAPHS = ("floor", "person", "nobody")

_HELD_HZ = 5
_SENSOR_NOISE = 2.0  # grey levels
_LISTED: dict[str, Truth] = {
    "fall": "fall",
    "on_floor": "on_floor",
    "no_fall": "no_fall",
    "adl": "no_fall",
}
_PHOTOGRAPH_SUFFIXES = (".jpg", ".jpeg", ".png")
_FOLDERS: dict[str, Truth] = {"floor": "floor", "furniture": "person", "upright": "person"}


@dataclass(frozen=True)
class Trial:
    name: str
    path: Path
    truth: Truth

    def frames(self) -> Iterator[Frame]:
        """A photograph has one."""
        if self.truth not in PHOTOGRAPHS:
            return iter(VideoFile(self.path))
        luma = cv2.imdecode(np.fromfile(self.path, np.uint8), cv2.IMREAD_GRAYSCALE)
        if luma is None:
            raise InputError(f"{self.path} is no picture that can be read", "Remove or replace it")
        return iter([Frame(0.0, np.asarray(luma, np.uint8))])


def trial_of(entry: Entry) -> Trial:
    raised = ON_FURNITURE.get(entry.name, ())
    labels = ["sit" if n in raised else each.label for n, each in enumerate(entry.segments)]
    truth: Truth = "seated" if labels[-1] == "sit" else "no_fall"
    if FALL in labels and labels[-1] in (FALL, "lie"):
        truth = "fall"
    elif labels[-1] in ("lie", "get_up", "lie_down") or ("lie" in labels and FALL not in labels):
        truth = "on_floor"
    return Trial(entry.name, entry.path, truth)


def trials_in(folder: Path) -> list[Trial]:
    """Its videos, with the labels in its clips.csv if it has one, or else its photographs.

    Those in a folder named `floor` show someone on the floor.
    """
    files = sorted(each for each in folder.rglob("[!.]*") if each.is_file())
    photographs = [each for each in files if each.suffix.lower() in _PHOTOGRAPH_SUFFIXES]
    if photographs and not any(each.suffix.lower() in VIDEO_SUFFIXES for each in files):
        kinds = ((each, _FOLDERS.get(as_name(each.parent.name), "nobody")) for each in photographs)
        return [Trial(each.relative_to(folder).as_posix(), each, kind) for each, kind in kinds]
    labels = {}
    if (listing := folder / CLIPS_FILE).is_file():
        rows = read_rows(listing, {"file": ("file",), "label": ("label",)}, ("file",))
        labels = {row["file"].replace("\\", "/"): as_name(row["label"]) for row in rows}
    named = ((video.relative_to(folder).as_posix(), video) for video in videos_in(folder))
    return [Trial(n, video, _LISTED.get(labels.get(n, ""), "unlabelled")) for n, video in named]


def held(last: Frame, seconds: float, rate_hz: int = _HELD_HZ) -> Iterator[Frame]:
    """What a camera would go on sending if nothing moved after this frame."""
    noise = np.random.default_rng(0).normal(0, _SENSOR_NOISE, (7, *last.luma.shape))
    noisy = [cv2.add(last.luma, each, dtype=cv2.CV_8U) for each in noise.round().astype(np.int8)]
    for step in range(1, round(seconds * rate_hz) + 1):
        luma = np.asarray(noisy[step % len(noisy)], np.uint8)
        yield Frame(last.t + step / rate_hz, luma, pixel_aspect=last.pixel_aspect)
