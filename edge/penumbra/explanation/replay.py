"""Plays a video as `analyze` does, and keeps what the page needs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from penumbra.api.files import play
from penumbra.api.options import Loaded
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra.contract.events import Event
from penumbra.explanation.bounded import Peaks, Thinned
from penumbra.explanation.moments import Moments
from penumbra.explanation.story import Story, Verdict
from penumbra.pipeline import Result
from penumbra.recognition.observation import FALL
from penumbra.recognition.recogniser import WEAK_SHARE, Scores
from penumbra.recognition.windows import BATCH_EVERY_S
from penumbra.vision.motion.salience_map import RATE_HZ, SalienceMap

_MOST_SCORES = 1500
_MOST_ACTIONS = 300


class Replay:
    """Raises `InputError` only if nothing of the video can be read."""

    def __init__(self, video: Path, loaded: Loaded, hold_s: float = 0.0) -> None:
        self.video, self.loaded = video, loaded
        self.story, self.moments = Story(), Moments()
        self.scores = Peaks(_MOST_SCORES, BATCH_EVERY_S)  #: for a fall, and for the best action
        self.actions = Thinned[Event](_MOST_ACTIONS)
        self.aspect = 1.0
        self.held_from: float | None = None
        self.damage: InputError | None = None  #: why the video ended early
        self._highest = 0.0, 0.0
        self._heard: list[tuple[float, float]] = []  # the scores of the step under way
        self._shown: SalienceMap | None = None
        self.pipeline = loaded.pipeline(hear_scores=self._hear)
        try:
            for result in play(str(video), self._frames(hold_s), self.pipeline, loaded.settings):
                self._note(result)
        except InputError as error:
            if self._shown is None:
                raise
            self.damage = error

    @property
    def least_score(self) -> float:
        """Below it, a fall score is not even weak."""
        threshold = self.loaded.settings.fall_threshold
        return threshold * WEAK_SHARE if threshold < 1 else 1.0

    @property
    def verdict(self) -> Verdict:
        return self.story.verdict(self.pipeline.latest.t, self._highest, self.least_score)

    def _frames(self, hold_s: float) -> Iterator[Frame]:
        for frame in VideoFile(self.video):
            yield frame
        self.held_from = frame.t if hold_s else None
        for step in range(1, round(hold_s * RATE_HZ) + 1):
            yield replace(frame, t=frame.t + step / RATE_HZ)

    def _hear(self, scores: Scores) -> None:
        labels = self.loaded.model.labels
        action = max((scores.by_class[each] for each in labels if each != FALL), default=0.0)
        self._heard.append((scores.fall, action))

    def _note(self, result: Result) -> None:
        for fall, action in self._heard:
            self.scores.add(result.t, (fall, action))
            if fall > self._highest[1]:
                self._highest = result.t, fall
        self._heard.clear()
        if result.salience and result.salience is not self._shown:
            self._shown, self.aspect = result.salience, result.salience.aspect
            self.moments.add(result.salience, result.observation, result.view)
        self.moments.note(result.reasons)
        self.story.add(result.reasons, result.view.watched_cases)
        for event in result.events:
            if event.event_type == "action":
                self.actions.add(event)
