"""Draws thumbnails: a few moments of motion in reading order, and their PNG."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from penumbra.capture.frame import Pixels
from penumbra.privacy.salience_map import SalienceMap

ID_KEYWORD = "event_id"  #: of the PNG text chunk
_PANELS = 4  # two rows of two suit a phone's notification better than one long row
_PANEL_LONG_SIDE = 160
_LEVELS = 32
# Faint motion is brightened only so far, so that noise never becomes a full-strength picture.
_DIMMEST_PEAK = 64
_GUTTER = 2
_WHITE, _GREY = _LEVELS, _LEVELS + 1


def salience_strip(maps: Sequence[SalienceMap]) -> Image.Image:
    """Equal slices of the time that `maps` span, each marked with its seconds from the first."""
    start, end = maps[0].t, maps[-1].t
    step_s = (end - start) / _PANELS
    moments = [start + (index + 0.5) * step_s for index in range(_PANELS)]
    grids = [_motion_near(maps, t, step_s / 4) for t in moments]
    peak = max(_DIMMEST_PEAK, *(int(grid.max()) for grid in grids))
    size = fitted_size(maps[-1].aspect, _PANEL_LONG_SIDE)
    panels = [
        _panel(grid, peak, size, f"+{t - moments[0]:.1f} s")
        for grid, t in zip(grids, moments, strict=True)
    ]
    sheet = np.block([panels[:2], panels[2:]])
    image = Image.fromarray(np.pad(sheet, ((0, _GUTTER), (0, _GUTTER)), constant_values=_GREY))
    image.putpalette(_palette())
    return image


def fitted_size(aspect: float, long_side: int) -> tuple[int, int]:
    """(width, height) of a picture with this shape."""
    short_side = max(1, round(long_side / max(aspect, 1 / aspect)))
    return (long_side, short_side) if aspect >= 1 else (short_side, long_side)


def encode_png(image: Image.Image, event_id: str) -> bytes:
    text = PngImagePlugin.PngInfo()
    text.add_text(ID_KEYWORD, event_id)
    png = io.BytesIO()
    image.save(png, "PNG", pnginfo=text)
    return png.getvalue()


def _motion_near(maps: Sequence[SalienceMap], t: float, reach_s: float) -> Pixels:
    near = [each.grid for each in maps if abs(each.t - t) <= reach_s]
    grid: Pixels = np.max(near, axis=0) if near else min(maps, key=lambda m: abs(m.t - t)).grid
    return grid


def _panel(grid: Pixels, peak: int, size: tuple[int, int], caption: str) -> Pixels:
    smooth = cv2.resize(grid.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    panel = np.rint(np.clip(smooth / peak, 0, 1) * (_LEVELS - 1)).astype(np.uint8)
    cv2.putText(panel, caption, (4, 13), cv2.FONT_HERSHEY_PLAIN, 0.8, _WHITE)
    return np.pad(panel, ((_GUTTER, 0), (_GUTTER, 0)), constant_values=_GREY)


def _palette() -> bytes:
    ramp = np.linspace(0, 255, _LEVELS).astype(np.uint8)
    heat = cv2.applyColorMap(ramp, cv2.COLORMAP_INFERNO)[..., ::-1]
    return heat.tobytes() + bytes([255, 255, 255, 96, 96, 96])
