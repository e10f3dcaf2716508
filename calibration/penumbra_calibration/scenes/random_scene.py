"""Training scenes, each drawn from a seed: cameras, falls and nuisances that real sets lack."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import NOBODY, STATES, UNSCORED, Segment
from penumbra_calibration.scenes.body import PELVIS, Floats
from penumbra_calibration.scenes.drawing import Camera, Figure, cluttered_room
from penumbra_calibration.scenes.nuisances import NUISANCES, Painter
from penumbra_calibration.scenes.plots import pick, takes

_NUISANCE_SHARE = 0.14
_NUISANCE_S = 14.0
_MOST_TAKES = 4  # until all actions are in the picture


class RandomScene:
    def __init__(self, seed: int) -> None:
        self._random = random = np.random.default_rng([seed, 1])
        self._camera = _camera(random)
        rate_hz = 5 if random.random() < 0.1 else 10
        self._joints: Floats | None = None
        if random.random() < _NUISANCE_SHARE:
            self._times = np.arange(0, _NUISANCE_S, 1 / rate_hz)
            self.segments: tuple[Segment, ...] = (Segment(0, _NUISANCE_S, NOBODY),)
            return
        for actor in islice(takes(random, self._camera), _MOST_TAKES):
            self._times = np.arange(0, actor.t, 1 / rate_hz)
            self._joints = actor.joints(self._times, random.uniform(0.88, 1.08))
            in_view = self._in_view(self._joints)
            self.segments = tuple(self._as_seen(each, in_view) for each in actor.segments)
            if not any(
                seen.label != acted.label and acted.label not in STATES
                for seen, acted in zip(self.segments, actor.segments, strict=True)
            ):
                break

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
            return [pick(random, NUISANCES)(random, self._camera, self._times)]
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
        if segment.label in ("walk", NOBODY) or (during.size and during.mean() > 0.5):
            return segment
        return Segment(segment.start, segment.end, UNSCORED)


def _camera(random: np.random.Generator) -> Camera:
    columns, rows = pick(random, {(288, 216): 6, (320, 180): 3.5, (200, 280): 0.5})
    height = random.uniform(0.7, 1.4) if random.random() < 0.35 else random.uniform(1.7, 3.0)
    distance = random.uniform(*pick(random, {(1.6, 2.4): 2, (2.4, 4.4): 7, (6, 12): 1}))
    return Camera(
        columns, rows, height, distance, random.uniform(0.3, 1.15), random.uniform(50, 80)
    )
