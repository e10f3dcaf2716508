"""Does the phone ring? Plays each video from its frames, with the last one held."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tqdm import tqdm

from penumbra.capture.frame import Frame, Pixels
from penumbra.care.belief import Weights
from penumbra.care.commands import Close
from penumbra.contract.event_types import STARTS_RINGING
from penumbra.contract.events import Event
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import ConfirmZones, Finish
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder, Tokens
from penumbra.vision.bodies.head import Head
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.evaluation.figures import per_hour
from penumbra_calibration.evaluation.table import Table, count_of
from penumbra_calibration.evaluation.trials import PHOTOGRAPHS, Trial, held

HOLD_S, LYING_S, SEATED_S = 25.0, 85.0, 120.0
WITH, WITHOUT, LONG = "with the encoder", "without", "one long-running node"

_MOST_REMEMBERED = 500  # crops, of 126 KB each
_ROWS = {
    "fall": "falls that end on the floor",
    "no_fall": "nobody ends on the floor",
    "on_floor": "on the floor on purpose, or for a while",
    "unlabelled": "unlabelled",
    "lying": f"falls with fall_threshold = 1, held {LYING_S:.0f} s",
    "seated": f"ends on furniture, held {SEATED_S:.0f} s",
    "floor": f"photographs of someone on the floor, held {LYING_S:.0f} s",
    "person": "photographs of someone elsewhere",
    "nobody": "photographs of nobody",
}


class RememberingEncoder(Encoder):
    """Nodes that are shown one video side by side mostly cut the same crops."""

    def __init__(self) -> None:
        self._seen: dict[int, Tokens] = {}
        super().__init__()

    def tokens(self, crop: Pixels) -> Tokens:
        key = zlib.crc32(crop.tobytes())
        if key not in self._seen:
            if len(self._seen) >= _MOST_REMEMBERED:
                del self._seen[next(iter(self._seen))]
            self._seen[key] = super().tokens(crop)
        return self._seen[key]


@dataclass
class Ringing:
    settings: RemoteSettings
    encoder: RememberingEncoder | None
    #: Gives a head that was trained without this room.
    head_without: Callable[[str], Head] | None = None
    checker: Checker | None = None
    columns: tuple[str, ...] = (WITH, WITHOUT, LONG)
    #: Of the videos in which nobody ends on the floor: their rings, and seconds of someone in view.
    false_rings: int = 0
    in_view_s: float = 0.0
    #: By video of a room: the events of the node with the encoder.
    events: dict[str, list[Event]] = field(default_factory=dict)
    #: By set, row and column: each video's name, and whether it rang.
    results: dict[tuple[str, str, str], dict[str, bool]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def looker(self, room: str) -> Looker | None:
        """For a new node in this room."""
        if self.encoder is None:
            return None
        head = self.head_without(room) if self.head_without and room else Head.load()
        return Looker(self.encoder, head, checker=self.checker)

    def add(
        self,
        source: str,
        trials: Sequence[Trial],
        model: Model,
        room: str = "",
        weights: Weights | None = None,
    ) -> None:
        """The videos of a `room` are also played one after another, through one node."""

        def node(*, looks: bool = True, threshold: float | None = None) -> Pipeline:
            changed = {"fall_threshold": threshold} if threshold else {}
            looker = self.looker(room) if looks else None
            return Pipeline(
                self.settings.model_copy(update=changed), model, looker=looker, weights=weights
            )

        columns = [c for c in (WITH, WITHOUT) if c in self.columns and (self.encoder or c != WITH)]
        lasting = node() if room and LONG in self.columns else None
        for trial in tqdm(trials, "Ringing", unit="video", leave=False):
            row: str = "no_fall" if trial.truth == "seated" else trial.truth
            plays = {(row, LONG): _Play(lasting)} if lasting else {}
            for column in columns:
                plays[row, column] = _Play(node(looks=column == WITH))
                if trial.truth == "fall" and room:
                    plays["lying", column] = _Play(node(looks=column == WITH, threshold=1))
            for frame in trial.frames():
                for play in plays.values():
                    play.show(frame)
            first = plays[row, columns[0]]
            self.in_view_s += first.in_view_s * (row == "no_fall")
            for (name, column), play in plays.items():
                play.hold(
                    LYING_S if name in ("lying", *PHOTOGRAPHS) else HOLD_S,
                    until_it_rings=column != LONG,
                )
                self.results[source, name, column][trial.name] = play.rang
                if trial.truth == "seated" and column != LONG:
                    play.hold(SEATED_S - HOLD_S, until_it_rings=True)
                    self.results[source, "seated", column][trial.name] = play.rang
            self.false_rings += first.rang and row == "no_fall"
            if room and WITH in columns:
                self.events[trial.name] = first.finish()
            if lasting:
                _attend(lasting)

    def table(self) -> Table:
        columns = [c for c in (WITH, WITHOUT, LONG) if any(c == key[2] for key in self.results)]
        rows, listed = [], []
        for source in dict.fromkeys(key[0] for key in self.results):
            for row, title in _ROWS.items():
                cells = [self.results.get((source, row, column), {}) for column in columns]
                if not cells[0]:
                    continue
                counts = (count_of(sum(each.values()), len(each)) if each else "" for each in cells)
                rows.append([f"{source}: {title}", *counts])
                due = row in ("fall", "lying", "floor")
                if odd := [name for name, rang in cells[0].items() if rang != due]:
                    listed.append(
                        f"{'Quiet' if due else 'Rang'} ({rows[-1][0]}): {', '.join(odd)}."
                    )
        looks = "was trained without each room" if self.head_without else "is the shipped one"
        method = (
            f"Each video's last frame is held for {HOLD_S:.0f} s under noise. The head {looks}."
        )
        facts = {}
        if self.in_view_s:
            rate = facts["false_rings_per_hour"] = per_hour(self.false_rings, self.in_view_s / 3600)
            method += f"\nFalse rings for each hour of someone in view: {rate}, "
            method += f"in {self.in_view_s / 60:.0f} minutes."
        note = "\n".join([method, *listed])
        return Table("Does the phone ring?", ["", *columns], rows, note, facts)


class _Play:
    """One video before one node."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.rang, self.in_view_s = False, 0.0
        self._events: list[Event] = []
        self._pipeline, self._start_s = (
            pipeline,
            pipeline.latest.t + 0.1 if pipeline.latest.t else 0.0,
        )

    def show(self, frame: Frame) -> None:
        self._last = frame
        before_t = self._pipeline.latest.t
        result = self._pipeline.step(replace(frame, t=self._start_s + frame.t))
        self._events += result.events
        self.rang = self.rang or any(event.event_type in STARTS_RINGING for event in result.events)
        self.in_view_s += (result.t - before_t) * (
            result.status.place.state in ("in_room", "resting")
        )

    def hold(self, seconds: float, *, until_it_rings: bool) -> None:
        last = self._last
        for frame in held(last, seconds):
            if not (self.rang and until_it_rings):
                self.show(frame)
        self._last = replace(last, t=last.t + seconds)

    def finish(self) -> list[Event]:
        return [*self._events, *self._pipeline.step(Finish()).events]


def _attend(pipeline: Pipeline) -> None:
    """A carer resolves what is open, and accepts the view if the camera was moved."""
    for incident in pipeline.latest.status.incidents:
        pipeline.step(Close(incident.id, "resolved"))
    if pipeline.latest.moved:
        pipeline.step(ConfirmZones())
