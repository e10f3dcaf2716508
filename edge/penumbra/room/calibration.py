"""Leads through the steps, and ends in a proposal. Time comes with the pipeline's maps."""

from collections.abc import Sequence
from typing import Literal

from penumbra.pipeline import Pipeline
from penumbra.room.empty_room import EmptyRoom
from penumbra.room.proposal import Finding, findings
from penumbra.room.steps import STEPS, Step
from penumbra.room.walks import Walks

Phase = Literal["waiting", "lead_in", "measuring", "proposal"]

_LONGEST_MAP_S = 0.5  # while no maps come, a step waits


class Calibration:
    """It only looks on: the node watches and alerts as always."""

    def __init__(self, pipeline: Pipeline, steps: Sequence[Step] = STEPS) -> None:
        self.steps = steps
        self.index = 0
        self.proposal: list[Finding] = []
        self._pipeline = pipeline
        self._empty = EmptyRoom()
        self._walks = Walks()
        self._elapsed_s: float | None = None
        self._last_t: float | None = None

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

    def end_step(self) -> None:
        """Skip it, or cut it short and keep what it has measured."""
        if self.phase == "proposal":
            return
        self.index, self._elapsed_s = self.index + 1, None
        if self.index == len(self.steps):
            self.proposal = findings(self._empty, self._walks, self._pipeline.settings)

    def watch(self) -> None:
        """Call it whenever the pipeline may have a new map."""
        salience = self._pipeline.salience
        if self._elapsed_s is None or salience is None or salience.t == self._last_t:
            return
        if self.phase == "measuring" and not salience.disturbed:
            self._measure()
        if self._last_t is not None:
            self._elapsed_s += min(salience.t - self._last_t, _LONGEST_MAP_S)
        self._last_t = salience.t
        if self.left_s <= 0:
            self.end_step()

    def _measure(self) -> None:
        if not self.step.empty:
            self._walks.push(self._pipeline.observation)
        elif (excess_bits := self._pipeline.excess_bits) is not None:
            self._empty.push(excess_bits)
