"""What happens in a training scene."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np

from penumbra_calibration.data.clip import NOBODY, UNSCORED
from penumbra_calibration.scenes import falls, routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.drawing import Camera

_Choice = TypeVar("_Choice")
_Place = tuple[float, float]


def pick(random: np.random.Generator, weights: Mapping[_Choice, float]) -> _Choice:
    shares = np.array(list(weights.values()))
    return list(weights)[random.choice(len(shares), p=shares / shares.sum())]


class _Stage:
    def __init__(self, random: np.random.Generator, camera: Camera) -> None:
        self.random = random
        self.distance_m = camera.distance_m
        self._half_width = camera.distance_m * camera.columns / 2 / camera.focal
        self.speed = random.uniform(0.45, 1.4)
        start = self.doorway() if random.random() < 0.25 else self.spot()
        self.actor = Actor(random, *start, random.uniform(0, math.tau))

    def spot(self) -> _Place:
        z = self.random.uniform(-0.3, 0.35) * min(self.distance_m, 5)
        return self.random.uniform(-0.6, 0.6) * min(self._half_width, 3), z

    def doorway(self) -> _Place:
        random = self.random
        if random.random() < 0.6 and self.distance_m < 5:  # under or past the camera
            return random.normal(0, 0.4), -self.distance_m
        return random.choice((-1, 1)) * min(self._half_width + 0.6, 4), random.uniform(-1, 0.3)

    def approach(self) -> None:
        """Come to where something will happen, and maybe stop there first."""
        actor, random = self.actor, self.random
        x, z = self.spot()
        if random.random() < 0.3:  # along the camera's axis, where a fall shows least
            x = actor.x + random.normal(0, 0.2) if abs(actor.x) < self._half_width * 0.6 else x
        pauses = random.random() < 0.45
        actor.walk_to(x, z, self.speed, halt=pauses or random.random() < 0.2)
        if pauses:
            routines.rest(actor, "stand", 0.3, 2.5)

    def do_something(self) -> None:
        self.approach()
        pick(self.random, routines.DAILY)(self.actor)

    def leave(self) -> None:
        self.actor.walk_to(*self.doorway(), self.speed * self.random.uniform(1, 1.5), halt=False)
        routines.rest(self.actor, UNSCORED if self.distance_m > 5 else NOBODY, 1.5, 2)


def _fall(stage: _Stage) -> None:
    actor, random = stage.actor, stage.random
    if random.random() < 0.1:
        stage.do_something()
    stage.approach()
    pick(random, falls.FALLS)(actor, random.uniform(0.7, 1.5))
    if random.random() < 0.1:
        routines.get_up(actor)
        actor.walk_to(*stage.spot(), stage.speed)


def _daily_life(stage: _Stage) -> None:
    for _ in range(1 + (stage.random.random() < 0.25)):
        stage.do_something()
    stage.leave()


def _look_alike(stage: _Stage) -> None:
    stage.approach()
    pick(stage.random, routines.LOOK_ALIKES)(stage.actor)


def _visit(stage: _Stage) -> None:
    """Walking out under the camera looks like sinking to the floor."""
    stage.approach()
    stage.leave()


def takes(random: np.random.Generator, camera: Camera) -> Iterator[Actor]:
    """One plot, acted anew for as long as it is asked for."""
    plot = pick(random, {_fall: 5, _daily_life: 2.2, _look_alike: 1.6, _visit: 1.2})
    while True:
        stage = _Stage(random, camera)
        plot(stage)
        yield stage.actor
