"""Speed and memory, as ratios measured in one run. See docs/internals/performance.md."""

import penumbra  # noqa: F401 - it must come before NumPy, to keep BLAS to one thread
