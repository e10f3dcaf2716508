"""Videos as a carer would judge them: should the phone ring?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from penumbra.capture.folders import videos_in
from penumbra.capture.frame import Frame
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.manifest import CLIPS_FILE, Entry
from penumbra_calibration.data.spreadsheet import as_name, read_rows
from penumbra_calibration.looks.fitting import ON_FURNITURE

#: `fall` ends on the floor. `on_floor` is there on purpose, or does not stay.
Truth = Literal["fall", "on_floor", "seated", "no_fall", "unlabelled"]

_HELD_HZ = 5
_SENSOR_NOISE = 2.0  # grey levels
_LISTED: dict[str, Truth] = {
    "fall": "fall",
    "on_floor": "on_floor",
    "no_fall": "no_fall",
    "adl": "no_fall",
}


@dataclass(frozen=True)
class Trial:
    name: str
    path: Path
    truth: Truth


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
    """With the labels in its clips.csv, if it has one."""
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
