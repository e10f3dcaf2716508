"""Faces that a detector still finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.geometry import Box
from penumbra.privacy.file_tool.detectors import find_faces
from penumbra_calibration.audit.styles import RAW, showings

_SAME_FACE_IOU = 0.3
_USUAL_HITS = 4  # OpenCV's default; the anonymiser itself acts on fewer


@dataclass
class FaceCount:
    present: int = 0  #: found in the raw frames that the pictures stand for
    found: int = 0  #: of those, found again
    stray: int = 0  #: detections where the raw frame has none


def count_faces(
    videos: Iterable[Path], recipes: Iterable[str], every: int = 1
) -> dict[str, FaceCount]:
    """For each style, over every `every`th picture."""
    counts: dict[str, FaceCount] = {}
    for path in videos:
        video = VideoFile(path)
        shown = showings(list(video), video.rate_hz, recipes)
        times = np.array([t for t, _ in shown[RAW]])
        raw_faces: dict[int, list[Box]] = {}
        for style, showing in shown.items():
            count = counts.setdefault(style, FaceCount())
            for t, picture in showing[::every]:
                index = int(np.abs(times - t).argmin())
                if index not in raw_faces:
                    raw_faces[index] = _faces(shown[RAW][index][1])
                present, found = raw_faces[index], _faces(picture)
                count.present += len(present)
                count.found += sum(_is_among(face, found) for face in present)
                count.stray += sum(not _is_among(face, present) for face in found)
    return counts


def _faces(picture: Pixels) -> list[Box]:
    distinct: list[Box] = []
    for face in find_faces(picture, _USUAL_HITS):
        if not _is_among(face.box, distinct):
            distinct.append(face.box)
    return distinct


def _is_among(face: Box, others: list[Box]) -> bool:
    return any(face.iou(other) > _SAME_FACE_IOU for other in others)
