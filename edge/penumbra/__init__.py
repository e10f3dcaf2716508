"""A camera node that reports falls and daily actions without keeping or sending video.

The names in `__all__` are public; see docs/reference/python.md. All else is internal.
"""

import importlib
import os
from typing import TYPE_CHECKING

# The node's matrices are tiny. BLAS threads would only spin, at several times the cost of the
# work, and this can be set only before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# ONNX Runtime would store a device id and report to its maker. Its API turns that off too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from penumbra.api.descriptor import hogs
    from penumbra.api.detector import Detector
    from penumbra.api.event import Event
    from penumbra.api.files import analyze
    from penumbra.api.hiding import Anonymized, anonymize
    from penumbra.api.maps import Salience, salience
    from penumbra.api.version import __version__
    from penumbra.common.errors import InputError
    from penumbra.vision.motion.entropy import weighted_entropy

__all__ = [
    "Anonymized",
    "Detector",
    "Event",
    "InputError",
    "Salience",
    "__version__",
    "analyze",
    "anonymize",
    "hogs",
    "salience",
    "weighted_entropy",
]

# Each is loaded when it is first used, so that a running node holds none that it does not need.
_MODULES = {
    "Anonymized": "api.hiding",
    "Detector": "api.detector",
    "Event": "api.event",
    "InputError": "common.errors",
    "Salience": "api.maps",
    "__version__": "api.version",
    "analyze": "api.files",
    "anonymize": "api.hiding",
    "hogs": "api.descriptor",
    "salience": "api.maps",
    "weighted_entropy": "vision.motion.entropy",
}

if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of them

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
        return globals().setdefault(name, getattr(module, name))

    def __dir__():
        return sorted({*globals(), *__all__})
