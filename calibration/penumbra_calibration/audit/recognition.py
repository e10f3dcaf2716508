"""Who is it, and what are they doing? Asked of classifiers trained on each style's own output."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.privacy.deidentify.voxels import Mask, grey, resized
from penumbra_calibration.audit.styles import RAW, Showing, showings

Features = NDArray[np.float32]

CONTROL = "control: the wall above the person"
_MASK_RATE_HZ = 25
_CROP = (48, 96)  # pixels of the source, so that height and build stay in it
_HOG = cv2.HOGDescriptor(_CROP, (16, 16), (8, 8), (8, 8), 9)
_PENALTY = 3000


@dataclass(frozen=True)
class Recognised:
    """Shares of clips."""

    people: float
    actions: float


def recognise(weizmann: Path) -> dict[str, Recognised]:
    """People are tested on an action, and actions on a person, that training has not seen."""
    with (weizmann / "clips.csv").open() as table:
        clips = list(csv.DictReader(table))
    masks = loadmat(weizmann / "original_masks.mat", simplify_cells=True)["original_masks"]
    looks: dict[str, list[Features]] = {}
    for clip in clips:
        video = VideoFile(weizmann / clip["file"])
        shown = showings(list(video), video.rate_hz)
        for style, showing in shown.items():
            crops = _crops(showing, masks[Path(clip["file"]).stem] > 0)
            looks.setdefault(style, []).append(np.array([_describe(crop) for crop in crops]))
        # Each person was filmed in one go, so light and framing alone may give them away.
        walls = [resized(grey(picture)[:24], _CROP) for _, picture in shown[RAW]]
        looks.setdefault(CONTROL, []).append(np.array([_describe(wall) for wall in walls]))

    people, actions = (np.array([clip[key] for clip in clips]) for key in ("subject", "label"))
    return {
        style: Recognised(
            people=accuracy(frames, people, held_out=actions),
            actions=accuracy([_movement(each) for each in frames], actions, held_out=people),
        )
        for style, frames in looks.items()
    }


def accuracy(clips: list[Features], labels: NDArray[np.str_], held_out: NDArray[np.str_]) -> float:
    """A clip is a row of features for each picture, and its pictures' scores are added up."""
    right = 0
    for train, test in LeaveOneGroupOut().split(labels, groups=held_out):
        classifier = make_pipeline(StandardScaler(), RidgeClassifier(_PENALTY))
        classifier.fit(
            np.concatenate([clips[index] for index in train]),
            np.repeat(labels[train], [len(clips[index]) for index in train]),
        )
        for index in test:
            scores = classifier.decision_function(clips[index]).sum(axis=0)
            right += classifier.classes_[scores.argmax()] == labels[index]
    return float(right / len(clips))


def _crops(showing: Showing, true_masks: Mask) -> list[Pixels]:
    """Centred by the true silhouettes: help that no real attacker would have."""
    crops = []
    for t, picture in showing:
        mask = true_masks[..., min(round(t * _MASK_RATE_HZ), true_masks.shape[-1] - 1)]
        rows, columns = np.nonzero(mask)
        if len(rows):
            centre = float(np.median(columns)), float(rows.max() - 0.42 * _CROP[1])
            crops.append(np.asarray(cv2.getRectSubPix(grey(picture), _CROP, centre), np.uint8))
    return crops


def _describe(crop: Pixels) -> Features:
    shades = resized(crop, (_CROP[0] // 3, _CROP[1] // 3))
    return np.concatenate([_HOG.compute(crop), shades], axis=None, dtype=np.float32)


def _movement(frames: Features) -> Features:
    """One row for the whole clip."""
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])[None]
