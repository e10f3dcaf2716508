"""Holds the windows that a carer may yet ask the node to learn from."""

from collections import deque
from dataclasses import dataclass, field

from penumbra.common.geometry import Box
from penumbra.recognition.hogs import Floats

_AROUND_ALARM_S = 2.5
_LATEST_ALARM_S = 6.0  # an alarm that waits for a look comes this much later
_ALARM_WINDOWS = 12
_ORDINARY_WINDOWS = 48
_REMEMBERED_ALARMS = 16  # that rang, and as many that did not; about 120 kB each


@dataclass(frozen=True, eq=False)
class Scored:
    moment: float
    track: int
    fall_score: float
    descriptor: Floats


@dataclass
class MostLikeFalls:
    """Keeps the windows with the highest fall scores: only those have anything to teach."""

    limit: int
    windows: list[Scored] = field(default_factory=list)

    def offer(self, window: Scored) -> None:
        self.windows.append(window)
        if len(self.windows) > self.limit:
            self.windows.remove(min(self.windows, key=lambda each: each.fall_score))

    @property
    def descriptors(self) -> list[Floats]:
        return [window.descriptor for window in self.windows]


@dataclass
class Alarm(MostLikeFalls):
    limit: int = _ALARM_WINDOWS
    place: Box | None = None  #: where they came to rest, unless that was clearly on the floor
    on_floor: bool = False
    rang: bool = False


class RecentMotion:
    def __init__(self) -> None:
        self.alarms: dict[str, Alarm] = {}  #: by incident, oldest first
        self.ordinary = MostLikeFalls(_ORDINARY_WINDOWS)
        self.watching = False  #: whether motion is added to `ordinary`
        self._latest: deque[Scored] = deque()
        self._unfinished: list[tuple[Scored, MostLikeFalls]] = []

    def begin_stream(self) -> None:
        """Drop the latest windows, since times and tracks start again."""
        self._latest.clear()
        self._unfinished.clear()

    def add(self, window: Scored) -> None:
        self._latest.append(window)
        since = window.moment - _AROUND_ALARM_S
        while self._latest[0].moment < since - _LATEST_ALARM_S:
            self._latest.popleft()
        # What follows an alarm must be learnt too, or the same motion would alarm a moment later.
        self._unfinished = [each for each in self._unfinished if each[0].moment >= since]
        for last, kept in self._unfinished:
            if last.track == window.track:
                kept.offer(window)
        if self.watching:
            self.ordinary.offer(window)

    def keep_alarm(self, incident: str, track: int) -> None:
        windows = [window for window in self._latest if window.track == track]
        if not windows:
            return
        kept = self.alarms[incident] = Alarm()
        for window in windows:
            kept.offer(window)
        self._unfinished.append((windows[-1], kept))
        self._make_room(rang=False)

    def note_ring(self, incident: str) -> None:
        self.alarms.setdefault(incident, Alarm()).rang = True
        self._make_room(rang=True)

    def _make_room(self, *, rang: bool) -> None:
        """Countdowns that were cancelled must not push out what a carer was rung for."""
        alike = [incident for incident, alarm in self.alarms.items() if alarm.rang == rang]
        for incident in alike[:-_REMEMBERED_ALARMS]:
            del self.alarms[incident]
