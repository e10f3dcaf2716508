"""Things that move and are not people. Each returns a painter for one scene."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from penumbra.capture.frame import Pixels
from penumbra_calibration.scenes.body import Floats
from penumbra_calibration.scenes.drawing import Camera, cluttered_room, mottled, stroke

Painter = Callable[[Pixels, int], None]


def pet(random: np.random.Generator, camera: Camera, times: Floats) -> Painter:
    """It roams, rests, and jumps on and off furniture."""
    key_times, keys = [0.0], [np.array([random.normal(0, 1), random.choice((0, 0.6)), 0])]
    while key_times[-1] < times[-1]:
        here, step = keys[-1], random.normal(0, 1, 3) * (1, 0, 0.6) - keys[-1] * (0.5, 0, 0.5)
        choice = random.random()
        if choice < 0.45:
            height = 0 if here[1] else random.uniform(0.4, 1.3)
            there = here * (1, 0, 1) + 0.45 * step + (0, height, 0)
            seconds, pause = random.uniform(0.3, 0.8), random.uniform(0.1, 3)
        else:
            there, seconds, pause = here + step, random.uniform(0.7, 3), random.uniform(0.1, 1)
        key_times += [key_times[-1] + seconds, key_times[-1] + seconds + pause]
        keys += [there, there]
    path = PchipInterpolator(key_times, np.array(keys))
    length, girth = random.uniform(0.02, 0.25), random.uniform(0.07, 0.16)
    has_legs, shade = random.random() < 0.5, random.choice((25, 60, 200, 230))
    centre = np.add(path(times), (0, girth + 0.12 * has_legs, 0))
    speed = path.derivative()(times)
    axis = np.tile((length, 0.0, 0.0), (len(times), 1))
    axis[:, 1] = has_legs * length * np.tanh(speed[:, 1] * np.sign(speed[:, 0]) / 2)
    swing = 0.08 * np.sin(np.cumsum(np.abs(speed[:, 0])))[:, None] * (1, 0, 0) - (0, girth + 0.1, 0)
    front, back, front_paw, back_paw = (
        camera.project(centre + offset) for offset in (axis, -axis, axis + swing, swing - axis)
    )

    def paint(canvas: Pixels, index: int) -> None:
        stroke(canvas, front[index], back[index], girth, float(shade))
        if has_legs:
            stroke(canvas, front[index], front_paw[index], 0.025, float(shade))
            stroke(canvas, back[index], back_paw[index], 0.025, float(shade))

    return paint


def _patch(
    random: np.random.Generator, camera: Camera, height: float, width: float
) -> tuple[slice, slice, int, int]:
    rows, columns = int(height * camera.rows), int(width * camera.columns)
    top, left = random.integers(camera.rows - rows), random.integers(camera.columns - columns)
    return slice(top, top + rows), slice(left, left + columns), rows, columns


def curtain(random: np.random.Generator, camera: Camera, times: Floats) -> Painter:
    down, across, rows, columns = _patch(
        random, camera, random.uniform(0.35, 0.9), random.uniform(0.08, 0.35)
    )
    gusts = np.maximum(mottled(random, 1, len(times), 9)[0] + 0.5, 0) * random.uniform(1, 7)
    sway = gusts * np.sin(times * random.uniform(1.5, 6))
    hem = np.linspace(random.uniform(0, 1), 1, rows)[:, None]
    fold, depth, shade = random.uniform(0.15, 0.8), random.uniform(8, 45), random.uniform(70, 190)

    def paint(canvas: Pixels, index: int) -> None:
        canvas[down, across] = shade + depth * np.sin(
            fold * (np.arange(columns) + sway[index] * hem)
        )

    return paint


def television(random: np.random.Generator, camera: Camera, times: Floats) -> Painter:
    """Cuts between shots that pan in any direction."""
    width = random.uniform(0.12, 0.35)
    down, across, rows, columns = _patch(random, camera, width * random.uniform(0.6, 1), width)
    picture = cv2.resize(cluttered_room(random, 96, 96), (4 * columns, 4 * rows))
    shot = np.cumsum(random.random(len(times)) < random.uniform(0.02, 0.2))
    pans = random.normal(0, 3, (shot[-1] + 1, 2)) * (random.random((shot[-1] + 1, 1)) < 0.7)
    corners = np.cumsum(pans[shot], axis=0) + random.uniform(0, 999, pans.shape)[shot]

    def paint(canvas: Pixels, index: int) -> None:
        top, left = (corners[index] % (3 * rows, 3 * columns)).astype(int)
        canvas[down, across] = picture[top : top + rows, left : left + columns]

    return paint


def moth(random: np.random.Generator, camera: Camera, times: Floats) -> Painter:
    """Close to the lens and lit by it, so that it can look as large as a person."""
    turns = int(len(times) / random.uniform(1.5, 7))
    path = np.stack([mottled(random, 1, len(times), turns)[0] for _ in range(3)], axis=1)
    present = mottled(random, 1, len(times), 12)[0] > -0.3
    points = (path * (0.35, 0.35, 0.25) + (0.5, 0.5, 1)) * (camera.columns, camera.rows, 1)
    radius, streak = random.uniform(3, 26), random.uniform(0, 0.6)

    def paint(canvas: Pixels, index: int) -> None:
        if present[index]:
            tail = points[index] + streak * (points[max(index - 1, 0)] - points[index])
            stroke(canvas, points[index], tail, radius, 240)

    return paint


def smear(random: np.random.Generator, camera: Camera, times: Floats) -> Painter:
    """Lost packets: rows repeat downwards, or blocks slip, until the next key frame."""
    spoilt = mottled(random, 1, len(times), 20)[0] > 0.7
    first_rows = random.integers(int(camera.rows * 0.2), int(camera.rows * 0.9), len(times))
    slips = random.integers(-12, 13, len(times))
    streaks, hold = random.random() < 0.5, random.integers(1, 12)

    def paint(canvas: Pixels, index: int) -> None:
        if spoilt[index]:
            row = first_rows[index // hold]
            canvas[row:] = canvas[row] if streaks else np.roll(canvas[row:], slips[index], axis=1)

    return paint


NUISANCES: dict[Callable[[np.random.Generator, Camera, Floats], Painter], float] = {
    pet: 9,
    curtain: 1.5,
    television: 2,
    moth: 1.5,
    smear: 1,
}
