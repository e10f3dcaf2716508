"""Teaches a node on half of a room's clips without falls, and tests it on all the others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from penumbra.learning.learner import Learner, TeachingRefusedError
from penumbra.learning.lesson import Lesson
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation.playback import events_of, play

THRESHOLD = 0.25  #: low enough to give false alarms to count

_SETTINGS = RemoteSettings(fall_threshold=THRESHOLD)


@dataclass
class Outcome:
    """Each half teaches in turn, so every fall counts twice."""

    presses: int = 0
    refused: int = 0
    false_before: int = 0
    false_after: int = 0
    caught_before: int = 0
    lost: int = 0


@dataclass
class Teaching:
    from_alarms: Outcome = field(default_factory=Outcome)
    with_calibration: Outcome = field(default_factory=Outcome)

    def add_room(self, clips: Sequence[Clip], model: Model) -> None:
        falls = [clip for clip in clips if clip.labelled(FALL)]
        others = [clip for clip in clips if not clip.labelled(FALL)]
        untaught = {clip: play(clip, model, _SETTINGS).falls for clip in clips}
        for half in (0, 1):
            taught, tested = others[half::2], others[1 - half :: 2]
            starts = ((self.from_alarms, []), (self.with_calibration, _calibrate(taught, model)))
            for outcome, lessons in starts:
                for clip in taught:
                    if untaught[clip].false:
                        lessons = _press_false_alarm(clip, Learner(model, lessons), outcome)
                for clip in [*tested, *falls]:
                    before = untaught[clip]
                    after = play(clip, model, _SETTINGS, Learner(model, lessons)).falls
                    outcome.caught_before += len(before.caught)
                    outcome.lost += max(len(before.caught) - len(after.caught), 0)
                    if not before.falls:
                        outcome.false_before += len(before.false)
                        outcome.false_after += len(after.false)


def _calibrate(clips: Sequence[Clip], model: Model) -> list[Lesson]:
    learner = Learner(model)
    learner.watch_ordinary()
    for clip in clips:
        events_of(clip, model, _SETTINGS, learner)
    with suppress(TeachingRefusedError):
        learner.teach_ordinary(time="")
    return learner.lessons


def _press_false_alarm(clip: Clip, learner: Learner, outcome: Outcome) -> list[Lesson]:
    for event in events_of(clip, learner.model, _SETTINGS, learner):
        if event.event_type == "fall_suspected":
            outcome.presses += 1
            try:
                learner.teach_false_alarm(event.details["incident"], time="")
            except TeachingRefusedError:
                outcome.refused += 1
    return learner.lessons
