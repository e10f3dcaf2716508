"""The paper's weighted entropy in its literal FFT form: what the kernel is checked against."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import fft2

THRESHOLDS = (2, 4, 8, 16, 32, 64, 128)


def reference_entropy(
    previous: NDArray[np.uint8], current: NDArray[np.uint8]
) -> NDArray[np.float64]:
    """Eq. 1 to 4, in bits."""
    difference = current.astype(np.float64) - previous
    weighted = np.zeros(difference.shape)
    for threshold in THRESHOLDS:
        kept = np.where(np.abs(difference) > threshold, difference, 0.0)
        blocks = sliding_window_view(np.pad(kept, 1), (3, 3))
        power = np.abs(fft2(blocks)) ** 2 / 9
        total = power.sum(axis=(2, 3), keepdims=True)
        share = np.divide(power, total, out=np.zeros_like(power), where=total > 0)
        bits = np.log2(share, out=np.zeros_like(share), where=share > 0)
        weighted -= threshold * (share * bits).sum(axis=(2, 3))
    return weighted / sum(THRESHOLDS)
