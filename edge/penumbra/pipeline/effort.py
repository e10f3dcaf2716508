"""Decides how much work a frame gets, and how long it may wait for the next ones."""

from penumbra.recognition.windows import BATCH_EVERY_S as _WINDOW_EVERY_S
from penumbra.vision.motion.salience_map import RATE_HZ, SalienceMap

_SETTLED_AFTER_S = 4.0  # by then `care` has drawn its conclusions from the last motion
#: A fall is reported two windows after its score first rises, at the earliest.
_MOVING_S = 2 * _WINDOW_EVERY_S
#: From a fall's first motion to its report takes longer than this.
_STILL_S = 0.9
_FRAME_S, _JITTER_S = 1 / RATE_HZ, 0.05
_STILL_AFTER_S = 2.5  # a window is about a moment well before its end
_RISEN_SHARE = 0.25  # of the fall threshold
_LOWEST_THRESHOLD = 0.4  # under it, one window's score can be enough for an alarm


class Effort:
    """A frame gets only the cheap test, or also its entropy, or also recognition and `care`."""

    def __init__(self) -> None:
        self.measures_noise = False  #: for a calibration
        self.motion_t = 0.0  #: when anything was last seen to move
        self.step_by_t = float("inf")  #: when `care` must next be consulted

    @property
    def cheap_test_may_do(self) -> bool:
        """Whether a frame in which nothing has changed may go without its entropy."""
        return not self.measures_noise

    def decisions_can_wait(self, salience: SalienceMap, *, busy: bool) -> bool:
        """Until the next frame that is analysed. `busy`: a stage has work in hand or due."""
        settled = salience.t - self.motion_t > _SETTLED_AFTER_S
        return salience.unchanged and settled and not busy and salience.t < self.step_by_t

    def harmless_hold_s(self, now: float, fall_score: float, threshold: float) -> float:
        if fall_score >= _RISEN_SHARE * threshold or now + _STILL_S + _JITTER_S >= self.step_by_t:
            return 0.0
        if now - self.motion_t >= _STILL_AFTER_S:
            return _STILL_S + _JITTER_S
        return (_MOVING_S if threshold >= _LOWEST_THRESHOLD else _WINDOW_EVERY_S) + _JITTER_S


def affordable_hold_s(lag_s: float, span_s: float) -> float:
    """A batch should be done before the next frame comes. The last took `lag_s` for `span_s`."""
    return max(0.8 * _FRAME_S * span_s / max(lag_s, 1e-6) - _FRAME_S, 0.0)
