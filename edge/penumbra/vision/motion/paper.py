"""The `paper` profile: salience exactly as published, for comparison and never for a camera."""

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.vision.motion.entropy import weighted_entropy
from penumbra.vision.motion.salience_map import SIZE

_BLUR_SIGMA = 6


def paper_salience(previous: Pixels, current: Pixels) -> Pixels:
    """Entropy at the source's size, stretched to 0..255, blurred, then brought to 256x256."""
    entropy = weighted_entropy(previous, current).astype(np.float32)
    stretched = (entropy - entropy.min()) * (255 / max(float(np.ptp(entropy)), 1.0))
    blurred = cv2.GaussianBlur(stretched, (0, 0), _BLUR_SIGMA)
    return np.asarray(np.rint(cv2.resize(blurred, (SIZE, SIZE))), np.uint8)
