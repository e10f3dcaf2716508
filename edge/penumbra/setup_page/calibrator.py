"""Calibration, as the page drives it."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.daemon import wall_clock
from penumbra.link.requests import Request
from penumbra.pipeline import Pipeline
from penumbra.room.calibration import Calibration
from penumbra.room.steps import STEPS
from penumbra.settings.changes import RefusedError
from penumbra.settings.problems import describe

Answer = Callable[[Request], bytes]


class _Order(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    do: Literal["start", "begin_step", "end_step", "apply", "discard"]
    step: int = 0  #: the one that the sender sees, so that a double tap skips no other
    chosen: list[int] = []


class Calibrator:
    def __init__(self) -> None:
        self._calibration: Calibration | None = None

    def watch(self, pipeline: Pipeline) -> None:
        if pipeline.moved:
            self._discard()  # what it has measured lies elsewhere now
        elif self._calibration:
            self._calibration.watch()

    def describe(self) -> dict[str, Any]:
        calibration = self._calibration
        if calibration is None:
            return {"phase": "idle"}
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

    def answer(self, request: Request, pipeline: Pipeline, node: Answer) -> bytes:
        try:
            return request.answer(note=self._obey(_Order(**request.fields), pipeline, node))
        except ValidationError as error:
            return request.answer(error=describe(error, _Order.model_fields))
        except RefusedError as refusal:
            return request.answer(error=str(refusal))

    def _obey(self, order: _Order, pipeline: Pipeline, node: Answer) -> str | None:
        calibration = self._calibration
        if order.do == "start":
            if pipeline.moved:
                raise RefusedError("the camera has been moved: check the zones and confirm first")
            if pipeline.paused:
                raise RefusedError("the camera is paused")
            self._calibration = calibration or Calibration(pipeline)
        elif order.do == "discard":
            self._discard()
        elif calibration is None:
            raise RefusedError("no calibration is under way")
        elif order.do == "apply":
            return self._apply(calibration, order.chosen, node)
        elif order.step == calibration.index:
            (calibration.begin_step if order.do == "begin_step" else calibration.end_step)()
        return None

    def _apply(self, calibration: Calibration, indices: list[int], node: Answer) -> str | None:
        notes: list[str | None] = []

        def change(values: dict[str, Any]) -> None:
            result = json.loads(node(Request("config/set", values)))
            if not result["ok"]:
                raise RefusedError(result["error"])
            notes.append(result.get("note"))

        notes.append(calibration.apply(indices, change, wall_clock.rfc_3339()))
        self._calibration = None
        return ". ".join(filter(None, notes)) or None

    def _discard(self) -> None:
        if self._calibration:
            self._calibration.discard()
        self._calibration = None


def describe_steps() -> list[dict[str, Any]]:
    return [asdict(step) for step in STEPS]
