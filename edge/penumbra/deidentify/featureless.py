"""Takes the features out of a head that moves close to the lens, before salience is shown."""

import cv2
import numpy as np

from penumbra.capture.frame import Pixels

_HOLLOW = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))  # cells of a salience grid


def featureless(grid: Pixels) -> Pixels:
    """With hollows filled. Hair, eyes and mouth stir more than cheeks, which draws a rough face."""
    # Padded with stillness, or the gap between a body and the picture's edge would fill too.
    margin = len(_HOLLOW)
    filled = cv2.morphologyEx(np.pad(grid, margin), cv2.MORPH_CLOSE, _HOLLOW)
    return np.ascontiguousarray(filled[margin:-margin, margin:-margin], np.uint8)
