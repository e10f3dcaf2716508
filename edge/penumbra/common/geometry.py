"""Places in the picture, as fractions of its width and height from the top left corner."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def centre(self) -> tuple[float, float]:
        """As (x, y)."""
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def towards(self, other: Box, share: float) -> Box:
        """Each edge moved this share of the way to the other's."""
        edges = zip(self.edges, other.edges, strict=True)
        return Box(*(old + share * (new - old) for old, new in edges))

    def union(self, other: Box) -> Box:
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def shared_area(self, other: Box) -> float:
        # Called dozens of times a frame, and `min` and `max` would cost three times as much.
        left = self.left if self.left > other.left else other.left
        right = self.right if self.right < other.right else other.right
        if right <= left:
            return 0.0
        top = self.top if self.top > other.top else other.top
        bottom = self.bottom if self.bottom < other.bottom else other.bottom
        return (right - left) * (bottom - top) if bottom > top else 0.0

    def iou(self, other: Box) -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that lies in the larger."""
        shared = self.shared_area(other)
        return shared / min(self.area, other.area) if shared else 0.0

    def length(self, aspect: float) -> float:
        """Its longer side, in picture heights."""
        return max(self.height, self.width * aspect)

    def touches_edge(self) -> bool:
        """The sides or the bottom of the picture, or the black border that some cameras add."""
        return min(self.left, 1 - self.right, 1 - self.bottom) <= 0.05
