"""Moves the figure through labelled actions, by key poses."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from penumbra_calibration.data.clip import Segment
from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.body import Floats, Pose

_STRIDE_M = 1.15
_ARMS = slice(Pose._fields.index("left_shoulder"), Pose._fields.index("legs_out"))
_LOOSENESS = np.array([0.5, 0.5, 1, 1, 1, 1.3, 1.3, 2.5, 2.5, 1.2, 2, 0.4])  # of each angle


class Actor:
    def __init__(self, random: np.random.Generator, x: float, z: float, heading: float) -> None:
        self.random = random
        self.t = 0.0
        self.x, self.z, self.heading = x, z, heading
        self.segments: list[Segment] = []
        self._pose = np.array(body.STANDING, float)
        self._seat = 0.0
        self._stride = random.uniform(0.55, 1.1)
        self._stoop = random.uniform(0, 25) * (random.random() < 0.4)
        self._times: list[float] = []
        self._keys: list[list[float]] = []
        self._key(gait=0, fidget=1)

    @property
    def pose(self) -> Pose:
        return Pose(*self._pose)

    @property
    def face_down(self) -> bool:
        return self.pose.pitch > 0

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def either_way(self) -> int:
        return int(self.random.choice((-1, 1)))

    @contextmanager
    def doing(self, label: str) -> Iterator[None]:
        start = self.t
        yield
        self.segments.append(Segment(start, self.t, label))

    def move(
        self,
        pose: Pose,
        seconds: float,
        *,
        ahead: float = 0,
        aside: float = 0,
        turn: float = 0,
        seat: float = 0,
        loose: float = 7,
    ) -> None:
        """Reach about that pose. `seat` holds the pelvis up, as a chair or a bed does."""
        self.t += seconds
        self.x += ahead * math.sin(self.heading) + aside * math.cos(self.heading)
        self.z += ahead * math.cos(self.heading) - aside * math.sin(self.heading)
        self.heading += math.radians(turn)
        self._pose = np.array(pose) + self.random.normal(0, loose, len(pose)) * _LOOSENESS
        self._seat = seat
        self._key(gait=0, fidget=1)

    def stay(self, state: str, seconds: float, fidget: float) -> None:
        with self.doing(state):
            for share in (0.25, 0.7, 0.05):
                self.t += share * seconds
                self._key(gait=0, fidget=fidget)

    def gesture(self, state: str, seconds: float) -> None:
        """Wave, reach or stretch, which is no action."""
        with self.doing(state):
            resting = self._pose.copy()
            for _ in range(3):
                self.t += seconds / 4
                self._pose[_ARMS] = self.random.uniform(0, (170, 170, 70, 100))
                self._key(gait=0, fidget=2)
            self.t += seconds / 4
            self._pose = resting
            self._key(gait=0, fidget=1)

    def walk_to(self, x: float, z: float, speed: float, *, halt: bool = True) -> None:
        distance = math.hypot(x - self.x, z - self.z)
        bearing = math.atan2(x - self.x, z - self.z)
        self.heading += (bearing - self.heading + math.pi) % math.tau - math.pi
        self._pose = np.array(body.STANDING._replace(spine=self._stoop), float)
        self._seat = 0
        with self.doing("walk"):
            for of_time, of_rest, gait in ((0.28, 0.2, 1), (0.48, 0.75, 1), (0.24, 1, not halt)):
                self.t += max(distance / speed, 0.9) * of_time
                self.x += (x - self.x) * of_rest
                self.z += (z - self.z) * of_rest
                self._key(gait=gait, fidget=1)

    def joints(self, times: Floats, stature: float) -> Floats:
        keyed = PchipInterpolator(self._times, np.array(self._keys))(np.minimum(times, self.t))
        poses, place, heading, gait, fidget = np.split(keyed, [12, 15, 16, 17], axis=1)
        travelled = np.cumsum(np.linalg.norm(np.diff(place, axis=0, prepend=place[:1]), axis=1))
        phase = travelled * math.tau / (_STRIDE_M * self._stride)
        swing, lift = np.sin(phase), np.cos(phase)
        steps = np.zeros_like(poses)
        steps[:, 1] = 2 * lift
        steps[:, 3:5] = np.stack([8 + 24 * swing, 8 - 24 * swing], axis=1)
        steps[:, 5:7] = 48 * np.maximum(np.stack([lift, -lift], axis=1), 0)
        steps[:, 7:9] = np.stack([-20 * swing, 20 * swing], axis=1)

        smoothing = 0.3 / (times[1] - times[0])
        drift = gaussian_filter1d(self.random.normal(size=poses.shape), smoothing, axis=0)
        drift *= 1.9 * math.sqrt(smoothing) * _LOOSENESS  # back to about one degree
        moving = poses + gait * self._stride * steps + fidget * drift
        return body.joints(moving, heading[:, 0], place, stature)

    def _key(self, gait: float, fidget: float) -> None:
        self._times.append(self.t)
        self._keys.append([*self._pose, self.x, self._seat, self.z, self.heading, gait, fidget])
