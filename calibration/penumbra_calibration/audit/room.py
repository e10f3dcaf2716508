"""How much of the room comes back when an hour of pictures is added up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.voxels import colour_of, grey
from penumbra.vision.motion.salience_map import RATE_HZ
from penumbra_calibration.audit.masks import fine_band
from penumbra_calibration.audit.resting import shown_by, watching_node
from penumbra_calibration.audit.styles import RAW, baselines, thumbnail_panels

_THUMBNAIL_S = 2.4
_NOISE_SIGMA = 2
_CAPTION_ROWS = 0.16  # of a panel; left out of every style
_LAYOUT_SIGMA = 8


@dataclass(frozen=True)
class RoomLeak:
    """Shares of the variance of the true room that a sum explains."""

    layout: float
    detail: float


def room_leaks(clips: Sequence[Path], duration_s: float = 3600) -> dict[str, RoomLeak]:
    """`clips` are of one view. They are played round, with fresh sensor noise, for that long."""
    sums: dict[str, NDArray[np.float64]] = {}

    def add(style: str, picture: Pixels) -> None:
        sums[style] = sums.get(style, np.zeros(1)) + grey(picture)

    def noted(frames: Iterator[Frame]) -> Iterator[Frame]:
        node = watching_node()
        for index, frame in enumerate(frames):
            node.step(frame)
            if index % round(_THUMBNAIL_S * RATE_HZ) == 0:
                shown = shown_by(node, (frame.luma.shape[1], frame.luma.shape[0]))
                for style, picture in (baselines(colour_of(frame)) | shown).items():
                    add(style, picture)
            yield frame

    for style, _, panel in thumbnail_panels(noted(_played_round(clips, duration_s)), _THUMBNAIL_S):
        add(style, panel)
    return {style: compare(total, sums[RAW]) for style, total in sums.items()}


def compare(guess: NDArray[np.float64], room: NDArray[np.float64]) -> RoomLeak:
    below_captions = np.s_[round(_CAPTION_ROWS * len(room)) :]
    guess, room = guess[below_captions], room[below_captions]
    layouts = (cv2.GaussianBlur(each, (0, 0), _LAYOUT_SIGMA) for each in (guess, room))
    return RoomLeak(_explained(*layouts), _explained(fine_band(guess), fine_band(room)))


def _explained(guess: MatLike, truth: MatLike) -> float:
    return float(np.corrcoef(guess.ravel(), truth.ravel())[0, 1] ** 2) if np.ptp(guess) else 0.0


def _played_round(clips: Sequence[Path], duration_s: float) -> Iterator[Frame]:
    count = 0
    for clip in cycle(clips):
        due_t = 0.0
        for frame in VideoFile(clip):
            if frame.t < due_t:
                continue
            if count >= duration_s * RATE_HZ:
                return
            noise = np.empty(frame.luma.shape, np.int16)
            cv2.randn(noise, np.zeros(1), np.array([_NOISE_SIGMA], float))
            luma = np.clip(frame.luma + noise, 0, 255).astype(np.uint8)
            yield Frame(count / RATE_HZ, luma, frame.colour)
            due_t, count = due_t + 1 / RATE_HZ, count + 1
