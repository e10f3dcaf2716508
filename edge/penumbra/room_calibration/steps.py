"""What calibration asks of a person. Nobody is ever asked to fall."""

import math
from dataclasses import dataclass, replace

from penumbra.contract.language import later


@dataclass(frozen=True)
class Step:
    title: str
    instruction: str
    seconds: float
    lead_in_s: float = 3.0  #: to get into place; nothing is measured yet
    empty: bool = False


EMPTY_ROOM = Step(
    later("Empty room"),
    later(
        "Leave the room, and take any pet with you. Leave on what often moves there: the "
        "television, a fan, a curtain at an open window."
    ),
    seconds=30,
    lead_in_s=10,
    empty=True,
)
WALK = Step(
    later("Walk about"),
    later("Walk alone to every corner, near the camera and far from it, at an everyday pace."),
    seconds=60,
)
SIT = Step(
    later("Sit down"),
    later("Sit down in each seat that is used, stay a moment, and stand up again."),
    seconds=40,
)
BED = Step(
    later("Lie on the bed"),
    later(
        "Lie down on the bed or sofa as you would for a nap, turn over, and get up again. "
        "Skip this if there is none, or if it is hard for you."
    ),
    seconds=40,
)
STEPS = (EMPTY_ROOM, WALK, SIT, BED)


def guided_steps(empty_s: float) -> tuple[Step, ...]:
    return (replace(EMPTY_ROOM, seconds=empty_s), *STEPS[1:]) if empty_s else STEPS[1:]


def recorded_steps(empty_s: float) -> tuple[Step, ...]:
    """A video starts with the empty room, and all the rest of it is everyday life."""
    life = Step("Everyday life", "", seconds=math.inf, lead_in_s=0)
    return (replace(EMPTY_ROOM, seconds=empty_s, lead_in_s=0), life) if empty_s else (life,)
