"""What the household has asked of the node."""

from dataclasses import dataclass
from typing import Literal

ModeName = Literal["watching", "paused", "away"]

USUAL_PAUSE_S = 3600
LONGEST_PAUSE_S = 24 * 3600
LONGEST_AWAY_S = 366 * 24 * 3600


@dataclass(frozen=True)
class Mode:
    name: ModeName = "watching"
    ends_t: float | None = None  #: the stream time at which `watching` returns

    def is_over(self, t: float) -> bool:
        return self.ends_t is not None and t >= self.ends_t


WATCHING = Mode()
