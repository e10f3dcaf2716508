"""The fixed-point entropy kernel of `firmware/`, on NumPy arrays."""

import numpy as np
from numpy.typing import NDArray

from penumbra.vision import _kernel

UNITS_PER_BIT = 4096

_PATHS = ("portable", "avx2", "neon")  # in the order of pn_path

#: The paths that this processor can run. The last is the fastest, and the default.
AVAILABLE_PATHS = tuple(name for i, name in enumerate(_PATHS) if _kernel.path_available(i))
FASTEST = _PATHS.index(AVAILABLE_PATHS[-1])  #: as `_kernel` takes it


def weighted_entropy(
    previous: NDArray[np.uint8], current: NDArray[np.uint8], *, path: str = AVAILABLE_PATHS[-1]
) -> NDArray[np.uint16]:
    """Eq. 4 of the salience paper for two grey frames of one shape, in 1/4096 bit.

    All seven thresholds count, and the result is neither scaled nor blurred.
    """
    for frame in (previous, current):
        if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8:
            raise TypeError("frames must be NumPy arrays of uint8")
    if previous.ndim != 2 or previous.shape != current.shape:
        raise ValueError(
            f"frames must be grey and of one shape, not {previous.shape} and {current.shape}"
        )
    if path not in AVAILABLE_PATHS:
        raise ValueError(f"this processor runs {', '.join(AVAILABLE_PATHS)}, not {path!r}")
    previous, current = np.ascontiguousarray(previous), np.ascontiguousarray(current)
    entropy = _kernel.weighted_entropy(previous, current, current.shape[1], _PATHS.index(path))
    return np.frombuffer(entropy, np.uint16).reshape(current.shape)
