"""Values that are each in range, but do not do what whoever set them meant."""

from collections.abc import Iterator, Sequence
from datetime import time
from itertools import combinations

from penumbra.care.zones import Zone

_Point = tuple[float, float]
_Edge = tuple[_Point, _Point]


def find_mistakes(
    night: tuple[time, time], seen_by: time | None, zones: Sequence[Zone]
) -> Iterator[str]:
    """Each is a sentence for a carer, without its full stop."""
    begins, ends = night
    if begins == ends:
        yield f"The night begins and ends at {begins:%H:%M}, so no rule for the night ever applies"
    deadlines = [("“Nobody up by”", seen_by)]
    deadlines += [(f"“Up by” for the zone “{zone.name}”", zone.up_by) for zone in zones]
    for name, due in deadlines:
        if due is not None and _is_between(due, begins, ends):
            yield (
                f"{name} is {due:%H:%M}, but must be outside the night, "
                f"which lasts from {begins:%H:%M} to {ends:%H:%M}"
            )
    for zone in zones:
        if _crosses_itself(zone.polygon):
            yield (
                f"The edges of the zone “{zone.name}” cross. "
                "Its corners must be in order round the edge"
            )


def _is_between(moment: time, begins: time, ends: time) -> bool:
    return begins <= moment < ends if begins <= ends else not ends <= moment < begins


def _crosses_itself(polygon: Sequence[_Point]) -> bool:
    # A corner given twice in a row, such as the first again at the end, is harmless.
    edges = [(a, b) for a, b in zip(polygon, [*polygon[1:], polygon[0]], strict=True) if a != b]
    return any(
        _meet(edges[first], edges[second])
        for first, second in combinations(range(len(edges)), 2)
        if second - first not in (1, len(edges) - 1)
    )


def _meet(one: _Edge, other: _Edge) -> bool:
    boxes_overlap = all(
        min(a[axis] for a in near) <= max(b[axis] for b in far)
        for axis in (0, 1)
        for near, far in ((one, other), (other, one))
    )
    return boxes_overlap and _straddles(one, other) and _straddles(other, one)


def _straddles(edge: _Edge, line: _Edge) -> bool:
    (x0, y0), (x1, y1) = line
    start, end = ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in edge)
    return start * end <= 0
