"""Streams a clip through the node's own pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from penumbra.care import Moment
from penumbra.care.entry import Care
from penumbra.contract.events import Event
from penumbra.learning.learner import Learner
from penumbra.pipeline import Pipeline, events_from
from penumbra.pipeline.inputs import StoredMotion
from penumbra.recognition.model import Model
from penumbra.recognition.observation import Observation
from penumbra.recognition.recogniser import ScoreDecider, score
from penumbra.recognition.windows import WindowBatch, WindowStream
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.clip import Clip, Maps, Segment
from penumbra_calibration.evaluation.scoring import Alarm, FallScore, score_falls


@dataclass(frozen=True)
class Reported(Segment):
    confidence: float


@dataclass(frozen=True)
class Playback:
    clip: Clip
    alarms: tuple[Alarm, ...]
    actions: tuple[Reported, ...]

    @property
    def falls(self) -> FallScore:
        return score_falls(self.clip.segments, self.alarms)


def events_of(
    clip: Clip, model: Model, settings: RemoteSettings, learner: Learner | None = None
) -> list[Event]:
    pipeline = Pipeline(settings, model, learner=learner)
    return events_from(pipeline, map(StoredMotion, clip.maps))


def play(
    clip: Clip, model: Model, settings: RemoteSettings, learner: Learner | None = None
) -> Playback:
    return playback_of(clip, events_of(clip, model, settings, learner))


def playback_of(clip: Clip, events: Sequence[Event]) -> Playback:
    alarms, actions = [], []
    for event in events:
        numbers = cast(dict[str, float], event.details)
        if event.event_type == "fall_suspected":
            alarms.append(Alarm(event.t, numbers["confidence"]))
        elif event.event_type == "action":
            label = str(event.details["label"])
            actions.append(Reported(numbers["start"], numbers["end"], label, numbers["confidence"]))
    return Playback(clip, tuple(alarms), tuple(actions))


def sweep(maps: Maps, model: Model, thresholds: Sequence[float]) -> dict[float, list[Alarm]]:
    """The alarms that `play` would give at each threshold, scoring each window only once."""
    stream = WindowStream()
    batches = [(salience.t, batch) for salience in maps for batch in stream.push(salience)]
    end = float(maps.times[-1])
    batches += [(end, batch) for batch in (*stream.finish(), WindowBatch(end, ()))]

    deciders = {threshold: ScoreDecider(model.labels) for threshold in thresholds}
    cares = {threshold: Care(RemoteSettings()) for threshold in thresholds}
    alarms: dict[float, list[Alarm]] = {threshold: [] for threshold in thresholds}
    for t, batch in batches:
        scores, _ = score(model, batch)
        for threshold, decider in deciders.items():
            if falls := decider.falls(batch, scores, threshold):
                care, seen = (
                    cares[threshold],
                    Observation(t, falls=tuple(falls), aspect=maps.aspect),
                )
                raised = (
                    e
                    for e in care.step(Moment(t, None, seen)).events
                    if e.event_type == "fall_suspected"
                )
                alarms[threshold] += [Alarm(t, event.details["confidence"]) for event in raised]
    return alarms
