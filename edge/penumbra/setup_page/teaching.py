"""Which ended alarms the node would agree to learn from."""

from collections.abc import Iterable
from typing import Any

from penumbra.contract.errors import RequestError
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import TeachFalseAlarm


class TeachingOffers:
    def __init__(self) -> None:
        self._lessons: tuple[str, ...] = ()
        self._refusals: dict[str, str | None] = {}

    def describe(self, pipeline: Pipeline, ended: Iterable[str]) -> dict[str, Any]:
        """By incident. Each call tries out one lesson at most, so that frames come first."""
        lessons, alarms, _ = pipeline.latest.teaching
        if lessons != self._lessons:
            self._lessons, self._refusals = lessons, {}
        candidates = [each for each in ended if each in alarms and each not in lessons]
        if untried := next((each for each in candidates if each not in self._refusals), None):
            self._refusals[untried] = _refusal(pipeline, untried)
        self._refusals = {
            each: self._refusals[each] for each in candidates if each in self._refusals
        }
        return {
            incident: {"possible": refusal is None, "refusal": refusal}
            for incident, refusal in self._refusals.items()
        }


def _refusal(pipeline: Pipeline, incident: str) -> str | None:
    try:
        pipeline.step(TeachFalseAlarm(incident, "", trial=True))
    except RequestError as refusal:
        return str(refusal)
    return None
