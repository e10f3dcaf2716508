"""Puts real people, and drawn ones, on the floor and on furniture in other rooms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra_calibration.looks.rooms import Furniture, bare_room, darken, heap
from penumbra_calibration.looks.stills import FLOOR, FURNITURE, UPRIGHT, Person, Still
from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.body import Floats
from penumbra_calibration.scenes.drawing import Camera, Figure

_LYING = (body.ON_BACK, body.ON_FRONT, body.ON_SIDE, body.even(-90, 55, 110, 0))
_DRAWN_POSES = {
    "long": _LYING,
    "low": (body.SEATED_ON_FLOOR, body.RECLINING, body.KNEELING, body.ON_ALL_FOURS),
    "seated": (body.SEATED, body.even(-25, 65, 60, 10, 50, spine=12)),
    "standing": (*[body.STANDING] * 4, body.STOOPING, body.PERCHING, body.SQUATTING),
}
_METRES = {"long": 1.55, "low": 0.95, "seated": 1.25, "standing": 1.65}


@dataclass(frozen=True)
class Surface:
    """A line in a real clip's picture, along which somebody could lie."""

    clip: str
    posture: str
    ends: tuple[float, float, float, float]


def _axis(mask: NDArray[np.bool_]) -> tuple[Floats, Floats, float, float]:
    """Its centre, its long direction, and its length along and across that."""
    points = np.argwhere(mask)[::3, ::-1].astype(float)
    centre = points.mean(axis=0)
    directions = np.linalg.eigh(np.cov(points.T))[1]
    across, along = np.ptp((points - centre) @ directions, axis=0)
    return centre, directions[:, 1] * np.sign(directions[0, 1] or 1), along, across


def _shape_of(person: Person) -> str | None:
    _, direction, along, across = _axis(person.mask)
    if person.posture == FLOOR:
        return "long" if along > 2.1 * across and direction[0] > 0.7 else "low"
    if person.label == "sit":
        return "seated"
    return "standing" if person.label in ("walk", "stand") and along > 2.4 * across else None


class Montage:
    def __init__(self, stills: Sequence[Still], random: np.random.Generator) -> None:
        self._stills, self._random = stills, random
        self._cut_outs: dict[str | None, list[Still]] = {shape: [] for shape in (*_METRES, None)}
        for still in stills:
            if still.people and still.people[0].distinct:
                self._cut_outs[_shape_of(still.people[0])].append(still)

    def on_surface(self, surface: Surface) -> Still:
        """A real person, lying in a real room."""
        random = self._random
        of_clip = [still for still in self._stills if still.clip == surface.clip]
        rows, columns = of_clip[0].picture.shape
        start, end = np.reshape(surface.ends, (2, 2)) * (columns, rows) + random.normal(
            0, 2, (2, 2)
        )
        line = np.zeros((rows, columns), np.uint8)
        cv2.line(line, start.astype(int).tolist(), end.astype(int).tolist(), (1,), 50)
        ground = min(
            random.permutation(np.array(of_clip)),
            key=lambda still: sum(int(line[each.mask].sum()) // 200 for each in still.people),
        )
        length = float(np.linalg.norm(end - start)) * random.uniform(0.85, 1.05)
        middle = (start + end) / 2 - (0, 0.09 * length)
        return self._paste(ground, "long", surface.posture, middle, length, end - start)

    def furnished(self, *, drawn: bool) -> Still:
        """A drawn room, with somebody on or beside its furniture, or nobody."""
        random = self._random
        high = random.random() < 0.65
        height = random.uniform(1.8, 2.9) if high else random.uniform(0.8, 1.6)
        camera = Camera(320, 240, height, random.uniform(2.8, 4.6), 0.5, random.uniform(55, 75))
        piece, canvas = Furniture.random(random), bare_room(random, camera)
        piece.draw(canvas, camera, random)
        # In front of the furniture, however it is turned.
        reach = abs(piece.at(piece.length / 2, 0, 0)[2]) + abs(piece.at(0, 0, piece.depth / 2)[2])
        beside = np.array([random.normal(0, 0.6), 0, -reach - random.uniform(0.2, 0.6)])
        still, lot = Still(canvas, (), frozenset()), random.random()

        def add(shape: str, posture: str, place: Floats, turn: float) -> Still:
            if drawn or not self._cut_outs[shape]:
                return self._draw(still, camera, shape, posture, place, turn)
            half = 0.8 * np.array([math.cos(turn), 0, -math.sin(turn)])
            lift = {"long": 0.12, "seated": 0.6 - place[1]}.get(shape, _METRES[shape] / 2 - 0.1)
            first, middle, last = camera.project(
                place + np.array([-half, 0 * half, half]) + (0, lift, 0)
            )
            length = middle[2] * _METRES[shape] * random.uniform(0.85, 1.05)
            if shape != "long":
                return self._paste(still, shape, posture, middle[:2], length)
            length = max(float(np.linalg.norm((last - first)[:2])), 0.65 * length)
            return self._paste(still, shape, posture, middle[:2], length, (last - first)[:2])

        if lot < 0.16:
            place = beside if random.random() < 0.7 else piece.at(0, piece.height, 0)
            mask = heap(canvas, random, camera.project(place))
            return replace(still, focus=Person(mask > 0, "").box)
        if lot < 0.42 and piece.kind != "armchair":
            shape = "low" if random.random() < 0.12 and piece.kind == "bed" else "long"
            return add(shape, FURNITURE, piece.at(0.05, piece.height, 0), piece.turn)
        if lot < 0.52:
            facing = piece.turn if math.cos(piece.turn) > 0 else piece.turn + math.pi
            edge = (0.2 - piece.depth / 2) * math.copysign(1, math.cos(piece.turn))
            along = random.uniform(-0.3, 0.3) * (piece.length - 0.6)
            return add("seated", FURNITURE, piece.at(along, piece.height, edge), facing)
        if lot < 0.62:
            return add("standing", UPRIGHT, beside, random.uniform(0, math.tau))
        if random.random() < 0.25:  # a helper
            helper = beside + np.array([random.choice((-1, 1)) * random.uniform(0.4, 1), 0, 0.15])
            still = add("standing", UPRIGHT, helper, random.uniform(0, math.tau))
        return add("low" if random.random() < 0.4 else "long", FLOOR, beside, random.normal(0, 0.6))

    def nobody(self) -> Still:
        """A real room with a heap on its floor, a beam of light, or somebody on television."""
        random = self._random
        ground = self._any([still for still in self._stills if not still.people])
        canvas, lot = ground.picture.copy(), random.random()
        rows, columns = canvas.shape
        if lot < 0.45:
            x, y = random.uniform((0.2, 0.6), (0.8, 0.9)) * (columns, rows)
            mask = heap(canvas, random, np.array([x, y, random.uniform(50, 100)]))
            return Still(canvas, (), ground.rooms, focus=Person(mask > 0, "").box)
        if lot < 0.6:
            x, y = random.uniform(0.2, 0.8, 2)
            down, across = np.ogrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j]
            width, height = random.uniform(0.04, 0.2), random.uniform(0.1, 0.35)
            beam = np.exp(-(((across - x) / width) ** 4) - ((down - y) / height) ** 4)
            lit = (canvas * (0.5 + random.uniform(0.4, 1) * beam)).clip(0, 255).astype(np.uint8)
            return Still(
                lit, (), ground.rooms, focus=Box(x - width, y - height, x + width, y + height)
            )
        shown = self._any([still for still in self._stills if still.people])
        width = int(random.uniform(0.16, 0.38) * columns)
        height = int(width * random.uniform(0.55, 0.75))
        left, top = (
            random.integers(3, columns - width - 3),
            random.integers(3, rows * 0.7 - height + 9),
        )
        bezel = int(random.integers(4))
        canvas[top - bezel : top + height + bezel, left - bezel : left + width + bezel] = 20
        screen = cv2.resize(shown.picture, (width, height), interpolation=cv2.INTER_AREA)
        canvas[top : top + height, left : left + width] = screen
        edges = np.multiply(shown.people[0].box.edges, (width, height) * 2) + (left, top) * 2
        focus = Box(*(edges / ((columns, rows) * 2)))
        return Still(canvas, (), ground.rooms | shown.rooms, focus=focus)

    def _any(self, stills: Sequence[Still]) -> Still:
        return stills[int(self._random.integers(len(stills)))]

    def _paste(
        self,
        ground: Still,
        shape: str,
        posture: str,
        middle: Floats,
        length: float,
        direction: Floats | None = None,
    ) -> Still:
        random = self._random
        # Someone upright, turned on their side, adds people and clothes that no fall shows.
        source = self._any(
            self._cut_outs["standing" if shape == "long" and random.random() < 0.3 else shape]
        )
        mask = source.people[0].mask
        centre, own, along, _ = _axis(mask)
        linear = np.diag([random.choice((-1.0, 1.0)), 1]) * length / along
        if direction is not None:
            slope = linear @ own
            turn = math.atan2(*direction[::-1]) - math.atan2(*slope[::-1])
            turn = (turn + math.pi / 2) % math.pi - math.pi / 2
            cos, sin = math.cos(turn), math.sin(turn)
            linear = np.array([[cos, -sin], [sin, cos]]) @ linear
        warp, size = np.column_stack([linear, middle - linear @ centre]), ground.picture.shape[::-1]
        tones = source.picture * random.uniform(0.7, 1.4)
        if random.random() < 0.22:  # under infrared light most clothes are pale
            tones = random.uniform(40, 110) + source.picture * random.uniform(0.8, 1.1)
        inner = cv2.erode(mask.view(np.uint8), np.ones((3, 3))).astype(np.float32)
        cover = cv2.warpAffine(cv2.GaussianBlur(inner, (3, 3), 0), warp, size)
        canvas = ground.picture.copy()
        darken(canvas, np.roll(cover > 0.5, 3, axis=0).view(np.uint8), random.uniform(0, 0.45), 3)
        canvas[:] = (canvas + (cv2.warpAffine(tones, warp, size) - canvas) * cover).clip(0, 255)
        return _with(ground, canvas, Person(cover > 0.5, posture), source.rooms)

    def _draw(
        self, ground: Still, camera: Camera, shape: str, posture: str, place: Floats, turn: float
    ) -> Still:
        random, poses = self._random, _DRAWN_POSES[shape]
        pose = poses[random.integers(len(poses))]
        heading = turn + math.pi
        if shape == "long":
            heading = turn + (0 if pose.roll else math.pi / 2) + math.pi * random.integers(2)
        elif shape == "low":
            heading = random.uniform(0, math.tau)
        loose = np.array(pose) + random.normal(0, 1, len(pose)) * (3, 3, 6, *[11] * 9)
        joints = body.joints(loose[None], np.array([heading]), np.add(place, (0, 0.1, 0))[None])
        canvas, mask = ground.picture.copy(), np.zeros_like(ground.picture)
        Figure(random, camera, joints, 18 + 200 * random.random(4) ** (1.6, 2, 1, 3)).draw(
            canvas, 0
        )
        Figure(random, camera, joints, np.full(4, 200.0)).draw(mask, 0)
        return _with(ground, canvas, Person(mask > 60, posture), frozenset())


def _with(ground: Still, canvas: Pixels, person: Person, rooms: frozenset[str]) -> Still:
    behind = (replace(each, mask=each.mask & ~person.mask) for each in ground.people)
    return Still(canvas, (person, *behind), ground.rooms | rooms)
