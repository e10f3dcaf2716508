"""All that the page shows of the room: salience, coarse silhouettes and boxes."""

import base64
import io
import json
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from penumbra.care import Reason, RoomView
from penumbra.common.geometry import Box
from penumbra.deidentify.featureless import featureless
from penumbra.explanation.bounded import Thinned
from penumbra.recognition.observation import Observation
from penumbra.vision.motion.salience_map import SalienceMap

SHADES = 32  #: of salience. A picture's next 32 colours are the same over a silhouette

_AROUND_S = 5.0
_INCIDENT, _NEAR_MISS, _OTHER = range(3)
_BUDGETS_BYTES = (1_500_000, 750_000, 1_250_000)

_GLOW_AT = (0, 45, 100, 180, 255)
_GLOW = ((17, 22, 42), (139, 68, 44), (238, 157, 58), (255, 232, 160), (255, 255, 245))
_STILL = (102, 145, 154)


@dataclass(frozen=True)
class Moment:
    """One analysed frame, ready for the page's script."""

    t: float
    picture: str  #: a PNG in base64
    boxes: list[dict[str, Any]]


class Moments:
    """Keeps them all for a short video. For a long one, it keeps most around the decisions."""

    def __init__(self) -> None:
        self._kept = [Thinned[Moment](budget) for budget in _BUDGETS_BYTES]
        self._latest: deque[Moment] = deque()  # a decision may yet follow them
        self._decided_t = [-np.inf, -np.inf]  # last, about an incident and about a near miss

    @property
    def left_out(self) -> int:
        return sum(each.left_out for each in self._kept)

    def add(self, salience: SalienceMap, observation: Observation, room: RoomView) -> None:
        while self._latest and salience.t - self._latest[0].t > _AROUND_S:
            self._keep(self._latest.popleft())
        boxes = [
            _box(each.box, "track", f"{each.track} {each.label or ''}".strip())
            for each in observation.detections
        ]
        boxes += [_box(body.box, "body", posture or "still") for body, posture in room.bodies]
        self._latest.append(Moment(round(salience.t, 2), _picture(salience, room), boxes))

    def note(self, reasons: Iterable[Reason]) -> None:
        for reason in reasons:
            if reason.kind != "look":
                self._decided_t[_INCIDENT if reason.incident else _NEAR_MISS] = reason.t

    def finish(self) -> list[Moment]:
        """In order of time, and always with the last."""
        last = [self._latest.pop()] if self._latest else []
        while self._latest:
            self._keep(self._latest.popleft())
        return sorted((each for kept in self._kept for each in kept), key=lambda m: m.t) + last

    def _keep(self, moment: Moment) -> None:
        near = (rank for rank, t in enumerate(self._decided_t) if moment.t - t <= _AROUND_S)
        self._kept[next(near, _OTHER)].add(moment, len(json.dumps(vars(moment))))


def edges(box: Box) -> list[float]:
    return [round(min(max(float(edge), 0.0), 1.0), 3) for edge in box.edges]


def _box(box: Box, kind: str, label: str) -> dict[str, Any]:
    return {"edges": edges(box), "kind": kind, "label": label.replace("_", " ")}


def _palette() -> bytes:
    levels = np.linspace(0, 255, SHADES)
    glow = np.stack([np.interp(levels, _GLOW_AT, part) for part in np.transpose(_GLOW)], axis=1)
    return bytes(np.vstack([glow, np.maximum(glow, _STILL)]).round().astype(np.uint8))


_PALETTE = _palette()


def _picture(salience: SalienceMap, room: RoomView) -> str:
    colours = featureless(salience.grid) // (256 // SHADES)
    for body, _ in room.bodies:
        if body.silhouette is not None:
            colours[body.silhouette] |= SHADES
    image, png = Image.fromarray(colours), io.BytesIO()
    image.putpalette(_PALETTE)
    image.save(png, "png")
    return base64.b64encode(png.getvalue()).decode()
