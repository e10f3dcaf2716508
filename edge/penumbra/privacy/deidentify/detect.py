"""OpenCV's people and face detectors. Version 5 of its wheel has neither."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.geometry import Box
from penumbra.privacy.deidentify.voxels import box_of, grey, resized

_HOG_WINDOW = (64, 128)
_SEARCH_PIXELS = 480 * 360  # enlarged to this, someone a third of the picture high fills the window
_SUREST_FALSE_PERSON = 0.7
# (cascade, mirrored, overlapping hits needed); the profile cascade is easily fooled.
_FACE_VIEWS = (("frontalface_alt2", False, 4), ("profileface", False, 8), ("profileface", True, 8))


def find_people(picture: Pixels) -> list[Box]:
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
        box_of(x, y, width, height, searched.shape)
        for (x, y, width, height), score in zip(rectangles, scores, strict=True)
        if score > _SUREST_FALSE_PERSON
    ]


def find_faces(picture: Pixels) -> list[Box]:
    """From the front or either side."""
    upright = grey(picture)
    faces = []
    for name, mirrored, hits in _FACE_VIEWS:
        view = np.ascontiguousarray(upright[:, ::-1]) if mirrored else upright
        for x, y, width, height in _face_detector(name).detectMultiScale(view, 1.1, hits):
            left = view.shape[1] - x - width if mirrored else x
            faces.append(box_of(left, y, width, height, view.shape))
    return faces


@cache
def _people_detector() -> cv2.HOGDescriptor:
    detector = cv2.HOGDescriptor()
    detector.setSVMDetector(np.asarray(cv2.HOGDescriptor.getDefaultPeopleDetector()))
    return detector


@cache
def _face_detector(name: str) -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(str(files("cv2.data") / f"haarcascade_{name}.xml"))
