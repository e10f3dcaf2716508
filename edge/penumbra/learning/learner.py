"""Adds a home's counter-examples to the model's points, as far as that is safe."""

import copy
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from penumbra.common.geometry import Box
from penumbra.contract.language import later
from penumbra.learning.counter_examples import ALLOWED_LOSS, CounterExamples
from penumbra.learning.lesson import MOST_LESSONS, MOST_WINDOWS, Lesson
from penumbra.learning.recent import Alarm, RecentMotion, Scored
from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Answer, Model
from penumbra.recognition.observation import FALL
from penumbra.recognition.windows import WindowBatch

_MOST_LOWERED = 64
_ONE_FALL_S = 3.0
_LEAST_LOWERING = 0.01


class _Lowered(NamedTuple):
    moment: float
    track: int
    by: float
    lesson: Lesson


class TeachingRefusedError(Exception):
    """Nothing was changed. The text says why, to a carer."""


class Learner:
    def __init__(
        self, model: Model, lessons: Iterable[Lesson] = (), rung: Iterable[Lesson] = ()
    ) -> None:
        """`rung` is what `rung_alarms` gave before a restart."""
        self.model = model
        self._recent = RecentMotion()
        for each in rung:
            windows = [Scored(0, 0, 1, row) for row in each.descriptors] if each.readable else []
            alarm = Alarm(windows=windows, place=each.place, on_floor=each.on_floor, rang=True)
            self._recent.alarms[each.id] = alarm
        self._lowered: deque[_Lowered] = deque(maxlen=_MOST_LOWERED)
        self._adopt(list(lessons))

    def adjust_scores(self, batch: WindowBatch, answer: Answer) -> Floats:
        """The answer's scores, with a fall's lowered where a counter-example is near."""
        if FALL not in self.model.labels:
            return answer.scores
        fall = self.model.labels.index(FALL)
        for window, score in zip(batch.windows, answer.scores[:, fall].tolist(), strict=True):
            self._recent.add(Scored(batch.moment, window.track, score, window.descriptor))
        scores = np.array(answer.scores)
        scores[:, fall] *= self._examples.share_left(answer.embedding)
        self._note_lowered(batch, answer.scores[:, fall] - scores[:, fall], answer.embedding)
        return scores

    def lowered_by(self, track: int) -> str | None:
        """The name of the lesson that has just taken most off the track's fall score, if any."""
        lowered = [each for each in self._lowered if each.track == track]
        return max(lowered, key=lambda each: each.by).lesson.name if lowered else None

    def _note_lowered(self, batch: WindowBatch, by: Floats, embedding: Floats) -> None:
        lowered = self._lowered
        while lowered and not 0 <= batch.moment - lowered[0].moment <= _ONE_FALL_S:
            lowered.popleft()
        for row in np.flatnonzero(by >= _LEAST_LOWERING).tolist():
            owners = [each for each in self._active for _ in each.quantised]  # of each point
            lesson = owners[self._examples.nearest(embedding[row])]
            lowered.append(_Lowered(batch.moment, batch.windows[row].track, by[row], lesson))

    @property
    def places(self) -> tuple[Box, ...]:
        """Where someone came to rest in the false alarms that it was taught."""
        return tuple(lesson.place for lesson in self.lessons if lesson.place)

    def begin_stream(self) -> None:
        """Keep what was taught and the alarms, for a stream whose time starts again."""
        self._recent.begin_stream()
        self._lowered.clear()

    def remember(self, incident: str, track: int) -> None:
        """Call it as the fall is reported, so that a carer can later call it a false alarm."""
        self._recent.keep_alarm(incident, track)

    @property
    def alarms(self) -> tuple[str, ...]:
        """The incidents that are remembered."""
        return tuple(self._recent.alarms)

    def note_landing(self, incident: str, place: Box | None, *, on_floor: bool) -> None:
        """Say what is seen of a remembered alarm's person.

        Once it has rung, what was seen then is kept, and not how they looked as they got up.
        """
        alarm = self._recent.alarms.get(incident)
        if alarm and not (alarm.rang and (alarm.on_floor or (alarm.place and not on_floor))):
            alarm.place, alarm.on_floor = place, on_floor

    def note_ring(self, incident: str) -> None:
        """Remember it for longer, and also if there was no fall."""
        self._recent.note_ring(incident)

    @property
    def rung_gist(self) -> list[object]:
        """Changes when `rung_alarms` is worth storing anew."""
        alarms = self._recent.alarms.items()
        return [(key, a.place, a.on_floor, len(a.windows)) for key, a in alarms if a.rang]

    def rung_alarms(self) -> list[Lesson]:
        """The lessons that a carer may yet ask for, so that they can outlast a restart."""
        return [self._lesson_of(key, "") for key, a in self._recent.alarms.items() if a.rang]

    def _lesson_of(self, incident: str, time: str) -> Lesson:
        """Motion that ended on what looked like the floor is never silenced."""
        alarm = self._recent.alarms[incident]
        lesson = Lesson.of(
            "false_alarm", time, [] if alarm.on_floor else alarm.descriptors, incident
        )
        return replace(lesson, place=alarm.place, on_floor=alarm.on_floor)

    def would_refuse(self, incident: str) -> str | None:
        """Say why `teach_false_alarm` would refuse, if it would. Nothing changes."""
        trial = copy.copy(self)
        trial._active = list(self._active)
        try:
            trial.teach_false_alarm(incident, "")
        except TeachingRefusedError as refusal:
            return str(refusal)
        return None

    def teach_false_alarm(self, incident: str, time: str) -> Lesson:
        if self._has(incident):
            raise TeachingRefusedError(later("The camera has already learnt from that alert."))
        if incident not in self._recent.alarms:
            raise TeachingRefusedError(
                later("The camera learns only from recent alerts about a fall or the floor.")
            )
        lesson = self._lesson_of(incident, time)
        if lesson.place is None and lesson.on_floor:
            raise TeachingRefusedError(
                later(
                    "The camera clearly saw somebody on the floor there, and no lesson may silence "
                    "that. Draw a rest zone round a bed or a sofa, and an ignore zone round a "
                    "screen."
                )
            )
        if lesson.place is None and not len(lesson.quantised):
            raise TeachingRefusedError(later("The camera saw nothing there to learn from."))
        if lesson.place is None and self._examples.is_clear_fall(lesson.descriptors):
            raise TeachingRefusedError(
                later(
                    "That motion is too like real falls, and nobody was seen at rest after it, so "
                    "it would alarm again. For a television or a curtain, draw an ignore zone."
                )
            )
        return self._teach(lesson)

    def watch_ordinary(self, watching: bool = True) -> None:
        """While it is watching, what moves is added to the next `teach_ordinary`."""
        self._recent.watching = watching

    @property
    def ordinary_windows(self) -> int:
        return len(self._recent.ordinary.windows)

    def discard_ordinary(self) -> None:
        self.watch_ordinary(False)
        self._recent.ordinary.windows.clear()

    def teach_ordinary(self, time: str) -> Lesson | None:
        """From what was watched; None if nothing moved."""
        descriptors = self._recent.ordinary.descriptors
        self.discard_ordinary()
        return self._teach(Lesson.of("ordinary", time, descriptors)) if descriptors else None

    def forget(self, lesson: str | None) -> None:
        """One lesson by its id, or with None all of them, and what could still become one."""
        if lesson is not None and not self._has(lesson):
            raise TeachingRefusedError(later("There is no such lesson."))
        if lesson is None:
            self._recent.alarms.clear()
        self._adopt([each for each in self.lessons if lesson not in (None, each.id)])

    def summary(self) -> list[dict[str, object]]:
        return [
            {
                "id": lesson.id,
                "kind": lesson.kind,
                "time": lesson.time,
                "windows": len(lesson.quantised),
                "active": lesson in self._active or lesson.place is not None,
            }
            for lesson in self.lessons
        ]

    def _has(self, name: str) -> bool:
        return any(lesson.id == name for lesson in self.lessons)

    def _adopt(self, lessons: list[Lesson]) -> None:
        """With another model a lesson may cost too much. It is then kept, but not used."""
        self.lessons = lessons
        self._active: list[Lesson] = []
        self._examples = CounterExamples.none(self.model)
        for lesson in lessons:
            if lesson.readable:
                self._activate(lesson)

    def _activate(self, lesson: Lesson) -> bool:
        if not len(lesson.quantised):
            return False  # a place has no motion to silence
        examples = self._examples.adding(lesson.descriptors, alarmed=lesson.kind == "false_alarm")
        if examples.loss > ALLOWED_LOSS:
            return False
        self._examples = examples
        self._active.append(lesson)
        return True

    def _teach(self, lesson: Lesson) -> Lesson:
        lessons = [*self.lessons, lesson]
        windows = sum(len(each.quantised) for each in lessons)
        if len(lessons) > MOST_LESSONS or windows > MOST_WINDOWS:
            raise TeachingRefusedError(
                later("The camera holds as many lessons as it can: forget some.")
            )
        if not self._activate(lesson) and lesson.place is None:
            raise TeachingRefusedError(
                later("That motion is too like real falls, so a lesson could hide one.")
            )
        self.lessons = lessons
        return lesson
