"""Calibration, as the page drives it."""

import math
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.contract.language import later
from penumbra.pipeline import Pipeline, Result
from penumbra.room_calibration.calibration import Calibration
from penumbra.room_calibration.record import CalibrationRecord, Change
from penumbra.room_calibration.steps import STEPS
from penumbra.settings.changes import RefusedError
from penumbra.settings.problems import describe


class _Order(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    do: Literal["start", "begin_step", "end_step", "apply", "discard", "undo"]
    step: int = 0  #: the one that the sender sees, so that a double tap skips no other
    chosen: list[int] = []
    id: str = ""  #: of the calibration to undo


class Calibrator:
    def __init__(self, state_folder: Path) -> None:
        self._calibration: Calibration | None = None
        self._record = CalibrationRecord(state_folder)
        self._interrupted = "restart" if self._record.under_way else None

    @property
    def depends_on_the_view(self) -> bool:
        return bool(self._calibration or self._record.latest)

    def watch(self, result: Result) -> None:
        if self._calibration and result.moved:
            self._end()  # what it has measured lies elsewhere now
            self._interrupted = "moved"
        elif self._calibration:
            self._calibration.watch()

    def describe(self) -> dict[str, Any]:
        calibration, latest = self._calibration, self._record.latest
        if calibration is None:
            applied = latest and latest.model_dump(include={"id", "time", "changes"})
            idle = {"phase": "idle", "applied": applied, "interrupted": self._interrupted}
            return {key: value for key, value in idle.items() if value}
        return {
            "phase": calibration.phase,
            "step": calibration.index,
            "left_s": math.ceil(calibration.left_s),
            "proposal": [
                {
                    "title": each.title,
                    "detail": each.detail,
                    "advised": each.advised,
                    "is_change": each.is_change,
                    "caution": each.caution,
                    "zone": each.zone and each.zone.model_dump(mode="json"),
                }
                for each in calibration.proposal
            ],
        }

    def obey(self, fields: dict[str, Any], pipeline: Pipeline, change: Change) -> str | None:
        """Carry out an order and return a note on it, or raise `RefusedError`."""
        try:
            order = _Order.model_validate(fields)
        except ValidationError as error:
            raise RefusedError(describe(error, _Order.model_fields)) from None
        calibration = self._calibration
        if order.do == "start":
            self._start(pipeline)
        elif order.do == "discard":
            self._end()
        elif order.do == "undo":
            if kept := self._record.undo(order.id, pipeline, change):
                return later(
                    "Undone, except for what has been changed since: {names}", names=", ".join(kept)
                )
        elif calibration is None:
            raise RefusedError(later("no calibration is under way"))
        elif order.do == "apply":
            return self._apply(calibration, order.chosen, change)
        elif order.step == calibration.index:
            (calibration.begin_step if order.do == "begin_step" else calibration.end_step)()
        return None

    def _start(self, pipeline: Pipeline) -> None:
        if pipeline.latest.moved:
            raise RefusedError(
                later("the camera has been moved: check the zones and confirm first")
            )
        if pipeline.latest.paused:
            raise RefusedError(later("the camera is paused"))
        self._calibration = self._calibration or Calibration(pipeline)
        self._interrupted = None
        self._record.mark(under_way=True)

    def _apply(self, calibration: Calibration, indices: list[int], change: Change) -> str | None:
        time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        refusal = calibration.apply(indices, change, time)
        if calibration.applied:
            self._record.add(calibration.applied)
        self._end()
        return refusal

    def _end(self) -> None:
        if self._calibration:
            self._calibration.discard()
        self._calibration = self._interrupted = None
        self._record.mark(under_way=False)


def describe_steps() -> list[dict[str, Any]]:
    return [asdict(step) for step in STEPS]
