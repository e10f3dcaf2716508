"""What goes into the `health` topic, and when."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from penumbra.capture.frame_rate import FrameRate
from penumbra.daemon import wall_clock
from penumbra.recognition.model import Model
from penumbra.system.board_readings import BoardMeter

_FIRST_AFTER_S = 2.0
_EVERY_S = 10.0


class Health:
    def __init__(self, state_folder: Path, model: Model, clock: Callable[[], float]) -> None:
        self.rate = FrameRate("the camera")
        self.lag_s = 0.0
        self._signs = BoardMeter(state_folder)
        self._software = {"version": version("penumbra-node"), "model": model.id}
        self._clock = clock
        self._due_at = clock() + _FIRST_AFTER_S

    @property
    def is_due(self) -> bool:
        return self._clock() >= self._due_at

    def take(self, t: float) -> dict[str, Any]:
        self._due_at = self._clock() + _EVERY_S
        return {
            "fps": round(self.rate.hz(t), 1),
            "lag_s": round(self.lag_s, 3),
            **self._signs.read(),
            **self._software,
            "t": round(t, 1),
            "time": wall_clock.rfc_3339(),
        }
