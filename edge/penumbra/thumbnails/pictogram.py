"""Draws the `pictogram` style: a title, a standard figure, and a mark among the zones' outlines.

It is given no picture and no box, so nothing of a body's size, shape or gait can reach it.
"""

import textwrap
import unicodedata
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from penumbra.contract.language import Language, later, tr_in
from penumbra.thumbnails.canvas import Canvas, Point
from penumbra.thumbnails.strip import encode_png

Finding = Literal[
    "on_floor", "on_furniture", "upright", "possible_fall", "cannot_tell", "out_of_view", "test"
]

CELLS = 8  #: along each side of the picture
_CELLS_WITHOUT_ZONES = 3

# In pixels. It is as wide as a phone's notification, and its shape does not follow the camera's.
_WIDTH, _HEIGHT, _BAND, _MARGIN = 480, 270, 58, 10
_PANEL, _FIGURE, _MARK = 200, 112, 14
_COLOURS = 64  # enough for smooth edges, at a third of the bytes
_BESIDE = 0.22  # of the picture's shorter side: about half a lying body
_PAPER, _ROOM, _INK, _ZONE, _ZONE_FILL = "#ffffff", "#f1efe9", "#1c1c1c", "#55677a", "#d5dfea"
_RED, _AMBER, _BLUE = "#c4161c", "#9a5b00", "#14508c"
_UNNAMED = {
    "rest": later("a rest zone"),
    "exit": later("a door"),
    "front_door": later("the front door"),
}
_END_OF_FONT = "\u0500"  # it has the Latin, Greek and Cyrillic letters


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
    title: str | None = None  #: of the situation, if the event has one
    language: Language = "en"

    @property
    def spot(self) -> Point | None:
        """Where the mark is drawn. A place tells of habits, so it is no finer than is of use."""
        if self.cell is None or self._needs_no_place:
            return None
        point = _middle(self.cell, CELLS)
        if self.outlines:
            return point
        return _middle(cell_at(point, _CELLS_WITHOUT_ZONES), _CELLS_WITHOUT_ZONES)

    @property
    def caption(self) -> tuple[str, str]:
        """Such as ("On the floor", "beside bed")."""
        return self.worded(_SIGNS[self.finding].words), self._where()

    def worded(self, english: str, **values: str) -> str:
        return tr_in(self.language, english, **values)

    def label(self, outline: Outline) -> str:
        """Its name, or its kind if the font lacks its letters."""
        name = " ".join(
            unicodedata.normalize("NFC", outline.name)
            .replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
            .split()
        )
        if name and max(name) < _END_OF_FONT and name.isprintable():
            return name
        return self.worded(_UNNAMED.get(outline.kind, later("a zone")))

    def _where(self) -> str:
        if self.finding == "test":
            return self.worded(later("nobody is shown"))
        if (spot := self.spot) is None:
            return self.worded(later("in the room") if self.cell else later("place not known"))
        where = self.worded(later("where marked"))
        if nearest := _nearest_zone(spot, self.outlines, self.aspect):
            outline, is_inside = nearest
            form = later("at {zone}") if is_inside else later("beside {zone}")
            where = self.worded(form, zone=self.label(outline))
        is_seen = _SIGNS[self.finding].head
        return where if is_seen else self.worded(later("last seen {where}"), where=where)

    @property
    def _needs_no_place(self) -> bool:
        """Nobody has to search for them, and no zone gives their place a meaning."""
        return self.finding == "upright" and not self.outlines


@dataclass(frozen=True)
class _Sign:
    """How a finding is shown. Points are in figure sizes from its middle."""

    words: str
    colour: str
    head: Point | None = None  #: without one, `symbol` stands for the figure
    limbs: tuple[tuple[Point, ...], ...] = ()
    support: tuple[Point, ...] = ()
    symbol: str = "?"


_SIGNS: dict[Finding, _Sign] = {
    "on_floor": _Sign(
        later("On the floor"),
        _RED,
        (-0.48, 0.03),
        (
            ((-0.27, 0.04), (0.06, 0.06), (0.56, 0.09)),
            ((-0.27, 0.09), (0.06, 0.09), (0.28, -0.12), (0.4, 0.06)),
        ),
        ((-0.64, 0.2), (0.64, 0.2)),
    ),
    "on_furniture": _Sign(
        later("On a bed or seat"),
        _BLUE,
        (-0.3, -0.36),
        (((-0.25, -0.16), (-0.12, 0.1), (0.42, 0.1)), ((-0.22, -0.13), (0.06, -0.06))),
        ((-0.46, -0.15), (-0.46, 0.42), (-0.46, 0.23), (0.5, 0.23), (0.5, 0.42)),
    ),
    "upright": _Sign(
        later("Not on the floor"),
        _BLUE,
        (0.0, -0.4),
        (
            ((0.0, -0.2), (0.0, 0.08), (-0.12, 0.46)),
            ((0.0, 0.08), (0.12, 0.46)),
            ((-0.21, 0.06), (0.0, -0.2), (0.21, 0.06)),
        ),
    ),
    "possible_fall": _Sign(later("Possible fall"), _AMBER),
    "cannot_tell": _Sign(later("Cannot tell"), _AMBER),
    "out_of_view": _Sign(later("Out of view"), _AMBER),
    "test": _Sign(later("This is a test"), _BLUE, symbol="i"),
}


def cell_at(point: Point, cells: int = CELLS) -> tuple[int, int]:
    """The column and row that hold a point, given in fractions of the picture."""
    column, row = (min(max(int(each * cells), 0), cells - 1) for each in point)
    return column, row


def pictogram_png(pictogram: Pictogram, event_id: str) -> bytes:
    picture = draw_pictogram(pictogram).quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    return encode_png(picture, event_id, "pictogram")


def draw_pictogram(pictogram: Pictogram) -> Image.Image:
    canvas, sign = Canvas(_WIDTH, _HEIGHT, _PAPER), _SIGNS[pictogram.finding]
    finding, where = pictogram.caption
    title = pictogram.worded(pictogram.title or sign.words)
    # Blue is calm, which an alert is not, even when the person is on their feet.
    band = _RED if sign.colour == _RED else _AMBER if pictogram.title else sign.colour
    canvas.polygon(_corners((0, 0), (_WIDTH, _BAND)), band, band)
    canvas.text((_WIDTH / 2, _BAND / 2), title, 40, _PAPER, bold=True)

    lines = textwrap.wrap(where, 16, max_lines=2, placeholder="...")
    rows = [] if finding == title else [(finding, sign.colour)]
    rows += [(line, _INK) for line in lines]
    top = _HEIGHT - _MARGIN - 27 * len(rows)
    _draw_sign(canvas, sign, (_PANEL / 2, (_BAND + top) / 2))
    for index, (words, colour) in enumerate(rows):
        middle = _PANEL / 2, top + 27 * index + 12
        canvas.text(middle, words, 23, colour, within=(0, _PANEL), bold=True)
    _draw_room(canvas, pictogram, sign.colour)
    return canvas.finished()


def _draw_room(canvas: Canvas, pictogram: Pictogram, colour: str) -> None:
    """The camera's view, with its zones and a mark where the person is."""
    most_width, most_height = _WIDTH - _PANEL - _MARGIN, _HEIGHT - _BAND - 2 * _MARGIN
    width = min(most_width, most_height * pictogram.aspect)
    height = width / pictogram.aspect
    left, top = _PANEL + (most_width - width) / 2, (_BAND + _HEIGHT - height) / 2

    def placed(point: Point) -> Point:
        return left + point[0] * width, top + point[1] * height

    canvas.polygon(_corners(placed((0, 0)), placed((1, 1))), _ROOM, _ZONE)
    within = _PANEL, _WIDTH
    if not pictogram.outlines:
        words = pictogram.worded(later("the camera's view"))
        canvas.text((left + width / 2, top + 11), words, 15, _ZONE, within=within)
    for outline in pictogram.outlines:
        fill = _ZONE_FILL if outline.kind == "rest" else None
        canvas.polygon([placed(corner) for corner in outline.corners], fill, _ZONE)
    for outline in pictogram.outlines:
        xs, ys = zip(*map(placed, outline.corners), strict=True)
        middle = (min(xs) + max(xs)) / 2, min(ys) + 12
        canvas.text(middle, pictogram.label(outline)[:16], 16, _INK, within=within)
    if spot := pictogram.spot:
        for share, ring in ((1.5, colour), (1.25, _PAPER), (0.95, colour)):
            canvas.disc(placed(spot), share * _MARK, ring)


def _corners(top_left: Point, bottom_right: Point) -> list[Point]:
    (left, top), (right, bottom) = top_left, bottom_right
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _draw_sign(canvas: Canvas, sign: _Sign, middle: Point) -> None:
    def placed(point: Point) -> Point:
        return middle[0] + _FIGURE * point[0], middle[1] + _FIGURE * point[1]

    if sign.head is None:
        canvas.disc(middle, 0.42 * _FIGURE, sign.colour)
        canvas.text(middle, sign.symbol, 70, _PAPER, bold=True)
        return
    canvas.line([placed(point) for point in sign.support], 4, _INK)
    canvas.disc(placed(sign.head), 0.115 * _FIGURE, sign.colour)
    for limb in sign.limbs:
        canvas.line([placed(point) for point in limb], 0.12 * _FIGURE, sign.colour)


def _middle(cell: tuple[int, int], cells: int) -> Point:
    return (cell[0] + 0.5) / cells, (cell[1] + 0.5) / cells


def _nearest_zone(
    point: Point, outlines: tuple[Outline, ...], aspect: float
) -> tuple[Outline, bool] | None:
    """Return it, and whether the point is inside it."""
    scale = np.array([aspect, 1]) / min(aspect, 1)

    def depth(outline: Outline) -> float:
        corners = (outline.corners * scale).astype(np.float32)
        return cv2.pointPolygonTest(corners, (point * scale).tolist(), measureDist=True)

    nearest = max(outlines, key=depth, default=None)
    if nearest is None or depth(nearest) < -_BESIDE:
        return None
    return nearest, depth(nearest) >= 0
