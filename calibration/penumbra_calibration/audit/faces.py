"""Counts the faces that a detector still finds, against its own rate on faceless heads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import fisher_exact

from penumbra.anonymizer.detectors import find_faces
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame, Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify.voxels import colour_of, grey, resized, slices
from penumbra_calibration.audit.resting import painted_over, posed
from penumbra_calibration.audit.styles import Showing, showings

_SAME_FACE_IOU = 0.3
_USUAL_HITS = 4  # OpenCV's default; the anonymiser itself acts on fewer
_EVERY = 3  # frames of a clip, between those that are searched
_POSES = 4
_SURROUNDINGS = 0.5  # of a face's size, on each side, that is searched
_LARGEST_SEARCH = 96  # pixels; a face then fills twice the detector's window
_SIGNIFICANCE = 0.05


@dataclass
class FaceCount:
    """One style's detections, at the places where the raw frames have a face."""

    present: int = 0
    found: int = 0
    faceless: int = 0  #: as `present`, in the copy whose faces were wiped first
    found_faceless: int = 0  #: the detector's false alarms on a head's mere shape

    @property
    def leaks(self) -> bool:
        """Whether faces are found more often than luck explains, by Fisher's exact test."""
        table = [
            [self.found, self.present - self.found],
            [self.found_faceless, self.faceless - self.found_faceless],
        ]
        return bool(fisher_exact(table, alternative="greater").pvalue < _SIGNIFICANCE)


def count_faces(videos: Iterable[Path], recipes: Sequence[str]) -> dict[str, FaceCount]:
    counts: dict[str, FaceCount] = defaultdict(FaceCount)
    for path in videos:
        video = VideoFile(path)
        frames = list(video)
        faces = {frame.t: _faces(colour_of(frame)) for frame in frames[::_EVERY]}
        room = _without_people(frames[0], [box for each in faces.values() for box in each])
        wiped = [_wiped(frame, faces, 1.01 * _EVERY / video.rate_hz) for frame in frames]
        for copy in (frames, wiped):
            shown = showings(copy, video.rate_hz, recipes)
            searched = [frame for frame in copy if faces.get(frame.t)]
            for style, t, picture in posed(room, searched[:: len(searched) // _POSES + 1]):
                shown.setdefault(style, []).append((t, picture))
            for style, showing in shown.items():
                hits, count = _found_again(showing, faces), counts[style]
                if copy is frames:
                    count.present += len(hits)
                    count.found += sum(hits)
                else:
                    count.faceless += len(hits)
                    count.found_faceless += sum(hits)
    return counts


def _found_again(showing: Showing, faces: dict[float, list[Box]]) -> list[bool]:
    """For each face, in the picture that is nearest in time. No picture serves twice."""
    nearest: dict[float, Showing] = defaultdict(list)
    for t, picture in showing:
        searched_t = min(faces, key=lambda each: abs(each - t))
        nearest[searched_t].append((abs(searched_t - t), picture))
    return [
        _shows(min(pictures, key=lambda each: each[0])[1], face)
        for t, pictures in nearest.items()
        for face in faces[t]
    ]


def _shows(picture: Pixels, face: Box) -> bool:
    rows, columns = slices(_around(face, _SURROUNDINGS, _SURROUNDINGS), picture.shape)
    part = picture[rows, columns]
    height, width = part.shape[:2]
    left, top, right, bottom = np.multiply(face.edges, picture.shape[1::-1] * 2)
    x, y = columns.start, rows.start
    within = Box((left - x) / width, (top - y) / height, (right - x) / width, (bottom - y) / height)
    zoom = min(_LARGEST_SEARCH / max(height, width), 1)
    return _is_among(within, _faces(resized(part, (round(width * zoom), round(height * zoom)))))


def _wiped(frame: Frame, faces: dict[float, list[Box]], reach_s: float) -> Frame:
    """With an oval of its own mean colour over each face that is found about this time."""
    picture = colour_of(frame).copy()
    for face in (box for t, each in faces.items() if abs(t - frame.t) <= reach_s for box in each):
        part = picture[slices(face, picture.shape)]
        y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in part.shape[:2]), indexing="ij")
        oval = np.clip((1 - np.hypot(x / 0.85, y)) / 0.15, 0, 1)[..., None]
        part[:] = part + oval * (
            cv2.mean(part, (oval > 0).astype(np.uint8))[:3] - part.astype(float)
        )
    return Frame(frame.t, grey(picture), lambda: picture)


def _without_people(frame: Frame, faces: list[Box]) -> Pixels:
    people = np.zeros_like(frame.luma)
    for face in faces:
        people[slices(_around(face, 0.5, 3), people.shape)] = 1
    return painted_over(frame.luma, people)


def _around(face: Box, margin: float, below: float) -> Box:
    """Margins are in faces."""
    x, y = margin * face.width, margin * face.height
    return Box(face.left - x, face.top - y, face.right + x, face.bottom + below * face.height)


def _faces(picture: Pixels) -> list[Box]:
    distinct: list[Box] = []
    for face in find_faces(picture, _USUAL_HITS):
        if not _is_among(face.box, distinct):
            distinct.append(face.box)
    return distinct


def _is_among(face: Box, others: list[Box]) -> bool:
    return any(face.iou(other) > _SAME_FACE_IOU for other in others)
