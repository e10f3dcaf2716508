"""Names people and their actions, with classifiers trained on each style's own output."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.voxels import Mask, grey, resized
from penumbra.vision.bodies.encoder import SIDE
from penumbra_calibration.audit.resting import (
    PICTOGRAM,
    WITH_ZONES,
    painted_over,
    posed,
    shared_encoder,
)
from penumbra_calibration.audit.styles import RAW, Showing, showings

Features = NDArray[np.float32]

CONTROL = "control: the wall above the person"
_MASK_RATE_HZ = 25
_CROP = (48, 96)  # pixels of the source, so that height and build stay in it
_HOG = cv2.HOGDescriptor(_CROP, (16, 16), (8, 8), (8, 8), 9)
_PENALTY = 3000
_LOOKS = 4  # pictures of a clip that the encoder is shown, and poses that a node is shown

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Recognised:
    """The shares of clips in which each attacker names the person, and one names the action."""

    clips: int  #: in which the style shows anybody
    by_gradients: float
    by_encoder: float
    actions: float


@dataclass(frozen=True, eq=False)
class _Described:
    """One clip in one style: a row of each attacker's features for each picture."""

    person: str
    action: str
    gradients: Features
    tokens: Features


def recognise(weizmann: Path) -> tuple[dict[str, Recognised], float]:
    """Each style's results, and chance: one in the number of people.

    People are tested on an action, and actions on a person, that training has not seen.
    """
    with (weizmann / "clips.csv").open() as table:
        clips = list(csv.DictReader(table))
    masks = loadmat(weizmann / "original_masks.mat", simplify_cells=True)["original_masks"]
    described: dict[str, list[_Described]] = {}
    for clip in clips:
        video = VideoFile(weizmann / clip["file"])
        frames, true_masks = list(video), masks[Path(clip["file"]).stem] > 0
        styles = _crops_of(frames, video.rate_hz, true_masks)
        for style, crops in styles.items():
            if crops:
                gradients = np.array([_gradients(crop) for crop in crops])
                tokens = np.array([_tokens(crop) for crop in _spread(crops, _LOOKS)])
                each = _Described(clip["subject"], clip["label"], gradients, tokens)
                described.setdefault(style, []).append(each)
    chance = 1 / len({clip["subject"] for clip in clips})
    return {style: _attack(each) for style, each in described.items()}, chance


def _attack(clips: list[_Described]) -> Recognised:
    people, actions = np.array([(clip.person, clip.action) for clip in clips]).T
    return Recognised(
        len(clips),
        by_gradients=accuracy([clip.gradients for clip in clips], people, held_out=actions),
        by_encoder=accuracy([clip.tokens for clip in clips], people, held_out=actions),
        actions=accuracy([_movement(clip.gradients) for clip in clips], actions, held_out=people),
    )


def _crops_of(frames: list[Frame], rate_hz: float, true_masks: Mask) -> dict[str, list[Pixels]]:
    shown = showings(frames, rate_hz)
    for pose in _spread(frames, _LOOKS):
        room = painted_over(pose.luma, _mask_at(pose.t, true_masks).astype(np.uint8))
        for style, t, picture in posed(room, [pose]):
            shown.setdefault(style, []).append((t, picture))
    crops = {style: _crops(showing, true_masks) for style, showing in shown.items()}
    # Its figure is not where the person is, so a true crop would show only the help itself.
    for style in PICTOGRAM, WITH_ZONES:
        crops[style] = [resized(grey(each), _CROP) for _, each in shown.get(style, [])]
    # Each person was filmed in one go, so light and framing alone may give them away.
    crops[CONTROL] = [resized(grey(picture)[:24], _CROP) for _, picture in shown[RAW]]
    return crops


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
        mask = _mask_at(t, true_masks)
        rows, columns = np.nonzero(mask)
        if len(rows):
            centre = float(np.median(columns)), float(rows.max() - 0.42 * _CROP[1])
            crops.append(np.asarray(cv2.getRectSubPix(grey(picture), _CROP, centre), np.uint8))
    return crops


def _mask_at(t: float, true_masks: Mask) -> Mask:
    return true_masks[..., min(round(t * _MASK_RATE_HZ), true_masks.shape[-1] - 1)]


def _spread(items: list[_Item], count: int) -> list[_Item]:
    """At most so many, each from the middle of its part."""
    count = min(count, len(items))
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]


def _tokens(crop: Pixels) -> Features:
    """The encoder's class token, and its patches averaged over head, trunk and legs."""
    tokens = shared_encoder().tokens(resized(crop, (SIDE, SIDE)))
    bands = tokens[1:].reshape(3, -1, tokens.shape[1]).mean(axis=1)
    return np.concatenate([tokens[0], bands], axis=None, dtype=np.float32)


def _gradients(crop: Pixels) -> Features:
    shades = resized(crop, (_CROP[0] // 3, _CROP[1] // 3))
    return np.concatenate([_HOG.compute(crop), shades], axis=None, dtype=np.float32)


def _movement(frames: Features) -> Features:
    """One row for the whole clip."""
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])[None]
