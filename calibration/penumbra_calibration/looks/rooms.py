"""Draws rooms with beds, sofas and chairs, which the real video has too few of."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra_calibration.scenes.body import Floats
from penumbra_calibration.scenes.drawing import Camera, cluttered_room, mottled, stroke

_TEXTURE = 64
#: Left, right, bottom, top, front and back, in metres; and whether it is soft.
_Part = tuple[float, float, float, float, float, float, bool]
_FACES = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5))


def cloth(random: np.random.Generator, level: float, size: int = _TEXTURE) -> Floats:
    """Plain, striped, checked or flowered, with folds."""
    ramp = np.arange(size) / size * math.tau * random.uniform(3, 16)
    stripes = np.sign(np.sin(ramp))[None] * np.ones((size, 1))
    flowers = np.tanh(3 * mottled(random, size, size, int(random.integers(10, 30))))
    pattern = (0, 0, stripes, (stripes + stripes.T) / 2, flowers)[random.integers(5)]
    folds = np.abs(mottled(random, size, size, int(random.integers(3, 9)))) - 0.8
    return level * (1 + random.uniform(0, 0.3) * pattern + random.uniform(0.02, 0.22) * folds)


def _quad(canvas: Pixels, corners: Floats, texture: Floats) -> None:
    size = len(texture)
    square = np.array([(0, 0), (size, 0), (size, size), (0, size)], np.float32) - 0.5
    left, top = np.maximum(corners[:, :2].min(axis=0), 0).astype(int)
    right, bottom = np.maximum(corners[:, :2].max(axis=0) + 1, 0).astype(int)
    part, outline = canvas[top:bottom, left:right], corners[:, :2] - (left, top)
    if not part.size:
        return
    warp = cv2.getPerspectiveTransform(square, outline.astype(np.float32))
    shades = texture.clip(0, 255).astype(np.uint8)
    drawn = cv2.warpPerspective(shades, warp, part.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.fillConvexPoly(np.zeros_like(part), outline.astype(np.int32), (1,))
    np.copyto(part, drawn, where=inside > 0)


def darken(canvas: Pixels, mask: Pixels, depth: float, softness: float) -> None:
    shade = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), softness)
    canvas[:] = canvas * (1 - depth * shade)


def bare_room(random: np.random.Generator, camera: Camera) -> Pixels:
    canvas = cluttered_room(random, camera.rows, camera.columns)
    level, kind = random.uniform(55, 200), random.integers(4)
    floor = level * (
        1 + 0.06 * mottled(random, 256, 256, 6) + 0.03 * mottled(random, 256, 256, 128)
    )
    step = int(random.integers(5, 26))
    if kind == 0:  # boards
        floor *= 1 + 0.07 * random.normal(size=256 // 5 + 1).repeat(5)[:256]
    elif kind == 1:  # tiles
        floor[::step] *= 0.8
        floor[:, ::step] *= 0.8
    back, front = random.uniform(1.3, 2.5), 0.8 - camera.distance_m
    _quad(canvas, camera.project(_level(0, (-6, 6), (front, back))), floor)
    if random.random() < 0.35:  # a rug
        x, z = random.normal(0, 0.6), random.uniform(-0.6, 0)
        rug = _level(0, (x - 1.1, x + 1.1), (z - 0.6, z + 0.7))
        _quad(canvas, camera.project(rug), cloth(random, random.uniform(50, 190)))
    return canvas


def _level(y: float, across: tuple[float, float], away: tuple[float, float]) -> Floats:
    (left, right), (near, far) = across, away
    return np.array([(left, y, far), (right, y, far), (right, y, near), (left, y, near)], float)


@dataclass(frozen=True)
class Furniture:
    """In its own frame its length runs along x, and its front faces the camera."""

    kind: str
    length: float
    depth: float
    height: float  #: of the seat or mattress
    turn: float
    parts: tuple[_Part, ...]

    @classmethod
    def random(cls, random: np.random.Generator) -> Furniture:
        kind = str(random.choice(("bed", "sofa", "armchair"), p=(0.5, 0.35, 0.15)))
        x = {"bed": 1.0, "sofa": random.uniform(0.8, 1.05), "armchair": 0.3}[kind]
        z = random.uniform(0.45, 0.8) if kind == "bed" else random.uniform(0.3, 0.42)
        y, legs = random.uniform(0.4, 0.65 if kind == "bed" else 0.48), random.uniform(0, 0.25)
        parts: list[_Part] = [
            (a - 0.03, a + 0.03, 0, legs, b - 0.03, b + 0.03, False)
            for a in (-x, x)
            for b in (-z, z)
        ]
        parts += [(-x, x, legs, y - 0.14, -z, z, random.random() < 0.5)]
        if kind == "bed":
            parts += [(-x - 0.05, -x, 0, y + random.uniform(0.2, 0.6), -z, z, False)]
            parts += [(x, x + 0.05, 0, y + random.uniform(-0.2, 0.3), -z, z, False)]
            parts += [(-x, x, y - 0.14, y, -z, z, True)]
        else:
            edges = np.linspace(-x, x, 2 if kind == "armchair" else random.integers(2, 5))
            top, arm = random.uniform(0.8, 1.0), y + random.uniform(0.1, 0.25)
            for a, b in zip(edges[:-1] + 0.01, edges[1:] - 0.01, strict=True):
                parts += [(a, b, legs, top, z, z + 0.2, True), (a, b, y - 0.14, y, -z, z, True)]
            parts += [(a, a + 0.2, legs, arm, -z, z + 0.2, True) for a in (-x - 0.2, x)]
        turn = random.uniform(0, math.tau) if kind == "bed" else random.normal(0, 0.6)
        return cls(kind, 2 * x, 2 * z, y, turn, tuple(parts))

    def at(self, x: float, y: float, z: float) -> Floats:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return np.array([x * cos + z * sin, y, z * cos - x * sin])

    def draw(self, canvas: Pixels, camera: Camera, random: np.random.Generator) -> None:
        x, z = self.length / 2 + 0.1, self.depth / 2 + 0.1
        foot = camera.project(np.array([self.at(*p) for p in _level(0, (-x, x), (-z, z))]))
        under = cv2.fillConvexPoly(np.zeros_like(canvas), foot[:, :2].astype(np.int32), (1,))
        darken(canvas, np.asarray(under, np.uint8), random.uniform(0.3, 0.7), 4)
        soft, hard = cloth(random, random.uniform(45, 215)), cloth(random, random.uniform(30, 130))
        eye = np.array([0, camera.height_m, -camera.distance_m])
        faces = []
        for left, right, low, high, front, back, padded in self.parts:
            ends = [
                self.at(a, b, c) for a in (left, right) for b in (low, high) for c in (front, back)
            ]
            corners = np.array(ends)
            for face in _FACES:
                middle = corners[list(face)].mean(axis=0)
                outwards = middle - corners.mean(axis=0)
                if outwards @ (eye - middle) > 0:
                    lit = 0.72 + outwards @ (0.12, 0.3, -0.05) / np.linalg.norm(outwards)
                    away = np.linalg.norm(corners.mean(axis=0) - eye) - 2 * (low + high)
                    faces.append((away, corners[list(face)], (soft if padded else hard) * lit))
        rim = np.minimum(np.arange(_TEXTURE), np.arange(_TEXTURE)[::-1]).clip(max=4) / 16 + 0.75
        for _, corners, texture in sorted(faces, key=lambda each: -each[0]):
            _quad(canvas, camera.project(corners), texture * np.outer(rim, rim))
        if self.kind != "armchair" and random.random() < 0.8:
            pillow = [self.at(0.22 - self.length / 2, self.height + 0.07, b) for b in (-0.15, 0.2)]
            first, last = camera.project(np.array(pillow))
            shade = random.uniform(90, 235)
            for radius, share in ((0.14, 0.75), (0.12, 0.9), (0.08, 1.0)):
                stroke(canvas, first, last, radius, shade * share)


def heap(canvas: Pixels, random: np.random.Generator, centre: Floats) -> Pixels:
    """Draws a blanket, a bag or a sleeping pet at a projected point, and gives its mask."""
    mask, length = np.zeros_like(canvas), random.choice((0.12, 0.2, 0.35, 0.55))
    spread = np.array([length, length * 0.35, 0]) * centre[2]
    for _ in range(random.integers(2, 7)):
        start, end = centre + random.uniform(-1, 1, (2, 3)) * spread
        stroke(mask, start, end, random.uniform(0.07, 0.1 + length / 4), 255)
    darken(canvas, np.roll(mask // 255, 3, axis=0), 0.4, 3)
    size = max(canvas.shape)
    texture = cloth(random, random.uniform(25, 210), size)[: len(canvas), : canvas.shape[1]]
    rounded = cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), 3)
    folds = np.abs(mottled(random, len(canvas), canvas.shape[1], 30)).clip(max=0.6)
    shades = texture * (0.35 + 0.35 * np.roll(rounded, -3, axis=0) + 0.5 * folds)
    canvas[:] = (canvas + (shades - canvas) * (mask / 255)).clip(0, 255)
    return mask
