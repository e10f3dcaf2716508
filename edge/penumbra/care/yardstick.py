"""How large people look in this room, learnt from their walks, so that a cat's leap is no fall."""

from collections import deque
from dataclasses import replace
from statistics import median

from penumbra.geometry import Box
from penumbra.recognition.observation import FALL, Fall, Observation

_BANDS = 10  # of the floor, from far to near
_FEWEST_STEPS, _MOST_STEPS = 10, 200
_LEAST_SHARE = 0.4  # of a walker's height. The smallest real fall that was measured had 0.48


class Yardstick:
    def __init__(self) -> None:
        self._heights = [deque[float](maxlen=_MOST_STEPS) for _ in range(_BANDS)]

    def measure(self, walker: Box) -> None:
        self._heights[_band(walker)].append(walker.height)

    def sift(self, observation: Observation, aspect: float) -> Observation:
        """Without the falls of what is too small to be a person."""
        small = {fall.track for fall in observation.falls if self._rules_out(fall, aspect)}
        if not small:
            return observation
        falls = (fall for fall in observation.falls if fall.track not in small)
        actions = (a for a in observation.actions if a.label != FALL or a.track not in small)
        return replace(observation, falls=tuple(falls), actions=tuple(actions))

    def _rules_out(self, fall: Fall, aspect: float) -> bool:
        """Never where nobody has walked as far off: a person might look that small there."""
        as_far = self._heights[: min(_band(fall.before), _band(fall.landing)) + 1]
        known = [median(heights) for heights in as_far if len(heights) >= _FEWEST_STEPS]
        length = max(max(box.height, box.width * aspect) for box in (fall.before, fall.landing))
        return bool(known) and length < _LEAST_SHARE * known[-1]


def _band(box: Box) -> int:
    return min(int(box.bottom * _BANDS), _BANDS - 1)
