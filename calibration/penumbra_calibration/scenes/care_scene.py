"""Training scenes of life with a frail person: aids, helpers, slow falls and cramped views."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from penumbra.capture.frame import Frame, Pixels
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.troubles import Night
from penumbra_calibration.scenes import body, falls, frail, routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.aids import aid
from penumbra_calibration.scenes.body import PELVIS, Floats
from penumbra_calibration.scenes.drawing import Camera, Figure
from penumbra_calibration.scenes.mocap import MotionLibrary
from penumbra_calibration.scenes.nuisances import Painter
from penumbra_calibration.scenes.plots import pick
from penumbra_calibration.scenes.random_scene import RandomScene

_RATE_HZ = 10
_RECORDED_SHARE = 0.3
_FALL_SHARE = 0.6  # of the rest
_SEATED_SHARE = 0.28
_HELPER_SHARE = 0.25
_AT_EDGE_SHARE = 0.15
_NIGHT_EVERY = 8


class CareScene(RandomScene):
    """Without a library of recorded motion, every scene is acted by key poses."""

    def __init__(self, seed: int, library: MotionLibrary | None = None) -> None:
        self._random = random = np.random.default_rng([seed, 2])
        self._camera = _camera(random)
        self._at_night = seed % _NIGHT_EVERY == _NIGHT_EVERY - 1
        self._aid: Painter | None = None
        self._helper: Floats | None = None
        x, z = self._spot()
        if random.random() < _RECORDED_SHARE and library:
            joints, segments = library.excerpt(random, x, z)
            self._times = np.arange(len(joints)) / _RATE_HZ
        else:
            actor, joints = self._act(x, z)
            segments = tuple(actor.segments)
            if random.random() < _HELPER_SHARE:
                self._helper = self._help(actor, joints)
        self._joints = joints
        # Half a person is enough to tell what they do, in a view that shows no more.
        in_view = self._in_view(joints) * 1.5
        self.segments = tuple(self._as_seen(each, in_view) for each in segments)

    def frames(self) -> Iterator[Frame]:
        if not self._at_night:
            return super().frames()
        random = self._random
        night = Night(
            (self._camera.columns, self._camera.rows),
            kilobits=int(random.integers(60, 200)),
            brightness=random.uniform(0.22, 0.5),
            grain=random.uniform(3, 7),
            key_frame_every=int(random.integers(10, 40)),
            seed=int(random.integers(1 << 30)),
        )
        return night(super().frames())

    def _spot(self) -> tuple[float, float]:
        random, camera = self._random, self._camera
        half_width = camera.distance_m * camera.columns / 2 / camera.focal
        across = random.uniform(-0.55, 0.55)
        if random.random() < _AT_EDGE_SHARE:
            across = random.choice((-1, 1)) * random.uniform(0.7, 0.95)
        return across * half_width, random.uniform(-0.15, 0.25) * camera.distance_m

    def _act(self, x: float, z: float) -> tuple[Actor, Floats]:
        random = self._random
        seated, falling = random.random() < _SEATED_SHARE, random.random() < _FALL_SHARE
        with_aid = random.random() < 0.45
        heading, speed = random.uniform(0, math.tau), random.uniform(0.25, 0.8)
        way_m = speed * random.uniform(1.5, 3.5) * (with_aid or not seated)
        actor = Actor(random, x - way_m * math.sin(heading), z - way_m * math.cos(heading), heading)
        unseen_s = 0.0
        if seated:
            actor.move(body.SEATED, unseen_s := 0.1, seat=routines.CHAIR_M, loose=3)
            with actor.doing("sit"):
                seconds = max(way_m / speed, 1)
                actor.move(actor.pose, seconds, ahead=way_m, seat=routines.CHAIR_M, loose=2)
        else:
            actor.walk_to(x, z, speed, halt=not falling or random.random() < 0.5)
        if random.random() < 0.4:
            routines.rest(actor, "sit" if seated else "stand", 0.3, 2)
        arrived_s = actor.t
        if not falling:
            pick(random, frail.IN_SEAT if seated else frail.ON_FEET)(actor)
        elif seated:
            pick(random, frail.FALLS_FROM_SEAT)(actor, random.uniform(0.9, 1.9))
        else:
            brisk = {falls.fall_forwards: 0.8, falls.stumble: 0.8, falls.collapse: 0.8}
            pick(random, frail.FALLS_FROM_FEET | brisk)(actor, random.uniform(0.9, 1.9))

        self._times = np.arange(0, actor.t, 1 / _RATE_HZ)
        joints = actor.joints(self._times + unseen_s, random.uniform(0.85, 1.03))
        if with_aid:
            let_go = round((arrived_s + random.uniform(0, 0.6) * (not seated)) * _RATE_HZ)
            self._aid = aid(random, self._camera, joints, let_go, wheelchair=seated)
        return actor, joints

    def _help(self, helped: Actor, joints: Floats) -> Floats:
        """Someone who keeps beside them, and after a fall may step up and bend over them."""
        random = self._random
        bearing = random.uniform(0, math.tau)
        beside = random.uniform(0.5, 1.1) * np.array([math.sin(bearing), math.cos(bearing)])
        path = gaussian_filter1d(joints[:, PELVIS, ::2], 3, axis=0) + beside
        helper = Actor(random, path[0, 0], path[0, 1], helped.heading)
        first = helped.segments[0]
        there = path[min(round(first.end * _RATE_HZ), len(path) - 1)]
        if math.dist(there, path[0]) > 0.3:
            helper.walk_to(there[0], there[1], math.dist(there, path[0]) / first.end)
        landed_s = next((each.end for each in helped.segments if each.label == FALL), helped.t)
        helper.stay("stand", max(landed_s - helper.t + random.uniform(-0.5, 0.8), 0.1), fidget=2)
        if random.random() < 0.7:
            x, z = path[-1] - 0.4 * beside
            helper.walk_to(x, z, speed=1.2)
            helper.move(body.STOOPING, random.uniform(0.7, 1.3))
        return helper.joints(self._times, random.uniform(0.92, 1.08))

    def _painters(self, room: Pixels) -> list[Painter]:
        random, painters = self._random, super()._painters(room)
        if self._aid:
            painters.insert(int(random.random() < 0.4), self._aid)
        if self._helper is not None and self._joints is not None:
            helper = Figure(random, self._camera, self._helper, random.uniform(20, 220, 4))
            nearer = self._helper[:, PELVIS, 2].mean() < self._joints[:, PELVIS, 2].mean()
            painters.insert(len(painters) if nearer else 0, helper.draw)
        return painters


def _camera(random: np.random.Generator) -> Camera:
    columns, rows = pick(random, {(256, 192): 6, (288, 162): 4})
    distance = random.uniform(*pick(random, {(2.2, 4.2): 6, (4.2, 7): 3}))
    camera = Camera(
        columns,
        rows,
        random.uniform(2, 3),
        distance,
        random.uniform(0.4, 1),
        random.uniform(55, 85),
    )
    view = pick(random, {"from a corner": 6.5, "from a shelf": 2, "from the waist up": 1.5})
    if view == "from a corner":
        return camera
    camera = replace(camera, height_m=random.uniform(0.7, 1.7))
    if view == "from a shelf":
        return camera
    return replace(camera, distance_m=random.uniform(1.0, 1.9), aim_height_m=random.uniform(1, 1.4))
