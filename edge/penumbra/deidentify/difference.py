"""Where two pictures of one view differ, and whether they still are of one view."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.deidentify.shapes import reached_from
from penumbra.deidentify.voxels import Mask, resized

# A faint difference, in grey levels. Soft shadows grow with brightness, and jitter with edges.
_FAINT_IN_THE_DARK = 7
_FAINT_PER_BRIGHTNESS = 0.05
_FAINT_PER_EDGE = 0.12
_FULL_CONTRAST = 200
_CLEAR_TO_FAINT = 2.2
_CHROMA_WEIGHT = 2
_FRINGE_PER_EDGE = 1.0
# Noise may raise the threshold only so far. Past that it is covered, and people with it.
_MOST_NOISE = 16

_LIGHT_JUMP = 1.15
_MOST_OF_THE_VIEW = 0.4
_TILES = (12, 9)
_FEWEST_OUTLINED_TILES = 8


@dataclass(frozen=True, eq=False)
class Difference:
    """Where a picture differs from a `Reference`, faintly and clearly."""

    faint: Mask
    clear: Mask
    gain: float  #: of the light as a whole; taken out before comparing
    #: The light has jumped, the camera has moved, or something fills the view.
    is_upheaval: bool

    @cached_property
    def pixels(self) -> Mask:
        """Clear differences that are more than a flickering line, and faint ones joining them."""
        thick = cv2.erode(self.faint.astype(np.uint8), np.ones((4, 4), np.uint8)) > 0
        return reached_from(self.clear & thick, self.faint)


class Reference:
    """A picture that others are compared with."""

    def __init__(self, picture: Pixels) -> None:
        self._smooth = _smooth(picture)
        luma = self._smooth[..., 0]
        darkest, brightest = np.percentile(luma[::4, ::4], [1, 99])
        least = _FAINT_IN_THE_DARK * np.clip((brightest - darkest) / _FULL_CONTRAST, 0.5, 1)
        edges = cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._faint = cv2.addWeighted(luma, _FAINT_PER_BRIGHTNESS, edges, _FAINT_PER_EDGE, least)
        # Cameras paint flickering false colour on fine detail, where luma tells enough anyway.
        self._fringes = cv2.convertScaleAbs(cv2.blur(edges, (7, 7)), alpha=_FRINGE_PER_EDGE)
        self._lit = luma[::8, ::8] >= np.percentile(luma[::8, ::8], 30)
        self._outlines: Mask = edges > 4 * least
        self._outlined = _tile_shares(self._outlines)

    def compare(self, picture: Pixels) -> Difference:
        smooth = _smooth(picture)
        gains = (smooth[::8, ::8, 0] + 4.0) / (self._smooth[::8, ::8, 0] + 4.0)
        gain = float(np.median(gains[self._lit]))
        expected = cv2.multiply(self._smooth, np.array([gain, 1, 1, 1]))
        luma, red, blue = cv2.split(cv2.absdiff(smooth, expected))
        chroma = cv2.addWeighted(cv2.max(red, blue), _CHROMA_WEIGHT, self._fringes, -1, 0)
        distance = cv2.max(luma, chroma)
        noise = min(round(3 * np.median(distance[::8, ::8])), _MOST_NOISE)
        threshold = np.maximum(self._faint, noise)
        faint = distance > threshold
        clear = distance > cv2.convertScaleAbs(threshold, alpha=_CLEAR_TO_FAINT)
        is_upheaval = (
            not 1 / _LIGHT_JUMP < gain < _LIGHT_JUMP
            or np.count_nonzero(clear) > _MOST_OF_THE_VIEW * clear.size
            or self._outlines_moved(faint)
        )
        return Difference(faint, clear, gain, bool(is_upheaval))

    def _outlines_moved(self, faint: Mask) -> bool:
        """A small turn of the camera changes few pixels, but it shifts outlines everywhere."""
        judged = self._outlined > 0.02
        moved = _tile_shares(self._outlines & faint) > 0.3 * self._outlined
        return bool(judged.sum() >= _FEWEST_OUTLINED_TILES and moved[judged].mean() > 0.6)


def _smooth(picture: Pixels) -> Pixels:
    ycrcb = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)
    return np.asarray(cv2.GaussianBlur(ycrcb, (5, 5), 1), np.uint8)


def _tile_shares(mask: Mask) -> np.typing.NDArray[np.float64]:
    return resized(mask.astype(np.uint8) * 255, _TILES) / 255
