"""Draws the `pictogram` style: a standard figure on a coarse grid, over the zones' outlines.

It is given no picture and no box, so nothing of a body's size, shape or gait can reach it.
"""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from penumbra.thumbnails.strip import fitted_size

Point = tuple[float, float]
Finding = Literal[
    "on_floor", "on_furniture", "upright", "possible_fall", "cannot_tell", "out_of_view"
]

CELLS = 8  #: along each side of the picture
_CELLS_WITHOUT_ZONES = 3

_LONG_SIDE, _LEAST_WIDTH, _CAPTION_HEIGHT, _FIGURE = 320, 260, 62, 64  # pixels
_OVERSAMPLING = 2  # Pillow does not smooth lines
_BESIDE = 0.22  # of the picture's shorter side: about half a lying body
_PAPER, _ROOM, _INK, _ZONE, _ZONE_FILL = "#ffffff", "#f1efe9", "#1c1c1c", "#55677a", "#d5dfea"
_RED, _AMBER, _BLUE = "#c4161c", "#9a5b00", "#14508c"
_UNNAMED = {"rest": "a rest zone", "exit": "a door", "ignore": "an ignored zone"}


@dataclass(frozen=True)
class Outline:
    """A zone, with its corners in fractions of the picture."""

    name: str
    kind: str
    corners: tuple[Point, ...]


@dataclass(frozen=True)
class Pictogram:
    """All that the picture says."""

    finding: Finding
    cell: tuple[int, int] | None  #: column and row; None if no place is known
    outlines: tuple[Outline, ...]
    aspect: float

    @property
    def spot(self) -> Point | None:
        """Where the figure is drawn. A place tells of habits, so it is no finer than is of use."""
        if self.cell is None:
            return None
        if self._needs_no_place:
            return 0.5, 0.6
        point = _middle(self.cell, CELLS)
        if self.outlines:
            return point
        return _middle(cell_at(point, _CELLS_WITHOUT_ZONES), _CELLS_WITHOUT_ZONES)

    @property
    def caption(self) -> tuple[str, str]:
        """Such as ("On the floor", "beside bed")."""
        sign = _SIGNS[self.finding]
        if (spot := self.spot) is None:
            return sign.words, "place not known"
        if self._needs_no_place:
            return sign.words, "in the room"
        where = _nearest_zone(spot, self.outlines, self.aspect) or "where marked"
        return sign.words, where if sign.head else f"last seen {where}"

    @property
    def _needs_no_place(self) -> bool:
        """Nobody has to search for them, and no zone gives their place a meaning."""
        return self.finding == "upright" and not self.outlines


@dataclass(frozen=True)
class _Sign:
    """How a finding is shown. Points are in figure sizes from its middle."""

    words: str
    colour: str
    head: Point | None = None  #: without one, a question mark stands for the figure
    limbs: tuple[tuple[Point, ...], ...] = ()
    support: tuple[Point, ...] = ()


_SIGNS: dict[Finding, _Sign] = {
    "on_floor": _Sign(
        "On the floor",
        _RED,
        (-0.48, 0.03),
        (
            ((-0.27, 0.04), (0.06, 0.06), (0.56, 0.09)),
            ((-0.27, 0.09), (0.06, 0.09), (0.28, -0.12), (0.4, 0.06)),
        ),
        ((-0.64, 0.2), (0.64, 0.2)),
    ),
    "on_furniture": _Sign(
        "On a bed or seat",
        _BLUE,
        (-0.3, -0.36),
        (((-0.25, -0.16), (-0.12, 0.1), (0.42, 0.1)), ((-0.22, -0.13), (0.06, -0.06))),
        ((-0.46, -0.15), (-0.46, 0.42), (-0.46, 0.23), (0.5, 0.23), (0.5, 0.42)),
    ),
    "upright": _Sign(
        "Not on the floor",
        _BLUE,
        (0.0, -0.4),
        (
            ((0.0, -0.2), (0.0, 0.08), (-0.12, 0.46)),
            ((0.0, 0.08), (0.12, 0.46)),
            ((-0.21, 0.06), (0.0, -0.2), (0.21, 0.06)),
        ),
    ),
    "possible_fall": _Sign("Possible fall", _AMBER),
    "cannot_tell": _Sign("Cannot tell", _AMBER),
    "out_of_view": _Sign("Out of view", _AMBER),
}


def cell_at(point: Point, cells: int = CELLS) -> tuple[int, int]:
    """The column and row that hold a point, given in fractions of the picture."""
    column, row = (min(max(int(each * cells), 0), cells - 1) for each in point)
    return column, row


def draw_pictogram(pictogram: Pictogram) -> Image.Image:
    width, height = fitted_size(pictogram.aspect, _LONG_SIDE)
    canvas = _Canvas(max(width, _LEAST_WIDTH), height + _CAPTION_HEIGHT)
    left = (canvas.width - width) / 2

    def placed(point: Point) -> Point:
        return left + point[0] * width, point[1] * height

    canvas.polygon([placed(each) for each in ((0, 0), (1, 0), (1, 1), (0, 1))], _ROOM, _ROOM)
    for outline in pictogram.outlines:
        fill = _ZONE_FILL if outline.kind == "rest" else None
        canvas.polygon([placed(corner) for corner in outline.corners], fill, _ZONE)
    for outline in pictogram.outlines:
        xs, ys = zip(*map(placed, outline.corners), strict=True)
        canvas.text(((min(xs) + max(xs)) / 2, min(ys) + 12), _label(outline), 14, _ZONE)

    sign = _SIGNS[pictogram.finding]
    if spot := pictogram.spot:
        x, y = placed(spot)
        y -= 0.4 * _FIGURE if pictogram.finding == "upright" else 0  # the cell is of their feet
        reach = 0.66 * _FIGURE
        x, y = min(max(x, reach), canvas.width - reach), min(max(y, 34), height - 34)
        _draw_sign(canvas, sign, (x, y))
    finding, where = pictogram.caption
    canvas.text((canvas.width / 2, height + 20), finding, 26, sign.colour)
    canvas.text((canvas.width / 2, height + 46), where, 19, _INK)
    return canvas.finished()


def _draw_sign(canvas: "_Canvas", sign: _Sign, middle: Point) -> None:
    def placed(point: Point) -> Point:
        return middle[0] + _FIGURE * point[0], middle[1] + _FIGURE * point[1]

    if sign.head is None:
        canvas.disc(middle, 0.36 * _FIGURE, sign.colour)
        canvas.text(middle, "?", 36, _PAPER)
        return
    canvas.line([placed(point) for point in sign.support], 3, _INK)
    canvas.disc(placed(sign.head), 0.115 * _FIGURE, sign.colour)
    for limb in sign.limbs:
        canvas.line([placed(point) for point in limb], 0.12 * _FIGURE, sign.colour)


class _Canvas:
    """Draws smooth shapes, in the pixels of the finished picture."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), _PAPER)
        self._draw = ImageDraw.Draw(self._image)

    def polygon(self, corners: list[Point], fill: str | None, edge: str) -> None:
        self._draw.polygon(_enlarged(corners), fill)
        self.line([*corners, corners[0]], 2, edge)

    def disc(self, middle: Point, radius: float, colour: str) -> None:
        x, y = middle
        self._draw.ellipse(_enlarged([(x - radius, y - radius), (x + radius, y + radius)]), colour)

    def line(self, points: list[Point], thickness: float, colour: str) -> None:
        self._draw.line(_enlarged(points), colour, round(thickness * _OVERSAMPLING))
        for point in points:
            self.disc(point, thickness / 2 - 0.3, colour)

    def text(self, middle: Point, words: str, size: int, colour: str) -> None:
        """Shortened and moved as far as it takes to fit."""
        font = ImageFont.load_default(size * _OVERSAMPLING)
        room = self._image.width - 8 * _OVERSAMPLING
        while (length := font.getlength(words)) > room:
            words = f"{words[:-4]}..."
        [(x, y)], half = _enlarged([middle]), length / 2 + 4 * _OVERSAMPLING
        x = min(max(x, half), self._image.width - half)
        self._draw.text((x, y), words, colour, font, anchor="mm")

    def finished(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)


def _enlarged(points: list[Point]) -> list[Point]:
    return [(x * _OVERSAMPLING, y * _OVERSAMPLING) for x, y in points]


def _middle(cell: tuple[int, int], cells: int) -> Point:
    return (cell[0] + 0.5) / cells, (cell[1] + 0.5) / cells


def _nearest_zone(point: Point, outlines: tuple[Outline, ...], aspect: float) -> str | None:
    scale = np.array([aspect, 1]) / min(aspect, 1)

    def depth(outline: Outline) -> float:
        corners = (outline.corners * scale).astype(np.float32)
        return cv2.pointPolygonTest(corners, (point * scale).tolist(), measureDist=True)

    nearest = max(outlines, key=depth, default=None)
    if nearest is None or depth(nearest) < -_BESIDE:
        return None
    return f"{'at' if depth(nearest) >= 0 else 'beside'} {_label(nearest)}"


def _label(outline: Outline) -> str:
    """Its name without accents, or else its kind: Pillow's own font has little but ASCII."""
    typed = outline.name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("ß", "ss")
    letters = (c for c in unicodedata.normalize("NFKD", typed) if not unicodedata.combining(c))
    name = " ".join("".join(letters).split())
    return name if name and name.isascii() and name.isprintable() else _UNNAMED[outline.kind]
