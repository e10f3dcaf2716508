"""Which ended alarms the node would agree to learn from."""

from collections.abc import Iterable
from typing import Any

from penumbra.learning.learner import Learner


class TeachingOffers:
    def __init__(self) -> None:
        self._lessons: list[str] = []
        self._refusals: dict[str, str | None] = {}

    def describe(self, learner: Learner, ended: Iterable[str]) -> dict[str, Any]:
        """By incident. Each call tries out one lesson at most, so that frames come first."""
        if (lessons := [lesson.id for lesson in learner.lessons]) != self._lessons:
            self._lessons, self._refusals = lessons, {}
        candidates = list(filter(learner.can_teach, ended))
        if untried := next((each for each in candidates if each not in self._refusals), None):
            self._refusals[untried] = learner.would_refuse(untried)
        self._refusals = {
            each: self._refusals[each] for each in candidates if each in self._refusals
        }
        return {
            incident: {"possible": refusal is None, "refusal": refusal}
            for incident, refusal in self._refusals.items()
        }
