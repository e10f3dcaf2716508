"""Splits a file into views wherever the camera or the light changes: its first reading."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from penumbra.anonymizer.across_cuts import share_still_people
from penumbra.anonymizer.background import Background
from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.capture.frame import Pixels
from penumbra.deidentify.difference import Reference

_MOST_SAMPLES = 64
_ANCHOR_S = 0.5  # frames are compared with one up to this old, which also catches a slow change
_MOMENT_S = 0.5  # in which a walker leaves their own outline
_SHORTEST_S, _FEWEST_FRAMES = 1.0, 5  # to learn a background from


@dataclass(frozen=True)
class View:
    """A run of frames in which the camera and the light hold still."""

    frame_count: int
    background: Background | None  #: None where the view never settles


def survey(pictures: Iterable[tuple[float, Pixels]], finder: PersonFinder | None) -> Iterator[View]:
    """Views that add up to all the (time, picture) pairs. At most two are held at once."""
    previous: tuple[_FrameRun, Background] | None = None
    unsettled = 0
    for run in _runs(pictures):
        if not run.is_settled:
            unsettled += run.frame_count
            continue
        background = Background(run.samples, run.near_ends, finder)
        if previous:
            earlier_run, earlier = previous
            share_still_people(earlier, earlier_run.samples[-1], background, run.samples[0])
            yield View(earlier_run.frame_count, earlier)
        if unsettled:
            yield View(unsettled, None)
        previous, unsettled = (run, background), 0
    if previous:
        yield View(previous[0].frame_count, previous[1])
    if unsettled:
        yield View(unsettled, None)


class _FrameRun:
    """Keeps a bounded, even sample of a run of frames, with its first and its last."""

    def __init__(self, t: float, picture: Pixels) -> None:
        self.frame_count = 1
        self._start = self._end = t
        self._kept = [picture]
        self._last = picture
        self._stride = 1
        self._after_first = self._before_last = self._marked = picture
        self._marked_t = t

    def add(self, t: float, picture: Pixels) -> None:
        if self.frame_count % self._stride == 0:
            self._kept.append(picture)
        if len(self._kept) > _MOST_SAMPLES:
            self._kept, self._stride = self._kept[::2], self._stride * 2
        if t - self._marked_t >= _MOMENT_S:
            if self._marked_t == self._start:
                self._after_first = picture
            self._before_last, self._marked, self._marked_t = self._marked, picture, t
        self.frame_count += 1
        self._end, self._last = t, picture

    @property
    def samples(self) -> list[Pixels]:
        return self._kept if self._kept[-1] is self._last else [*self._kept, self._last]

    @property
    def near_ends(self) -> tuple[Pixels, Pixels]:
        return self._after_first, self._before_last

    @property
    def is_settled(self) -> bool:
        return self.frame_count >= _FEWEST_FRAMES and self._end - self._start >= _SHORTEST_S


def _runs(pictures: Iterable[tuple[float, Pixels]]) -> Iterator[_FrameRun]:
    stream = iter(pictures)
    if (first := next(stream, None)) is None:
        return
    run, anchor_t, anchor = _FrameRun(*first), first[0], Reference(first[1])
    for t, picture in stream:
        is_cut = anchor.compare(picture).is_upheaval
        if is_cut:
            yield run
            run = _FrameRun(t, picture)
        else:
            run.add(t, picture)
        if is_cut or t - anchor_t >= _ANCHOR_S:
            anchor_t, anchor = t, Reference(picture)
    yield run
