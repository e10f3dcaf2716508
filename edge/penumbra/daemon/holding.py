"""Decides how long frames may wait for each other, without delaying a high fall score."""

from penumbra.pipeline import Pipeline
from penumbra.recognition.windows import BATCH_EVERY_S as _WINDOW_EVERY_S
from penumbra.vision.motion.salience_map import RATE_HZ

#: A fall is reported two windows after its score first rises, at the earliest.
_MOVING_S = 2 * _WINDOW_EVERY_S
#: From a fall's first motion to its report takes longer than this.
_STILL_S = 0.9
_FRAME_S, _JITTER_S = 1 / RATE_HZ, 0.05
_STILL_AFTER_S = 2.5  # a window is about a moment well before its end
_RISEN_SHARE = 0.25  # of the fall threshold
_LOWEST_THRESHOLD = 0.4  # under it, one window's score can be enough for an alarm


def affordable_hold_s(lag_s: float, span_s: float) -> float:
    """A batch should be done before the next frame comes. The last took `lag_s` for `span_s`."""
    return max(0.8 * _FRAME_S * span_s / max(lag_s, 1e-6) - _FRAME_S, 0.0)


def harmless_hold_s(pipeline: Pipeline) -> float:
    threshold, now = pipeline.settings.fall_threshold, pipeline.now
    if pipeline.fall_score >= _RISEN_SHARE * threshold:
        return 0.0
    if pipeline.care.confirms_by(now + _STILL_S + _JITTER_S):
        return 0.0
    if now - pipeline.motion_t >= _STILL_AFTER_S:
        return _STILL_S + _JITTER_S
    return (_MOVING_S if threshold >= _LOWEST_THRESHOLD else _WINDOW_EVERY_S) + _JITTER_S
