"""How well people are covered, against true masks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from penumbra.anonymizer.files import anonymize_file
from penumbra.anonymizer.stages import find_cover
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.deidentify.methods import DEFAULT_METHOD, RECIPES
from penumbra.deidentify.voxels import Mask, resized, stretched
from penumbra.vision.motion.salience import LiveSalience

_FOREGROUND, _BACKGROUND = 255, 0  # other values are unknown or not scored


@dataclass
class Coverage:
    """Pixels of all frames together."""

    _covered: NDArray[np.int64] = field(default_factory=lambda: np.zeros(2, np.int64))
    _total: NDArray[np.int64] = field(default_factory=lambda: np.zeros(2, np.int64))

    def add(self, covered: Mask, truth: Pixels) -> None:
        for index, label in enumerate((_FOREGROUND, _BACKGROUND)):
            self._covered[index] += np.count_nonzero(covered & (truth == label))
            self._total[index] += np.count_nonzero(truth == label)

    @property
    def foreground(self) -> float:
        return float(self._covered[0] / self._total[0])

    @property
    def background(self) -> float:
        return float(self._covered[1] / self._total[1])


def score_output(video: Path, method: str = DEFAULT_METHOD) -> tuple[Coverage, float]:
    """The coverage and the fine detail left, both read back from the files that users get."""
    coverage, shared, original = Coverage(), 0.0, 0.0
    with TemporaryDirectory() as folder:
        out, mask = Path(folder, "out.mp4"), Path(folder, "mask.mkv")
        anonymize_file(VideoFile(video), out, RECIPES[method], mask)
        readings = _lumas(video), _lumas(out), _lumas(mask), truths(video)
        for before, after, covered, truth in zip(*readings, strict=True):
            coverage.add(covered > 0, truth)
            band_before, band_after = (fine_band(x)[truth == _FOREGROUND] for x in (before, after))
            shared += float(band_before @ band_after)
            original += float(band_before @ band_before)
    return coverage, shared / original


def score_parts(video: Path) -> tuple[Coverage, Coverage]:
    """The graph cut alone, and the safety mask alone."""
    cut, safety = Coverage(), Coverage()
    for_each_frame = (plane for plane in find_cover(VideoFile(video)) for _ in plane.frames)
    for plane, truth in zip(for_each_frame, truths(video), strict=True):
        cut.add(stretched(plane.cut, truth.shape), truth)
        safety.add(stretched(plane.safety, truth.shape), truth)
    return cut, safety


def salience_auc(video: Path) -> float:
    """The area under the ROC curve of the node's salience, as a score for being foreground."""
    salience = LiveSalience()
    counts = np.zeros((2, 256))
    for frame, truth in zip(VideoFile(video), truths(video), strict=True):
        if salience_map := salience.push(frame):
            score = resized(salience_map.image, (truth.shape[1], truth.shape[0]))
            for row, label in zip(counts, (_BACKGROUND, _FOREGROUND), strict=True):
                row += np.bincount(score[truth == label], minlength=256)
    is_foreground, level = np.indices(counts.shape).reshape(2, -1)
    return float(roc_auc_score(is_foreground, level, sample_weight=counts.ravel()))


def fine_band(luma: NDArray[np.generic]) -> NDArray[np.float32]:
    grey = luma.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 2))


def _lumas(video: Path) -> Iterator[Pixels]:
    return (frame.luma for frame in VideoFile(video))


def truths(video: Path) -> Iterator[Pixels]:
    return _lumas(video.with_name(f"{video.stem}-mask.mkv"))
