"""Waits that double, for whatever is tried again after a failure."""


class Backoff:
    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = first_s
        self._longest_s = longest_s
        self.failures = 0

    def next_s(self) -> float:
        """Count a failure, and return how long to wait."""
        self.failures += 1
        return doubled(self._first_s, self.failures, self._longest_s)

    def reset(self) -> None:
        self.failures = 0


def doubled(first_s: float, failures: int, longest_s: float) -> float:
    """Return the wait after so many failures in a row."""
    return min(first_s * 2.0 ** min(failures - 1, 64), longest_s)
