"""Asks, seldom, whether a place that the node has learnt is what it takes it for."""

from penumbra.care import tuning
from penumbra.care.people import People
from penumbra.care.questions import OpenQuestion, Questions
from penumbra.care.state import About, SavedUsualPlace
from penumbra.care.zones import rest_zone_at
from penumbra.common.geometry import Box

_IN_ORDER: tuple[About, ...] = ("bed", "door", "seat")
_CONSIDER_EVERY_S = 60.0


class PlaceQuestions:
    """Its clock is the time for which the camera has watched from where it is."""

    def __init__(self, people: People, questions: Questions) -> None:
        self._people, self._places, self._questions = people, people.places, questions
        self._consider_t = 0.0

    def advance(self, watched_s: float, *, may_ask: bool) -> None:
        now = self._people.now
        for question in self._questions.open:
            if question.box and now >= question.ends_t:
                self._questions.close(question.about, "unanswered")
            elif question.box and self._is_somebody_down_at(question.box):
                self._questions.close(question.about, "withdrawn")  # a yes must not silence them
        if now >= self._consider_t:
            self._consider_t = now + _CONSIDER_EVERY_S
            self._places.expire_answers(watched_s - tuning.ASK_PLACE_AGAIN_S)
            if may_ask and not self._questions.open:
                self._ask(watched_s)

    def withdraw_outdated(self) -> None:
        """A zone has been drawn there, or the camera was turned."""
        for question in self._questions.open:
            if question.box and (not self._place_of(question) or self._is_drawn(question.box)):
                self._questions.close(question.about, "withdrawn")

    def answered(self, question: OpenQuestion, *, yes: bool) -> None:
        if place := self._place_of(question):
            self._places.settle(place, confirmed=yes)
            self._people.reconsider()

    def _ask(self, watched_s: float) -> None:
        usual = self._places.usual
        if any(p.asked_s is not None and watched_s - p.asked_s < tuning.ASK_EVERY_S for p in usual):
            return
        for about in _IN_ORDER:
            # An hour in bed counts as OFTEN, so one more shows that they got up from there.
            unasked = (p for p in usual if p.times > tuning.OFTEN and p.asked_s is None)
            for place in (p for p in unasked if p.kind == about and p.confirmed is None):
                box = place.box.box()
                if not (self._is_drawn(box) or self._is_somebody_down_at(box)):
                    self._places.change(place, asked_s=watched_s)
                    self._questions.ask(about, tuning.PLACE_ANSWER_S, box)
                    return

    def _place_of(self, question: OpenQuestion) -> SavedUsualPlace | None:
        asked = (
            p for p in self._places.usual if p.kind == question.about and p.asked_s is not None
        )
        return max(asked, key=lambda place: place.asked_s or 0.0, default=None)

    def _is_drawn(self, box: Box) -> bool:
        places = self._places
        return bool(
            rest_zone_at(places.zones, box.centre) or places.door_at(box) or places.is_ignored(box)
        )

    def _is_somebody_down_at(self, box: Box) -> bool:
        return any((p.is_down or p.fall) and p.is_near(box) for p in self._people)
