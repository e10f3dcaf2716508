"""Leads through the steps, and ends in a proposal. Time comes with the pipeline's maps."""

from collections.abc import Collection, Sequence
from typing import Literal

from penumbra.contract.errors import RequestError
from penumbra.contract.events import new_id
from penumbra.contract.language import later
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import DiscardOrdinary, Measure, TeachOrdinary
from penumbra.room_calibration.empty_room import EmptyRoom
from penumbra.room_calibration.everyday import EverydayMotion
from penumbra.room_calibration.finding import Finding, settings_for
from penumbra.room_calibration.proposal import findings
from penumbra.room_calibration.record import Applied, Change
from penumbra.room_calibration.steps import STEPS, Step
from penumbra.settings.changes import RefusedError

Phase = Literal["waiting", "lead_in", "measuring", "proposal"]

_LONGEST_MAP_S = 0.5  # while no maps come, a step waits


class Calibration:
    """Measures a room in steps, and proposes settings.

    Until `apply` it only looks on, and the node watches and alerts as always.
    """

    def __init__(self, pipeline: Pipeline, steps: Sequence[Step] = STEPS) -> None:
        self.steps = steps
        self.index = 0
        self.proposal: list[Finding] = []
        self.applied: Applied | None = None  #: what `apply` changed, if anything
        self._pipeline = pipeline
        self._empty = EmptyRoom()
        self._everyday = EverydayMotion()
        self._elapsed_s: float | None = None
        self._last_t: float | None = None
        self._seen = pipeline.latest.observation
        self.discard()

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def phase(self) -> Phase:
        if self.index == len(self.steps):
            return "proposal"
        if self._elapsed_s is None:
            return "waiting"
        return "lead_in" if self._elapsed_s < self.step.lead_in_s else "measuring"

    @property
    def left_s(self) -> float:
        """Of the lead-in or the measuring."""
        if self._elapsed_s is None:
            return 0.0
        measuring_s = self.step.seconds if self.phase == "measuring" else 0.0
        return self.step.lead_in_s + measuring_s - self._elapsed_s

    def begin_step(self) -> None:
        if self.phase == "waiting":
            self._elapsed_s, self._last_t = 0.0, None
            self._pipeline.step(Measure(noise=True, ordinary=not self.step.empty))

    def end_step(self) -> None:
        """Skip it, or cut it short and keep what it has measured."""
        if self.phase == "proposal":
            return
        # Between steps anything may happen, a real fall too.
        now = self._pipeline.step(Measure())
        self.index, self._elapsed_s = self.index + 1, None
        if self.index == len(self.steps):
            teachable = now.teaching.ordinary_windows > 0
            settings = now.settings
            self.proposal = findings(self._empty, self._everyday, settings, teachable=teachable)

    def watch(self) -> None:
        """Call it whenever the pipeline may have seen something new."""
        now = self._pipeline.latest
        salience, observation = now.salience, now.observation
        if self._elapsed_s is None or observation is self._seen:
            return
        self._seen, disturbed = observation, salience is None or salience.disturbed
        if not self.step.empty:
            self._everyday.push(observation, None if disturbed else now.excess_bits)
        elif now.status.blind:
            self._empty.lose_sight(now.status.blind)
        elif self.phase == "measuring" and not disturbed:
            self._empty.push(now.excess_bits)
        if self._last_t is not None:
            self._elapsed_s += min(observation.t - self._last_t, _LONGEST_MAP_S)
        self._last_t = observation.t
        if self.left_s <= 0:
            self.end_step()

    def apply(self, indices: Collection[int], change: Change, time: str) -> str | None:
        """Carry out these findings, and say why if no lesson came of it.

        After a `RefusedError` nothing has changed.
        """
        if self.phase != "proposal":
            raise RefusedError(later("there is no proposal yet"))
        if not set(indices) <= set(range(len(self.proposal))):
            raise RefusedError(later("the proposal has no such item"))
        chosen = [each for index, each in enumerate(self.proposal) if index in indices]
        before, known = self._pipeline.latest.settings, self._pipeline.latest.teaching.lessons
        if values := settings_for(chosen, before):
            change(values)
        lesson = refusal = None
        try:
            if any(each.teaches for each in chosen):
                lessons = self._pipeline.step(TeachOrdinary(time)).teaching.lessons
                lesson = next((each for each in lessons if each not in known), None)
        except RequestError as error:
            refusal = f"{later('The everyday movements were not learnt.')} {error}"
        self.discard()
        if values or lesson:
            after = {key: value for key, value in values.items() if key != "zones"}
            done = [each for each in chosen if each.is_change and (lesson or not each.teaches)]
            self.applied = Applied(
                id=new_id("c"),
                time=time,
                changes=[each.title for each in done],
                before=before.model_dump(mode="json", include=set(after)),
                after=after,
                zones=values.get("zones", [])[len(before.zones) :],
                lesson=lesson,
            )
        return refusal

    def discard(self) -> None:
        self._pipeline.step(DiscardOrdinary())
        self._pipeline.step(Measure())
