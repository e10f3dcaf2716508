"""A camera node that reports falls and daily actions without keeping or sending video."""

import os

# The node's matrices are tiny. BLAS threads would only spin, at several times the cost of the
# work, and this can be set only before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# ONNX Runtime would store a device id and report to its maker. Its API turns that off too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from penumbra.privacy.entropy import weighted_entropy

__all__ = ["weighted_entropy"]
