"""Teaches a node on half of a room's clips without falls, and tests it on all the others."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from penumbra.learning.learner import Learner, TeachingRefusedError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation.playback import events_of, play
from penumbra_calibration.evaluation.scoring import FallScore

THRESHOLD = 0.25  #: low enough to give false alarms to count

_SETTINGS = RemoteSettings(fall_threshold=THRESHOLD)


@dataclass
class Outcome:
    presses: int = 0
    refused: int = 0
    false_before: int = 0
    false_after: int = 0
    caught_before: int = 0
    lost: int = 0

    def teach(self, clips: Sequence[Clip], learner: Learner, settings: RemoteSettings) -> Learner:
        """Call every alarm in the clips false."""
        for clip in clips:
            for event in events_of(clip, learner.model, settings, learner):
                if event.event_type == "fall_suspected":
                    self.presses += 1
                    try:
                        learner.teach_false_alarm(event.details["incident"], time="")
                    except TeachingRefusedError:
                        self.refused += 1
        return learner

    def test(
        self, untaught: Mapping[Clip, FallScore], learner: Learner, settings: RemoteSettings
    ) -> None:
        for clip, before in untaught.items():
            if not (before.caught or before.false):
                continue  # a lesson only ever lowers a score
            after = play(clip, learner.model, settings, learner).falls
            self.caught_before += len(before.caught)
            self.lost += max(len(before.caught) - len(after.caught), 0)
            if not before.falls:
                self.false_before += len(before.false)
                self.false_after += len(after.false)


@dataclass
class Teaching:
    from_alarms: Outcome = field(default_factory=Outcome)
    with_calibration: Outcome = field(default_factory=Outcome)
    by_mistake: Outcome = field(default_factory=Outcome)

    def add_room(self, clips: Sequence[Clip], model: Model) -> None:
        falls = [clip for clip in clips if clip.labelled(FALL)]
        others = [clip for clip in clips if not clip.labelled(FALL)]
        untaught = {clip: play(clip, model, _SETTINGS).falls for clip in clips}
        for half in (0, 1):
            taught = others[half::2]
            alarming = [clip for clip in taught if untaught[clip].false]
            tested = {clip: untaught[clip] for clip in clips if clip not in taught}
            for outcome, learner in (
                (self.from_alarms, Learner(model)),
                (self.with_calibration, _calibrate(taught, model)),
            ):
                outcome.test(tested, outcome.teach(alarming, learner, _SETTINGS), _SETTINGS)

        usual = RemoteSettings()
        misled = self.by_mistake.teach(falls[::2], Learner(model), usual)
        rest = {clip: play(clip, model, usual).falls for clip in falls[1::2]}
        self.by_mistake.test(rest, misled, usual)


def _calibrate(clips: Sequence[Clip], model: Model) -> Learner:
    learner = Learner(model)
    learner.watch_ordinary()
    for clip in clips:
        events_of(clip, model, _SETTINGS, learner)
    with suppress(TeachingRefusedError):
        learner.teach_ordinary(time="")
    return learner
