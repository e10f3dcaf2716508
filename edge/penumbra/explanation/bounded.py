"""Collections that stay within a size however long the video is, and still cover all of it."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Thinned(Generic[Item]):
    """Keeps every item until they outweigh the budget, then every second one, and so on."""

    def __init__(self, budget: int) -> None:
        self.offered = 0
        self._budget, self._weight, self._stride = budget, 0, 1
        self._kept: list[tuple[Item, int]] = []

    def __iter__(self) -> Iterator[Item]:
        return (item for item, _ in self._kept)

    @property
    def left_out(self) -> int:
        return self.offered - len(self._kept)

    def add(self, item: Item, weight: int = 1) -> None:
        if self.offered % self._stride == 0:
            self._kept.append((item, weight))
            self._weight += weight
        self.offered += 1
        while self._weight > self._budget and len(self._kept) > 1:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
            self._weight = sum(each for _, each in self._kept)


class Peaks:
    """The highest values in equal stretches of time, which grow so that no peak is lost."""

    def __init__(self, most_stretches: int, stretch_s: float) -> None:
        self.stretch_s = stretch_s
        self.values: dict[int, Sequence[float]] = {}  #: by the stretch's number
        self._most = most_stretches

    def add(self, t: float, values: Sequence[float]) -> None:
        while t / self.stretch_s >= self._most:
            finer, self.values, self.stretch_s = self.values, {}, 2 * self.stretch_s
            for number, each in finer.items():
                self._raise(number // 2, each)
        self._raise(int(t / self.stretch_s), values)

    def _raise(self, number: int, values: Sequence[float]) -> None:
        self.values[number] = list(map(max, self.values.get(number, values), values))
