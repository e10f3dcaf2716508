"""Plays falls again as worse cameras would see them, from frames, through the node's pipeline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from tqdm import tqdm

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.contract.events import Event
from penumbra.pipeline import Pipeline, events_from
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra_calibration.data import conditions, troubles
from penumbra_calibration.data.clip import Segment
from penumbra_calibration.data.manifest import Entry
from penumbra_calibration.evaluation.figures import share
from penumbra_calibration.evaluation.ringing import Ringing
from penumbra_calibration.evaluation.scoring import GRACE_S
from penumbra_calibration.evaluation.table import Table, count_of, number
from penumbra_calibration.evaluation.trials import held

_RATE_HZ = 10
_LEAD_IN_S = 8.0
_EMPTY_S_FOR_A_VIDEO = 15

_Spoil = Callable[[Iterable[Frame]], Iterator[Frame]]


def cameras(fall_at_s: float) -> dict[str, _Spoil]:
    """What comes and goes is timed to come with the fall."""
    return {
        **conditions.CONDITIONS,
        "night, 640x480 at 512 kbit/s": troubles.Night((640, 480), 512),
        "night, 320x240 at 128 kbit/s": troubles.Night(),
        "flicker": troubles.flickering,
        "a fan": troubles.under_a_fan,
        "headlights": partial(troubles.in_headlights, at_s=fall_at_s),
        "a pan": partial(troubles.panned, at_s=fall_at_s),
    }


@dataclass
class Tally:
    caught: int = 0
    lost: int = 0  #: of those that the camera as it was caught
    lost_unwarned: int = 0  #: with no `blind` either


class WorseCameras:
    """Counts the falls that each condition loses. `ringing` gives the nodes their encoder."""

    def __init__(
        self, entries: Sequence[Entry], settings: RemoteSettings, ringing: Ringing | None = None
    ) -> None:
        self._entries = {entry.name: entry for entry in entries}
        self._settings, self._ringing = settings, ringing
        self.falls = self.caught = 0
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.empty_s = self.empty_alarms = self.empty_blind = 0

    def add_room(self, names: Sequence[str], model: Model) -> None:
        entries = [self._entries[name] for name in names]
        for entry in tqdm(entries, "Worse cameras", unit="video", leave=False):
            for segment in entry.segments:
                if segment.label == FALL:
                    self.add_fall(entry, segment, model)
        self.add_empty_night(entries[0], _EMPTY_S_FOR_A_VIDEO * len(entries), model)

    def add_fall(self, entry: Entry, fall: Segment, model: Model) -> None:
        start = fall.start - _LEAD_IN_S
        whole = takewhile(lambda frame: frame.t <= fall.end + GRACE_S, VideoFile(entry.path))
        frames = [
            replace(frame, t=frame.t - start)
            for frame in conditions.at_rate(whole, _RATE_HZ)
            if frame.t >= start
        ]
        # A fan or a night does not begin with the fall, so an early one gets its lead-in too.
        first = frames[0]
        frames[:0] = held(replace(first, t=-1 / _RATE_HZ), first.t, _RATE_HZ)

        def catches(events: list[Event]) -> bool:
            return any(e.event_type == "fall_suspected" and e.t >= _LEAD_IN_S for e in events)

        as_it_was = catches(self._events(frames, model, entry.room))
        self.falls += 1
        self.caught += as_it_was
        for name, spoil in cameras(_LEAD_IN_S).items():
            events, tally = self._events(spoil(frames), model, entry.room), self.tallies[name]
            tally.caught += catches(events)
            if as_it_was and not catches(events):
                tally.lost += 1
                tally.lost_unwarned += not _count(events, "blind")

    def add_empty_night(self, entry: Entry, seconds: int, model: Model) -> None:
        """A video's first frame, held: whoever is in it keeps as still as the furniture."""
        first = next(iter(VideoFile(entry.path)))
        still = (replace(first, t=index / _RATE_HZ) for index in range(seconds * _RATE_HZ))
        events = self._events(troubles.Night()(still), model, entry.room)
        self.empty_s += seconds
        self.empty_alarms += _count(events, "fall_suspected") + _count(events, "inactivity")
        self.empty_blind += _count(events, "blind")

    def table(self) -> Table:
        rows = [
            [
                name,
                count_of(t.caught, self.falls),
                share(t.lost, self.caught),
                number(t.lost_unwarned),
            ]
            for name, t in self.tallies.items()
        ]
        header = ["Condition", "Caught", "Lost of those caught", "Lost without a warning"]
        note = (
            f"In {self.empty_s / 60:.0f} minutes of still rooms at night, at 128 kbit/s: "
            f"{self.empty_alarms} alarms, and blind {self.empty_blind} times."
        )
        facts = {name: getattr(self, name) for name in ("empty_s", "empty_alarms", "empty_blind")}
        return Table("Falls on a worse camera", header, rows, note, facts)

    def _events(self, frames: Iterable[Frame], model: Model, room: str) -> list[Event]:
        looker = self._ringing.looker(room) if self._ringing else None
        pipeline = Pipeline(self._settings, model, looker=looker)
        return events_from(pipeline, frames)


def _count(events: list[Event], event_type: str) -> int:
    return sum(event.event_type == event_type for event in events)
