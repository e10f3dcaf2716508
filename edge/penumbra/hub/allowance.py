"""A limit on how often something may happen."""

from collections.abc import Callable, Hashable

_PRUNE_ABOVE = 10_000


class Allowance:
    """Lets each key have a burst, and then one more in every `every_s`."""

    def __init__(self, burst: int, every_s: float, clock: Callable[[], float]) -> None:
        self._burst = burst
        self._every_s = every_s
        self._clock = clock
        self._full_at: dict[Hashable, float] = {}

    def wait_s(self, key: Hashable) -> float:
        owed_s = self._full_at.get(key, 0) - self._clock()
        return max(0, owed_s - (self._burst - 1) * self._every_s - 1e-6)

    def take(self, key: Hashable) -> bool:
        if self.wait_s(key):
            return False
        now = self._clock()
        self._full_at[key] = max(self._full_at.pop(key, now), now) + self._every_s
        if len(self._full_at) > _PRUNE_ABOVE:
            del self._full_at[next(iter(self._full_at))]  # the longest unused
        return True

    def give_back(self, key: Hashable) -> None:
        if key in self._full_at:
            self._full_at[key] -= self._every_s
