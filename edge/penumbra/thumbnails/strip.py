"""Draws thumbnails: a few moments of motion in reading order, and their PNG."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from penumbra.capture.frame import Pixels
from penumbra.deidentify.featureless import featureless
from penumbra.vision.motion.salience_map import SalienceMap

ID_KEYWORD = "event_id"  #: of the PNG text chunk
FAINTEST_MOTION = 16  #: in a salience map
_PANELS = 4  # two rows of two suit a phone's notification better than one long row
_PANEL_LONG_SIDE = 160
_LEVELS = 32
# Faint motion is brightened only so far, so that noise never becomes a full-strength picture.
_DIMMEST_PEAK = 64
_GUTTER = 2
_WHITE, _GREY = _LEVELS, _LEVELS + 1


def moments_of(maps: Sequence[SalienceMap]) -> list[float]:
    """The times that the panels show: the middles of equal slices."""
    step_s = (maps[-1].t - maps[0].t) / _PANELS
    return [maps[0].t + (index + 0.5) * step_s for index in range(_PANELS)]


def salience_strip(maps: Sequence[SalienceMap]) -> Image.Image:
    moments = moments_of(maps)
    grids = [_motion_near(maps, t, (moments[1] - moments[0]) / 4) for t in moments]
    peak = max(_DIMMEST_PEAK, *(int(grid.max()) for grid in grids))
    size = fitted_size(maps[-1].aspect, _PANEL_LONG_SIDE)
    panels = [(t, _heat(grid, peak, size)) for t, grid in zip(moments, grids, strict=True)]
    image = Image.fromarray(_sheet(panels, ink=_WHITE, gutter=_GREY))
    image.putpalette(_palette())
    return image


def picture_strip(pictures: Sequence[tuple[float, Pixels]]) -> Image.Image:
    """From a time and a BGR picture for each panel."""
    rgb = _sheet(pictures, ink=255, gutter=0)[..., ::-1]
    return Image.fromarray(rgb & 0xF8)  # 5 bits a colour halve the PNG


def panels_of(sheet: Pixels) -> list[Pixels]:
    """Cut a decoded thumbnail up again."""
    rows = np.split(sheet[:-_GUTTER, :-_GUTTER], 2)
    return [panel[_GUTTER:, _GUTTER:] for row in rows for panel in np.split(row, 2, axis=1)]


def fitted_size(aspect: float, long_side: int) -> tuple[int, int]:
    """(width, height) of a picture with this shape."""
    short_side = max(1, round(long_side / max(aspect, 1 / aspect)))
    return (long_side, short_side) if aspect >= 1 else (short_side, long_side)


def encode_png(image: Image.Image, event_id: str, style: str | None = None) -> bytes:
    text = PngImagePlugin.PngInfo()
    text.add_text(ID_KEYWORD, event_id)
    if style:
        text.add_text("style", style)
    png = io.BytesIO()
    image.save(png, "PNG", pnginfo=text)
    return png.getvalue()


def _motion_near(maps: Sequence[SalienceMap], t: float, reach_s: float) -> Pixels:
    near = [each.grid for each in maps if abs(each.t - t) <= reach_s]
    grid: Pixels = np.max(near, axis=0) if near else min(maps, key=lambda m: abs(m.t - t)).grid
    return grid


def _heat(grid: Pixels, peak: int, size: tuple[int, int]) -> Pixels:
    smooth = cv2.resize(featureless(grid).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return np.asarray(np.rint(np.clip(smooth / peak, 0, 1) * (_LEVELS - 1)), np.uint8)


def _sheet(panels: Sequence[tuple[float, Pixels]], *, ink: int, gutter: int) -> Pixels:
    """Two rows of two, each marked with its seconds from the first."""

    def edged(picture: cv2.typing.MatLike, before: int, after: int) -> Pixels:
        edges = before, after, before, after
        bordered = cv2.copyMakeBorder(picture, *edges, cv2.BORDER_CONSTANT, value=[gutter] * 3)
        return np.asarray(bordered, np.uint8)

    framed = [edged(panel, _GUTTER, 0) for _, panel in panels]
    for panel, (t, _) in zip(framed, panels, strict=True):
        caption = f"+{t - panels[0][0]:.1f} s"
        cv2.putText(panel, caption, (6, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.4, [ink] * 3)
    return edged(np.vstack([np.hstack(framed[:2]), np.hstack(framed[2:])]), 0, _GUTTER)


def _palette() -> bytes:
    ramp = np.linspace(0, 255, _LEVELS).astype(np.uint8)
    heat = cv2.applyColorMap(ramp, cv2.COLORMAP_INFERNO)[..., ::-1]
    return heat.tobytes() + bytes([255, 255, 255, 96, 96, 96])
