"""Values that are each in range, but do not do what whoever set them meant."""

from collections.abc import Iterator, Sequence
from datetime import time
from itertools import combinations

from penumbra.care.zones import Zone
from penumbra.contract.language import later

_Point = tuple[float, float]
_Edge = tuple[_Point, _Point]


def find_mistakes(
    night: tuple[time, time], seen_by: time | None, zones: Sequence[Zone]
) -> Iterator[str]:
    """Each is a sentence for a carer, without its full stop."""
    begins, ends = night
    hours = {"begins": f"{begins:%H:%M}", "ends": f"{ends:%H:%M}"}
    if begins == ends:
        yield later(
            "The night begins and ends at {begins}, so no rule for the night ever applies", **hours
        )
    if seen_by is not None and _is_between(seen_by, begins, ends):
        yield later(
            "“Nobody up by” is {due}, but must be outside the night, "
            "which lasts from {begins} to {ends}",
            due=f"{seen_by:%H:%M}",
            **hours,
        )
    for zone in zones:
        if zone.up_by is not None and _is_between(zone.up_by, begins, ends):
            yield later(
                "“Up by” for the zone “{name}” is {due}, but must be outside the night, "
                "which lasts from {begins} to {ends}",
                name=zone.name,
                due=f"{zone.up_by:%H:%M}",
                **hours,
            )
        if _crosses_itself(zone.polygon):
            yield later(
                "The edges of the zone “{name}” cross. Its corners must be in order round the edge",
                name=zone.name,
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
