"""The questions that wait for a carer's yes or no. At most one is open about each subject."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from penumbra.care.places import corners
from penumbra.care.state import About, SavedBox, SavedQuestion
from penumbra.common.geometry import Box
from penumbra.contract.events import Event, new_id

Ending = Literal["yes", "no", "unanswered", "withdrawn"]


class UnknownQuestionError(LookupError):
    """It was never asked, or is no longer open."""


class OpenQuestion(NamedTuple):
    id: str
    about: About
    ends_t: float  #: when the node stops waiting for an answer
    box: Box | None = None  #: the place that is meant

    @property
    def polygon(self) -> tuple[tuple[float, float], ...] | None:
        return corners(self.box) if self.box else None


class Questions:
    def __init__(self, saved: Iterable[SavedQuestion] = ()) -> None:
        self.now = 0.0
        self._open: dict[About, OpenQuestion] = {
            q.about: OpenQuestion(q.id, q.about, q.left_s, q.box.box() if q.box else None)
            for q in saved
        }
        self._events: list[Event] = []

    @property
    def open(self) -> tuple[OpenQuestion, ...]:
        return tuple(self._open.values())

    def saved(self) -> tuple[SavedQuestion, ...]:
        return tuple(
            SavedQuestion(
                id=each.id,
                about=each.about,
                left_s=each.ends_t - self.now,
                box=SavedBox.model_validate(each.box) if each.box else None,
            )
            for each in self.open
        )

    def find(self, question_id: str) -> OpenQuestion:
        if question := next((each for each in self.open if each.id == question_id), None):
            return question
        raise UnknownQuestionError(question_id)

    def ask(self, about: About, wait_s: float, box: Box | None = None, **details: Any) -> Event:
        """A question that is open already is asked again, and keeps its id and its end."""
        new = OpenQuestion(new_id("q"), about, self.now + wait_s, box)
        question = self._open.setdefault(about, new)
        open_for_s = max(round(question.ends_t - self.now), 0)
        return self._tell("question", question, open_for_s=open_for_s, **details)

    def close(self, about: About, reason: Ending, by: str | None = None) -> None:
        """Does nothing if there is no such question."""
        if question := self._open.pop(about, None):
            self._tell("question_closed", question, reason=reason, **({"by": by} if by else {}))

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _tell(self, event_type: str, question: OpenQuestion, **details: Any) -> Event:
        details = {"question": question.id, "about": question.about, **details}
        self._events.append(Event(event_type, self.now, details))
        return self._events[-1]
