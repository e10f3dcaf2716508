"""Walking frames and wheelchairs, which move with a person until the person leaves them."""

from itertools import pairwise

import numpy as np

from penumbra.capture.frame import Pixels
from penumbra_calibration.scenes.body import PELVIS, Floats
from penumbra_calibration.scenes.drawing import Camera, stroke
from penumbra_calibration.scenes.nuisances import Painter

_LEFT_HIP, _RIGHT_HIP = 4, 11

#: Two ends (aside, up and ahead of the floor under the pelvis), and a radius.
_Bar = tuple[tuple[float, float, float], tuple[float, float, float], float]


def _frame_bars(with_seat: bool) -> list[_Bar]:
    bars: list[_Bar] = [((-0.27, 0.8, 0.6), (0.27, 0.8, 0.6), 0.018)]
    for x in (-0.27, 0.27):
        corners = [(x, 0.0, 0.15), (x, 0.85, 0.25), (x, 0.85, 0.55), (x, 0.0, 0.7)]
        bars += [(start, end, 0.018) for start, end in pairwise(corners)]
    return [*bars, ((-0.17, 0.5, 0.5), (0.17, 0.5, 0.5), 0.11)] if with_seat else bars


def _wheelchair_bars() -> list[_Bar]:
    bars: list[_Bar] = [
        ((0, 0.5, -0.25), (0, 0.8, -0.28), 0.19),
        ((0, 0.36, -0.1), (0, 0.36, 0.2), 0.1),
    ]
    turns = np.linspace(0, 2 * np.pi, 7)
    for x in (-0.3, 0.3):
        rim = [(x, 0.3 + 0.3 * np.sin(turn), 0.3 * np.cos(turn) - 0.1) for turn in turns]
        bars += [(start, end, 0.022) for start, end in pairwise(rim)]
    return bars


def aid(
    random: np.random.Generator, camera: Camera, joints: Floats, let_go: int, *, wheelchair: bool
) -> Painter:
    """From frame `let_go` on it stays, rolls off or, if it is a walking frame, may tip over."""
    bars = _wheelchair_bars() if wheelchair else _frame_bars(random.random() < 0.5)
    ends = np.array([bar[:2] for bar in bars])
    steps = np.arange(len(joints))
    held = joints[np.minimum(steps, let_go)]
    aside = (held[:, _RIGHT_HIP] - held[:, _LEFT_HIP]) * (1, 0, 1)
    aside /= np.linalg.norm(aside, axis=1, keepdims=True) + 1e-9
    ahead = np.cross(aside, (0, 1, 0))
    loose = np.clip((steps - let_go) / random.uniform(7, 16), 0, 1)[:, None]
    rolled = random.uniform(0, 0.8) * (random.random() < 0.5) * (-1 if wheelchair else 1)
    tips = not wheelchair and let_go < len(joints) - 1 and random.random() < 0.3
    tilt = loose**2 * tips * random.choice((-1.5, 1.5))
    up = np.cos(tilt) * (0, 1, 0) + np.sin(tilt) * aside
    across = np.cos(tilt) * aside - np.sin(tilt) * (0, 1, 0)
    origin = held[:, PELVIS] * (1, 0, 1) + rolled * loose * ahead
    placed = np.einsum("bek,fkd->fbed", ends, np.stack([across, up, ahead], axis=1))
    placed[..., 1] = np.abs(placed[..., 1])
    points = camera.project(placed + origin[:, None, None]).tolist()
    shade = float(random.choice((25, 50, 90, 200)))

    def paint(canvas: Pixels, index: int) -> None:
        for (start, end), (_, _, radius) in zip(points[index], bars, strict=True):
            stroke(canvas, start, end, radius, shade)

    return paint
