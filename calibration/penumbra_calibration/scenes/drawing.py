"""A camera, a room and a figure, drawn in grey."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra_calibration.scenes.body import LIMBS, Floats

_SUBPIXEL_BITS = 3
_NEAREST_M = 0.35

_Point = Floats | list[float]  # lists are several times quicker to index


@dataclass(frozen=True)
class Camera:
    """It stands `distance_m` before the origin and looks along +z at a point above that."""

    columns: int
    rows: int
    height_m: float
    distance_m: float
    aim_height_m: float
    view_degrees: float

    @property
    def focal(self) -> float:
        return max(self.columns, self.rows) / 2 / math.tan(math.radians(self.view_degrees) / 2)

    def project(self, points: Floats) -> Floats:
        """The last axis goes from x, y, z to column, row and pixels a metre."""
        tilt = math.atan2(self.height_m - self.aim_height_m, self.distance_m)
        up, away = points[..., 1] - self.height_m, points[..., 2] + self.distance_m
        scale = self.focal / np.maximum(away * math.cos(tilt) - up * math.sin(tilt), _NEAREST_M)
        row = self.rows / 2 - (up * math.cos(tilt) + away * math.sin(tilt)) * scale
        return np.stack([self.columns / 2 + points[..., 0] * scale, row, scale], axis=-1)


def stroke(canvas: Pixels, start: _Point, end: _Point, radius_m: float, shade: float) -> None:
    """A rounded limb between two projected points."""
    unit = 1 << _SUBPIXEL_BITS
    ends = (int(start[0] * unit), int(start[1] * unit)), (int(end[0] * unit), int(end[1] * unit))
    thickness = max(round(radius_m * (start[2] + end[2])), 1)
    cv2.line(canvas, ends[0], ends[1], (shade,), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def mottled(random: np.random.Generator, rows: int, columns: int, cells: int) -> Floats:
    """Smooth noise of about unit size."""
    coarse = random.normal(size=(cells, cells))
    return np.asarray(cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC), float)


def cluttered_room(random: np.random.Generator, rows: int, columns: int) -> Pixels:
    level = random.uniform(70, 180)
    room = np.full((rows, columns), level)
    for _ in range(random.integers(6, 45)):
        top, left = random.integers(rows), random.integers(columns)
        height, width = (random.uniform(0.1, 0.6, 2) ** 2 * (rows, columns)).astype(int)
        room[top : top + height, left : left + width] = level + random.normal(0, 45)
    room += 14 * mottled(random, rows, columns, 4)
    room += random.uniform(0, 9) * mottled(random, rows, columns, 70)
    return np.asarray(cv2.GaussianBlur(np.clip(room, 16, 240), (0, 0), 0.7), np.uint8)


class Figure:
    """Draws joints as limbs with creases, which give moving clothes their inner edges."""

    def __init__(
        self, random: np.random.Generator, camera: Camera, joints: Floats, clothes: Floats
    ) -> None:
        self._points = camera.project(joints)
        lamp = np.array([random.normal(0, 0.6), -1, random.normal(0, 0.6)])
        self._shadow_points = camera.project(joints + joints[..., 1:2] * lamp)
        self._shadow = random.uniform(0, 0.22) * (random.random() < 0.7)
        self._build = random.uniform(0.9, 1.3)
        self._shades = [clothes[limb.cloth] + random.normal(0, 7) for limb in LIMBS]
        self._creases = random.uniform(0, 1, (len(LIMBS), 2, 2))
        self._crease_offsets = random.normal(0, 0.45, (len(LIMBS), 2, 2, 3)) * (1, 1, 0)
        self._crease_shades = random.normal(0, random.uniform(4, 28), (len(LIMBS), 2))
        self._starts, self._ends = np.array([(limb.start, limb.end) for limb in LIMBS]).T
        self._radii = np.array([limb.radius for limb in LIMBS]) * self._build

    def draw(self, canvas: Pixels, index: int) -> None:
        if self._shadow:
            self._draw_shadow(canvas, self._shadow_points[index])
        starts, ends = self._points[index, self._starts], self._points[index, self._ends]
        reach = (self._radii * starts[:, 2])[:, None, None, None]
        creases = starts[:, None, None] + self._creases[..., None] * (ends - starts)[:, None, None]
        creases += self._crease_offsets * reach
        bones, radii = np.stack([starts, ends], axis=1).tolist(), self._radii.tolist()
        for limb in np.argsort(starts[:, 2] + ends[:, 2]).tolist():
            shade, radius = self._shades[limb], radii[limb]
            stroke(canvas, bones[limb][0], bones[limb][1], radius, shade)
            if radius > 0.065:
                for (start, end), change in zip(
                    creases[limb].tolist(), self._crease_shades[limb].tolist(), strict=True
                ):
                    stroke(canvas, start, end, radius / 4, shade + change)

    def _draw_shadow(self, canvas: Pixels, points: Floats) -> None:
        shadow = np.zeros((canvas.shape[0] // 4, canvas.shape[1] // 4), np.uint8)
        for start, end in ((0, 3), (0, 6), (0, 13)):
            stroke(shadow, points[start] / 4, points[end] / 4, 0.12, 255 * self._shadow)
        soft = cv2.resize(cv2.blur(shadow, (3, 3)), canvas.shape[::-1])
        cv2.subtract(canvas, cv2.multiply(canvas, soft, scale=1 / 255), canvas)
