"""Notices a camera that lies on its side, from how people move through its picture."""

from penumbra.common.geometry import Box
from penumbra.recognition.observation import Observation

_SLENDER = (1.4, 7.0)  # a walker's length over their width
_SHORTEST = 0.22  # as a share of the picture
_STRIDE = 0.125  # in body lengths, like the rest
_ENOUGH = 0.5
_MOST_DOUBT, _MOST_TRUST = 2.0, 6.0


class SidewaysDetector:
    """Tells when the camera lies on its side.

    A walker travels at a right angle to their length. Who crawls, or a pet, travels along it.
    """

    def __init__(self) -> None:
        self.found = False
        self._evidence = 0.0  # travel while level, less travel while upright
        self._starts: dict[int, tuple[bool, Box, bool | None]] = {}

    def observe(self, observation: Observation) -> None:
        aspect, starts = observation.aspect, {}
        for detection in observation.detections:
            box = detection.box
            width, length = sorted((box.width * aspect, box.height))
            if max(box.width, box.height) < _SHORTEST or not (
                _SLENDER[0] * width < length < _SLENDER[1] * width
            ):
                if detection.track in self._starts:
                    starts[detection.track] = self._starts[detection.track]
                continue
            level = length > box.height
            was_level, start, went_on = self._starts.get(detection.track, (level, box, None))
            if was_level != level:
                start, went_on = box, None
            left, top, right, bottom = (a - b for a, b in zip(box.edges, start.edges, strict=True))
            # Both sides must travel: a body that unfolds moves only one.
            sides = (top, bottom) if level else (left * aspect, right * aspect)
            if min(sides) > _STRIDE * length or max(sides) < -_STRIDE * length:
                if went_on == (sides[0] > 0):  # a walker keeps going, and a branch swings back
                    self._add(_STRIDE if level else -_STRIDE)
                start, went_on = box, sides[0] > 0
            starts[detection.track] = level, start, went_on
        self._starts = starts

    def _add(self, travel: float) -> None:
        self._evidence = min(max(self._evidence + travel, -_MOST_TRUST), _MOST_DOUBT)
        self.found = self._evidence > 0 if self.found else self._evidence >= _ENOUGH
