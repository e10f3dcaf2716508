"""OpenCV's people and face detectors. Version 5 of its wheel has neither."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify.voxels import box_of, grey, resized

_HOG_WINDOW = (64, 128)
_SEARCH_PIXELS = 480 * 360  # enlarged to this, someone a third of the picture high fills the window
_LEAST_PERSON_SCORE, _SURE_PERSON_SCORE = 0.5, 1.3
_FEWEST_FACE_HITS, _SURE_FACE_HITS = 3, 12  # overlapping windows that agree
_FACE_VIEWS = (  # (cascade, mirrored)
    ("frontalface_alt2", False),
    ("frontalface_default", False),
    ("profileface", False),
    ("profileface", True),
)


@dataclass(frozen=True)
class DetectorHit:
    """A box in which a detector found a person or a face."""

    box: Box
    is_sure: bool  #: furniture often passes for a person, but seldom this well


def find_people(picture: Pixels) -> list[DetectorHit]:
    """Upright people in full view, each with some room round them."""
    rows, columns = picture.shape[:2]
    zoom = (_SEARCH_PIXELS / (rows * columns)) ** 0.5
    searched = resized(picture, (round(columns * zoom), round(rows * zoom)))
    if searched.shape[1] < _HOG_WINDOW[0] or searched.shape[0] < _HOG_WINDOW[1]:
        return []  # OpenCV would crash
    rectangles, scores = _people_detector().detectMultiScale(
        searched, winStride=(8, 8), padding=(16, 16), scale=1.08
    )
    return [
        DetectorHit(box_of(x, y, width, height, searched.shape), score > _SURE_PERSON_SCORE)
        for (x, y, width, height), score in zip(rectangles, scores, strict=True)
        if score > _LEAST_PERSON_SCORE
    ]


def find_faces(picture: Pixels, fewest_hits: int = _FEWEST_FACE_HITS) -> list[DetectorHit]:
    """From the front or either side."""
    upright = grey(picture)
    faces = []
    for name, mirrored in _FACE_VIEWS:
        view = np.ascontiguousarray(upright[:, ::-1]) if mirrored else upright
        found = _face_detector(name).detectMultiScale2(view, 1.1, fewest_hits - 1)
        for (x, y, width, height), hits in zip(*found, strict=True):
            left = view.shape[1] - x - width if mirrored else x
            box = box_of(left, y, width, height, view.shape)
            faces.append(DetectorHit(box, hits >= _SURE_FACE_HITS))
    return faces


@cache
def _people_detector() -> cv2.HOGDescriptor:
    detector = cv2.HOGDescriptor()
    detector.setSVMDetector(np.asarray(cv2.HOGDescriptor.getDefaultPeopleDetector()))
    return detector


@cache
def _face_detector(name: str) -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(str(files("cv2.data") / f"haarcascade_{name}.xml"))
