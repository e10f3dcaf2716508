"""Smooth shapes and text, for the pictogram."""

from importlib.metadata import distribution

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

_OVERSAMPLING = 2  # Pillow does not smooth lines
_SMALLEST_SHARE = 0.6
#: Pillow's own font has no accents. Importing matplotlib would cost a node time and memory.
_FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"


class Canvas:
    """Places and sizes are in the pixels of the finished picture."""

    def __init__(self, width: int, height: int, paper: str) -> None:
        self._width = width
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), paper)
        self._font_file = str(distribution("matplotlib").locate_file(_FONT))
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

    def text(
        self,
        middle: Point,
        words: str,
        size: int,
        colour: str,
        *,
        within: tuple[float, float] | None = None,
        bold: bool = False,
    ) -> None:
        """Shrunk, shortened and moved as needed to stay `within` a left and a right edge."""
        left, right = within or (0, self._width)
        font = ImageFont.truetype(self._font_file, size * _OVERSAMPLING)
        fitting = (right - left - 10) * _OVERSAMPLING / max(font.getlength(words), 1)
        font = font.font_variant(size=int(font.size * min(max(fitting, _SMALLEST_SHARE), 1)))
        while (half := font.getlength(words) / _OVERSAMPLING / 2 + 4) > (right - left) / 2:
            words = f"{words[:-4]}..."
        [place] = _enlarged([(min(max(middle[0], left + half), right - half), middle[1])])
        self._draw.text(place, words, colour, font, "mm", stroke_width=bold * (size // 18))

    def finished(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)


def _enlarged(points: list[Point]) -> list[Point]:
    return [(x * _OVERSAMPLING, y * _OVERSAMPLING) for x, y in points]
