"""Whether a camera's pictures are of any use: frozen, dark or covered, or no longer of the room."""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.aim import AimMonitor
from penumbra.capture.frame import Frame
from penumbra.capture.frame_limits import STOPPED_AFTER_S

_LOOK_EVERY_S = 0.5
_SKETCH_SIZE = (80, 60)
_FROZEN_AFTER_S = 12.0
_LONGEST_KEY_FRAME_GAP_S = 120.0
_FAINTEST_DETAIL = 2.0  # grey levels
_NEVER_NOISE = 8.0
_LEAST_SHARE_OF_EDGES = 0.07
_LEAST_SHARE_OF_MOTION = 0.015
_DARK_BELOW = 45.0
_SAME_PICTURE_BELOW = 2.0
_CLOCK_SHARE = 0.04  # of the picture; an encoder spreads a changed digit over whole blocks
_INSIDE_CLOCKS = np.s_[12:-12, 12:-12]  # of the sketch


class PictureHealth:
    """Tells when the picture is dark, covered, frozen or turned.

    Looks at two frames a second, and keeps only a coarse sketch of them, in memory.
    """

    def __init__(self, *, live: bool) -> None:
        self.sign: str | None = None  #: `frozen`, `dark`, `covered` or None
        self.aim = AimMonitor()
        self._live = live
        self._next_look = 0.0
        self._shape: tuple[int, ...] = ()
        self._sketch = np.zeros(_SKETCH_SIZE[::-1], np.float32)
        self._edges = _edges_of(self._sketch)
        self._ticking = np.zeros(self._sketch.shape, np.bool_)
        self._changed_at = 0.0
        self._frozen_after_s = _FROZEN_AFTER_S

    def push(self, frame: Frame, *, still: bool = False) -> None:
        """A picture that is known to be `still`, and was of use, is looked at half as often."""
        if frame.t < self._next_look + (_LOOK_EVERY_S if still and not self.sign else 0):
            return
        after_gap = frame.t > self._next_look + STOPPED_AFTER_S or frame.luma.shape != self._shape
        self._next_look = frame.t + _LOOK_EVERY_S
        if frame.luma.shape != self._shape:
            self._shape = frame.luma.shape
            self.aim.forget_view()

        sketch = _sketch_of(frame.luma)
        edges = _edges_of(sketch)
        if after_gap:
            self._sketch, self._edges, self._changed_at = sketch, edges, frame.t
        frozen = self._live and self._is_frozen(frame.t, sketch)

        if _shows_nothing(edges, self._edges):
            self.aim.turning = False
            self.sign = "dark" if sketch.mean() < _DARK_BELOW else "covered"
        elif frozen:
            self.sign = "frozen"
        else:
            self.sign = None
            self.aim.look(frame.t, sketch)
        self._sketch, self._edges = sketch, edges

    def _is_frozen(self, t: float, sketch: NDArray[np.float32]) -> bool:
        same_for_s = t - self._changed_at
        # A recorder may go on drawing its clock, at an edge, over the last picture that it got.
        self._ticking |= sketch != self._sketch
        share = np.count_nonzero(self._ticking) / sketch.size
        if share <= _CLOCK_SHARE and not self._ticking[_INSIDE_CLOCKS].any():
            return same_for_s >= self._frozen_after_s
        # A thrifty encoder repeats a still room exactly until its next key frame, which shows
        # the same room. Having seen that, allow this camera as long.
        if (
            self._frozen_after_s <= same_for_s <= _LONGEST_KEY_FRAME_GAP_S
            and np.abs(sketch - self._sketch).mean() < _SAME_PICTURE_BELOW
        ):
            self._frozen_after_s = 1.5 * same_for_s
        self._ticking[:], self._changed_at = False, t
        return False


def _sketch_of(luma: MatLike) -> NDArray[np.float32]:
    """Means of a sample of the pixels, in floats, so that the faintest noise still shows."""
    rows, columns = luma.shape
    if (step := round(min(rows, columns) / 240)) > 1:
        luma = cv2.resize(luma, (columns // step, rows // step), interpolation=cv2.INTER_NEAREST)
    sample: MatLike = luma.astype(np.float32)
    while len(sample) >= 2 * _SKETCH_SIZE[1] and sample.shape[1] >= 2 * _SKETCH_SIZE[0]:
        sample = cv2.resize(sample, None, fx=0.5, fy=0.5)  # far cheaper than a general area filter
    return np.asarray(cv2.resize(sample, _SKETCH_SIZE, interpolation=cv2.INTER_AREA), np.float32)


def _edges_of(sketch: MatLike) -> MatLike:
    coarse = cv2.resize(sketch, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return (coarse - cv2.blur(coarse, (5, 5)))[2:-2, 2:-2].ravel()


def _shows_nothing(edges: MatLike, earlier: MatLike) -> bool:
    """Whether two looks share no edges. Noise is new in each, and a clock overlay is too small."""
    change, cells = np.abs(edges - earlier), len(edges)
    if np.count_nonzero(change > 2 * _NEVER_NOISE) > _LEAST_SHARE_OF_MOTION * cells:
        return False  # somebody in front of a bare wall
    faintest = min(max(_FAINTEST_DETAIL, 1.6 * float(change.sum()) / cells), _NEVER_NOISE)
    return bool(np.count_nonzero(edges * earlier > faintest**2) < _LEAST_SHARE_OF_EDGES * cells)
