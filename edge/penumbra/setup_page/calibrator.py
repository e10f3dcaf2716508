"""Calibration, as the page drives it."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.link.requests import Request
from penumbra.pipeline import Pipeline
from penumbra.room.calibration import Calibration
from penumbra.room.proposal import settings_for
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
            self._calibration = None  # what it has measured lies elsewhere now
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
                    "is_change": each.changes_something,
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
            self._calibration = calibration or Calibration(pipeline)
        elif order.do == "discard":
            self._calibration = None
        elif calibration is None:
            raise RefusedError("no calibration is under way")
        elif order.do == "apply":
            return self._apply(calibration, order.chosen, pipeline, node)
        elif order.step == calibration.index:
            (calibration.begin_step if order.do == "begin_step" else calibration.end_step)()
        return None

    def _apply(
        self, calibration: Calibration, indices: list[int], pipeline: Pipeline, node: Answer
    ) -> str | None:
        if calibration.phase != "proposal":
            raise RefusedError("there is no proposal yet")
        if not set(indices) <= set(range(len(calibration.proposal))):
            raise RefusedError("the proposal has no such item")
        chosen = [each for index, each in enumerate(calibration.proposal) if index in indices]
        result = json.loads(node(Request("config/set", settings_for(chosen, pipeline.settings))))
        if not result["ok"]:
            raise RefusedError(result["error"])
        self._calibration = None
        note: str | None = result.get("note")
        return note


def describe_steps() -> list[dict[str, Any]]:
    return [asdict(step) for step in STEPS]
