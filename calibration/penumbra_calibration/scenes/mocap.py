"""Recorded human motion, fitted to the figure and labelled by rules on its joints.

The shipped model uses the CMU Graphics Lab Motion Capture Database (mocap.cs.cmu.edu, funded by
NSF EIA-0196217).
"""

import csv
import hashlib
import math
import zipfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d, label

from penumbra.common.errors import InputError
from penumbra_calibration.data.clip import UNSCORED, Segment
from penumbra_calibration.scenes.body import PELVIS, Floats

INDEX_FILE = "motions.csv"

_RATE_HZ = 10
_SIDE = ("hip", "knee", "ankle", "toe", "shoulder", "elbow", "wrist")
_JOINTS = ("pelvis", "spine", "chest", "head", *(f"{s}_{name}" for s in "lr" for name in _SIDE))
_CHEST, _HEAD = 2, 3
_ELBOWS, _HANDS = [9, 16], [10, 17]
_SCALE = 1.06  # to the figure's height
_EXCERPT_S = 8.0
#: By how often they are drawn. Other categories are on the floor, or acrobatic.
_CATEGORIES = {
    "sit": 3.0,
    "bend_pick_up": 3.0,
    "chores": 1.3,
    "stretch": 1.2,
    "impaired_walk": 1.2,
    "kneel_squat": 0.5,
    "walk": 0.3,
    "stumble": 0.1,
}
_ACTIONS = ("sit_down", "stand_up", "bend")


@dataclass(frozen=True, eq=False)
class Motion:
    category: str
    joints: Floats  #: frames x the figure's joints x 3
    labels: NDArray[np.str_]  #: for each frame


class MotionLibrary:
    """A folder with `motions.csv` (file, category) and, for each row, `pos`, `joints` and `fps`."""

    def __init__(self, folder: Path) -> None:
        try:
            with (folder / INDEX_FILE).open(newline="", encoding="utf-8-sig") as index:
                rows = [row for row in csv.DictReader(index) if row["category"] in _CATEGORIES]
            self.motions = [_read(folder / row["file"], row["category"]) for row in rows]
        except (OSError, KeyError, ValueError, IndexError, zipfile.BadZipFile) as error:
            raise InputError(
                f"The motions in {folder} cannot be read: {error}", "Check --mocap, or leave it out"
            ) from error
        if not self.motions:
            raise InputError(
                f"{folder / INDEX_FILE} lists no motion that can be used",
                f"Its categories are: {', '.join(_CATEGORIES)}",
            )
        contents = b"".join(each.category.encode() + each.joints.tobytes() for each in self.motions)
        self.fingerprint = hashlib.sha256(contents).hexdigest()

    def excerpt(
        self, random: np.random.Generator, x: float, z: float
    ) -> tuple[Floats, tuple[Segment, ...]]:
        """Joints at ten frames a second, turned at random, and centred on that place."""
        kinds = [each.category for each in self.motions]
        shares = np.array([_CATEGORIES[kind] / kinds.count(kind) for kind in kinds])
        motion = self.motions[random.choice(len(kinds), p=shares / shares.sum())]
        count, speed = len(motion.joints), random.uniform(0.7, 1.15)
        span = min(_EXCERPT_S * _RATE_HZ * speed, count - 1)
        eventful = np.flatnonzero(np.isin(motion.labels, _ACTIONS))
        middle = random.choice(eventful) if eventful.size else random.uniform(0, count)
        start = np.clip(middle - span / 2, 0, count - 1 - span)
        steps = np.arange(start, start + span, speed)
        joints = make_interp_spline(np.arange(count), motion.joints, k=1)(steps)
        joints -= joints[:, PELVIS].mean(axis=0) * (1, 0, 1)
        turn, mirror = random.uniform(0, math.tau), random.choice((-1, 1))
        cos, sin = math.cos(turn), math.sin(turn)
        rotation = np.array([[mirror * cos, 0, mirror * sin], [0, 1, 0], [-sin, 0, cos]])
        placed = joints @ rotation * random.uniform(0.9, 1.08) + (x, 0, z)
        return placed, _segments(motion.labels[np.rint(steps).astype(int)])


def _read(path: Path, category: str) -> Motion:
    with np.load(path) as stored:
        names = stored["joints"].tolist()
        recorded = stored["pos"][:: max(round(float(stored["fps"]) / _RATE_HZ), 1)] * _SCALE
    joints = recorded[:, [names.index(name) for name in _JOINTS]].astype(float)
    joints[:, _HEAD] = (joints[:, _HEAD] + recorded[:, names.index("head_top")]) / 2
    joints[:, _CHEST] = (joints[:, _CHEST] + recorded[:, names.index("neck")]) / 2
    joints[:, _HANDS] += 0.35 * (joints[:, _HANDS] - joints[:, _ELBOWS])
    return Motion(category, joints, label_frames(joints, seated=category == "sit"))


def label_frames(joints: Floats, *, seated: bool) -> NDArray[np.str_]:
    """`seated` says that a low pelvis is on a seat, and is not squatting."""
    pelvis = gaussian_filter1d(joints[:, PELVIS], 1.5, axis=0)
    head = gaussian_filter1d(joints[:, _HEAD, 1], 1.5)
    speed = np.linalg.norm(
        np.gradient(gaussian_filter1d(pelvis[:, ::2], 3, axis=0), axis=0), axis=1
    )
    speed *= _RATE_HZ
    labels = np.full(len(joints), UNSCORED, "U12")
    tallest = np.percentile(head, 90)  # some walk stooped
    upright = head > (1.42 if seated else min(tallest - 0.18, 1.42))
    labels[upright & (speed < 0.14)] = "stand"
    labels[upright & (speed > 0.25)] = "walk"
    if not seated:
        for stretch in _stretches(~upright):
            if head[stretch].min() < tallest - 0.38:
                labels[max(stretch.start - 2, 0) : stretch.stop + 2] = "bend"
        return labels
    labels[(pelvis[:, 1] < 0.72) & (speed < 0.14)] = "sit"
    climb = np.gradient(pelvis[:, 1]) * _RATE_HZ
    for name, moving in (("sit_down", climb < -0.06), ("stand_up", climb > 0.06)):
        for stretch in _stretches(moving):
            if np.ptp(pelvis[stretch, 1]) > 0.18:
                labels[max(stretch.start - 2, 0) : stretch.stop + 1] = name
    return labels


def _stretches(flags: NDArray[np.bool_]) -> list[slice]:
    numbers, count = label(flags)
    found = (np.flatnonzero(numbers == number + 1) for number in range(count))
    return [slice(each[0], each[-1] + 1) for each in found]


def _segments(labels: NDArray[np.str_]) -> tuple[Segment, ...]:
    segments, start = [], 0
    for name, run in groupby(labels.tolist()):
        end = start + len(list(run))
        segments.append(Segment(start / _RATE_HZ, end / _RATE_HZ, name))
        start = end
    return tuple(segments)
