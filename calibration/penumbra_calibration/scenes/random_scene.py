"""Training scenes, each drawn from a seed: cameras, falls and nuisances that real sets lack."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeVar

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import UNSCORED, Segment
from penumbra_calibration.scenes import routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.body import PELVIS, Floats
from penumbra_calibration.scenes.drawing import Camera, Figure, cluttered_room
from penumbra_calibration.scenes.nuisances import NUISANCES, Painter

_Choice = TypeVar("_Choice")
_NUISANCE_SHARE = 0.16
_NUISANCE_S = 14.0


class RandomScene:
    def __init__(self, seed: int) -> None:
        self._random = random = np.random.default_rng([seed, 1])
        self._camera = _camera(random)
        rate_hz = 5 if random.random() < 0.1 else 10
        self._joints: Floats | None = None
        if random.random() < _NUISANCE_SHARE:
            self._times = np.arange(0, _NUISANCE_S, 1 / rate_hz)
            self.segments: tuple[Segment, ...] = (Segment(0, _NUISANCE_S, "empty"),)
        else:
            actor = _perform(random, self._camera)
            self._times = np.arange(0, actor.t, 1 / rate_hz)
            self._joints = actor.joints(self._times, random.uniform(0.88, 1.08))
            in_view = self._in_view(self._joints)
            self.segments = tuple(self._as_seen(each, in_view) for each in actor.segments)

    def frames(self) -> Iterator[Frame]:
        random, camera = self._random, self._camera
        room = cluttered_room(random, camera.rows, camera.columns)
        painters = self._painters(room)
        grain = random.normal(0, random.uniform(0, 1.6) ** 2, (camera.rows + 64, camera.columns))
        grain = np.rint(grain).astype(np.int8)
        light, softness = self._light(), random.uniform(0.4, 1.0)
        for index, t in enumerate(self._times):
            canvas = room.copy()
            for paint in painters:
                paint(canvas, index)
            lit = cv2.convertScaleAbs(
                cv2.GaussianBlur(canvas, (3, 3), softness), alpha=light[index]
            )
            noisy = cv2.add(lit, grain[index * 7 % 64 :][: camera.rows], dtype=cv2.CV_8U)
            yield Frame(float(t), np.asarray(noisy, np.uint8))

    def _painters(self, room: Pixels) -> list[Painter]:
        random = self._random
        if self._joints is None:
            return [_pick(random, NUISANCES)(random, self._camera, self._times)]
        clothes = 18 + 200 * random.random(4) ** np.array([1.6, 3, 1, 4])  # mostly dark
        painters: list[Painter] = [Figure(random, self._camera, self._joints, clothes).draw]
        if random.random() < 0.3:
            painters.append(self._furniture(room, self._joints))
        return painters

    def _furniture(self, room: Pixels, joints: Floats) -> Painter:
        """Hides the legs, or all of someone on the floor, near where the scene ends."""
        random = self._random
        x, _, z = joints[-1, PELVIS] + random.normal(0, 0.4, 3)
        reach, height = random.uniform(0.3, 1.0), random.uniform(0.3, 0.8)
        corners = np.array([(x - reach, height, z - 0.3), (x + reach, 0, z - 1)])
        (left, top, _), (right, bottom, _) = np.maximum(self._camera.project(corners), 0).astype(
            int
        )

        def paint(canvas: Pixels, _index: int) -> None:
            canvas[top:bottom, left:right] = room[top:bottom, left:right]

        return paint

    def _light(self) -> Floats:
        """Sometimes a lamp switches, at once or slowly, and best of all during a fall."""
        random = self._random
        if random.random() > 0.15:
            return np.ones(len(self._times))
        falls = [segment.start for segment in self.segments if segment.label == FALL]
        start = falls[0] + random.uniform(-0.3, 0.7) if falls else random.choice(self._times)
        levels = random.permutation([1, random.uniform(0.3, 0.8)])
        end = start + random.choice((0.01, 0.4, 1.0))
        return np.asarray(np.interp(self._times, (start, end), levels), float)

    def _in_view(self, joints: Floats) -> Floats:
        columns, rows, _ = np.moveaxis(self._camera.project(joints), -1, 0)
        inside = (columns > 0) & (columns < self._camera.columns)
        inside &= (rows > 0) & (rows < self._camera.rows)
        return np.asarray(inside.mean(axis=1), float)

    def _as_seen(self, segment: Segment, in_view: Floats) -> Segment:
        """What happens mostly out of the picture must not teach that leaving it is that action."""
        during = in_view[(self._times >= segment.start - 0.1) & (self._times <= segment.end + 0.1)]
        if segment.label == "walk" or (during.size and during.mean() > 0.5):
            return segment
        return Segment(segment.start, segment.end, UNSCORED)


def _pick(random: np.random.Generator, weights: Mapping[_Choice, float]) -> _Choice:
    shares = np.array(list(weights.values()))
    return list(weights)[random.choice(len(shares), p=shares / shares.sum())]


def _camera(random: np.random.Generator) -> Camera:
    columns, rows = _pick(random, {(288, 216): 6, (320, 180): 3.5, (200, 280): 0.5})
    height = random.uniform(0.7, 1.4) if random.random() < 0.4 else random.uniform(1.7, 3.0)
    distance = random.uniform(6, 12) if random.random() < 0.12 else random.uniform(2.1, 4.2)
    return Camera(
        columns, rows, height, distance, random.uniform(0.3, 1.15), random.uniform(50, 80)
    )


def _perform(random: np.random.Generator, camera: Camera) -> Actor:
    half_width = camera.distance_m * camera.columns / 2 / camera.focal

    def spot() -> tuple[float, float]:
        z = random.uniform(-0.25, 0.35) * min(camera.distance_m, 5)
        return random.uniform(-0.6, 0.6) * min(half_width, 3), z

    def doorway() -> tuple[float, float]:
        if random.random() < 0.5 and camera.distance_m < 5:  # under or past the camera
            return random.normal(0, 0.5), -camera.distance_m
        return random.choice((-1, 1)) * min(half_width + 0.6, 4), random.uniform(-1, 0.3)

    speed = random.uniform(0.45, 1.4)
    actor = Actor(
        random, *(doorway() if random.random() < 0.3 else spot()), random.uniform(0, math.tau)
    )
    falls = random.random() < 0.55
    for _ in range(random.integers(0, 2) if falls else random.integers(1, 3)):
        pauses = random.random() < 0.4
        actor.walk_to(*spot(), speed, halt=pauses or random.random() < 0.4)
        if pauses:
            routines.rest(actor, "stand")
        _pick(random, routines.DAILY)(actor)
    if not falls:
        actor.walk_to(*doorway(), speed * random.uniform(1, 1.5), halt=False)
        routines.rest(actor, UNSCORED if camera.distance_m > 5 else "empty", 1.5, 2)
        return actor

    in_stride = random.random() < 0.5
    if not actor.segments and random.random() < 0.2:
        routines.rest(actor, "stand", 0.2, 2)
    else:
        actor.walk_to(*spot(), speed, halt=not in_stride)
        if not in_stride:
            routines.rest(actor, "stand", 0.3, 3.5)
    _pick(random, routines.FALLS)(actor, random.uniform(0.7, 1.45))
    if random.random() < 0.2:
        routines.get_up(actor)
        actor.walk_to(*spot(), speed)
    return actor
