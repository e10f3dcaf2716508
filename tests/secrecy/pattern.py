"""A pattern to plant in a camera's view, and a search for it in any bytes."""

import base64
import re
import zlib
from contextlib import suppress

import cv2
import numpy as np

# Flat blocks on JPEG's own grid come through compression almost unchanged.
_BLOCK = 8
_SHADES = np.random.default_rng(6).integers(30, 226, (5, 38)).astype(np.uint8)
_FRAME_WIDTH = 320
_BYTES_PER_ROW = (320, 3 * 320, 256, 160, 3 * 160, 80)  # the sizes that pictures have in the node


def planted(picture):
    blocks = np.kron(_SHADES, np.ones((_BLOCK, _BLOCK), np.uint8))
    picture = picture.copy()
    picture[: blocks.shape[0], : blocks.shape[1]] = blocks
    return picture


def pictures_in(data):
    """The PNGs and JPEGs that start anywhere in `data`, as grey."""
    for start in re.finditer(b"\x89PNG|\xff\xd8\xff", data):
        encoded = np.frombuffer(data[start.start() :], np.uint8)
        if (picture := cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)) is not None:
            yield picture


def holds_pattern(data):
    """As raw rows, or in a picture file; plain, deflated or in base64."""
    return any(
        _holds_rows(form) or any(map(_shows_pattern, pictures_in(form))) for form in _forms(data)
    )


def _forms(data):
    yield data
    for text in re.findall(rb"[A-Za-z0-9+/]{200,}", data):
        # Filled up, not cut short: a JPEG without its last bytes may not decode.
        yield base64.b64decode(text + b"A" * (-len(text) % 4))
    for start in re.finditer(b"\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08", data):
        with suppress(zlib.error):
            yield zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data[start.start() :])


def _holds_rows(data):
    stream = np.frombuffer(data, np.uint8)[None]
    return any(
        _best_match(stream, _scaled(_SHADES[2:3], row_bytes, rows=1)) > 0.95
        for row_bytes in _BYTES_PER_ROW
    )


def _shows_pattern(picture):
    """As the whole picture, or as one of a thumbnail's panels."""
    for width in (picture.shape[1], 160):
        rows = max(round(len(_SHADES) * _BLOCK * width / _FRAME_WIDTH), 1)
        if _best_match(picture, _scaled(_SHADES, width, rows)) > 0.7:
            return True
    return False


def _scaled(shades, frame_width, rows):
    columns = max(round(shades.shape[1] * _BLOCK * frame_width / _FRAME_WIDTH), 1)
    return cv2.resize(shades, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)


def _best_match(picture, template):
    if picture.shape[0] < template.shape[0] or picture.shape[1] < template.shape[1]:
        return 0
    return cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED).max()
