"""Plays falls again as worse cameras would see them, from frames, through the node's pipeline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, takewhile

from tqdm import tqdm

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.contract.event_types import STARTS_RINGING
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
from penumbra_calibration.evaluation.trials import held, trial_of

_RATE_HZ = 10
_LEAD_IN_S = 8.0
_EMPTY_S_FOR_A_VIDEO = 15
_RINGS_WITHIN_S = 90.0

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
        #: The videos that end on the floor, by what a carer would hear of them at night.
        self.nights: dict[str, list[str]] = {"rang": [], "warned": [], "silent": []}

    def add_room(self, names: Sequence[str], model: Model) -> None:
        entries = [self._entries[name] for name in names]
        for entry in tqdm(entries, "Worse cameras", unit="video", leave=False):
            for segment in entry.segments:
                if segment.label == FALL:
                    self.add_fall(entry, segment, model)
            if trial_of(entry).truth == "fall":
                self.add_night(entry, model)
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

    def add_night(self, entry: Entry, model: Model) -> None:
        """The whole video at 320x240, with its last frame held until the phone should have rung."""
        fall = [each for each in entry.segments if each.label == FALL][-1]
        frames = list(conditions.at_rate(VideoFile(entry.path), _RATE_HZ))
        lead_in_s = max(_LEAD_IN_S - fall.start, 0)
        due_t = lead_in_s + fall.end + _RINGS_WITHIN_S
        frames = [replace(frame, t=frame.t + lead_in_s) for frame in frames]
        before = held(replace(frames[0], t=-1 / _RATE_HZ), lead_in_s, _RATE_HZ)
        after = held(frames[-1], due_t - frames[-1].t, _RATE_HZ)
        pipeline, heard = self._node(model, entry.room), "silent"
        for frame in troubles.Night()(chain(before, frames, after)):
            types = {event.event_type for event in pipeline.step(frame).events}
            if types & STARTS_RINGING:
                heard = "rang"
                break
            if "blind" in types:
                heard = "warned"
        self.nights[heard].append(entry.name)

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
        facts |= {f"night_{heard}": len(names) for heard, names in self.nights.items()}
        rang, warned, silent = self.nights.values()
        note += (
            f"\nOf {len(rang + warned + silent)} falls that end on the floor, at night and at "
            f"320x240: {len(rang)} rang within {_RINGS_WITHIN_S:.0f} s, {len(warned)} gave only a "
            f"warning of blindness, and {len(silent)} gave neither."
        )
        if silent:
            note += f" Those are {', '.join(silent)}."
        return Table("Falls on a worse camera", header, rows, note, facts)

    def _events(self, frames: Iterable[Frame], model: Model, room: str) -> list[Event]:
        return events_from(self._node(model, room), frames)

    def _node(self, model: Model, room: str) -> Pipeline:
        looker = self._ringing.looker(room) if self._ringing else None
        return Pipeline(self._settings, model, looker=looker)


def _count(events: list[Event], event_type: str) -> int:
    return sum(event.event_type == event_type for event in events)
