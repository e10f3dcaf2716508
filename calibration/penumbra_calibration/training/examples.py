"""Labelled windows, cut from clips by the same tracker that the node runs."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from penumbra.recognition.descriptor import LENGTH, Window
from penumbra.recognition.observation import FALL
from penumbra.recognition.windows import WindowBatch, WindowStream
from penumbra.vision.motion.salience_map import GRID
from penumbra_calibration.data.clip import NOBODY, UNSCORED, Clip, Maps
from penumbra_calibration.training.augment import augmented
from penumbra_calibration.training.company import companion, reflection

_BEFORE_IMPACT_S, _AFTER_IMPACT_S = 0.9, 0.15
_FALL_DOUBT_S = 0.4
_BYSTANDER_SHARE = 0.2
_COMPANION_SHARE = _REFLECTION_SHARE = 0.15
_KEPT_SHARE = {"walk": 0.5, "lie": 0.5, "sit": 0.7, NOBODY: 0.4}  # they would drown the rest


@dataclass(frozen=True, eq=False)
class Examples:
    descriptors: NDArray[np.float16]
    classes: NDArray[np.str_]
    clips: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.classes)

    def without(self, clip_names: Sequence[str]) -> Examples:
        """Their augmented copies go too."""
        rows = ~np.isin(self.clips, clip_names)
        return Examples(self.descriptors[rows], self.classes[rows], self.clips[rows])


def beats_of(maps: Maps) -> Iterator[WindowBatch]:
    stream = WindowStream()
    for salience in maps:
        yield from stream.push(salience)
    yield from stream.finish()


def collect(clips: Iterable[Clip], copies: Sequence[int]) -> Examples:
    """Copy 0 of a clip is the clip as it is. The others are augmented."""
    descriptors, classes, names = [], [], []
    for clip in clips:
        for copy in copies:
            random = np.random.default_rng([zlib.crc32(clip.maps.grids.tobytes()), copy])
            for window, name in _labelled(_movers(clip, copy, random)):
                if name and random.random() < _KEPT_SHARE.get(name, 1):
                    descriptors.append(window.descriptor.astype(np.float16))
                    classes.append(name)
                    names.append(clip.name)
    packed = np.array(descriptors, np.float16).reshape(-1, LENGTH)
    return Examples(packed, np.array(classes, str), np.array(names, str))


def _movers(clip: Clip, copy: int, random: np.random.Generator) -> list[Clip]:
    if not copy:
        return [clip]
    seen, lot = augmented(clip, random, mirror=copy % 2 == 1), random.random()
    if lot < _COMPANION_SHARE:
        return [seen, companion(seen, random)]
    return [seen, reflection(seen, random)] if lot > 1 - _REFLECTION_SHARE else [seen]


def _labelled(movers: Sequence[Clip]) -> Iterator[tuple[Window, str | None]]:
    """The windows of all movers seen together."""
    grids = np.max([mover.maps.grids for mover in movers], axis=0)
    for batch in beats_of(replace(movers[0].maps, grids=grids)):
        if len(movers) == 1:
            yield from _of_one(batch.windows, _class_at(movers[0], batch.moment))
            continue
        shares = {window: _shares(movers, window, batch.moment) for window in batch.windows}
        names = [_class_at(mover, batch.moment) for mover in movers]
        for index, name in enumerate(names):
            yield from _of_one([w for w in batch.windows if shares[w][index] >= 0.7], name)
        for window in batch.windows:
            if shares[window].max() < 0.7 and shares[window].any():  # one track holds both
                agreed = names[0] if len(set(names)) == 1 else None
                yield window, FALL if FALL in names else agreed


def _of_one(windows: Sequence[Window], name: str | None) -> Iterator[tuple[Window, str | None]]:
    """Labels say what the person does, and the person is taken to be what moves most."""
    if name is None or not windows:
        return
    person = max(windows, key=lambda window: window.mass)
    for window in windows:
        if window is person:
            yield window, name
        elif name == NOBODY or (
            window.mass < _BYSTANDER_SHARE * person.mass
            and not window.during.shared_area(person.during)
        ):
            yield window, NOBODY


def _shares(movers: Sequence[Clip], window: Window, moment: float) -> NDArray[np.float64]:
    """How much of the window's motion is each mover's."""
    left, top, right, bottom = (max(round(edge * GRID), 0) for edge in window.during.edges)
    first, last = np.searchsorted(movers[0].maps.times, (moment - 0.5, moment + 0.5))
    parts = (each.maps.grids[first:last, top : bottom + 1, left : right + 1] for each in movers)
    masses = np.array([np.square(part, dtype=float).sum() for part in parts])
    return np.asarray(masses / max(masses.sum(), 1))


def _class_at(clip: Clip, moment: float) -> str | None:
    for fall in clip.labelled(FALL):
        # Sets differ on when a fall begins, but agree on the impact.
        if fall.end - _BEFORE_IMPACT_S <= moment <= fall.end + _AFTER_IMPACT_S:
            return FALL
        start = min(fall.start, fall.end - _BEFORE_IMPACT_S)
        if start - _FALL_DOUBT_S <= moment <= fall.end + _AFTER_IMPACT_S + _FALL_DOUBT_S:
            return None
    for segment in clip.segments:
        if segment.start <= moment < segment.end:
            return None if segment.label == UNSCORED else segment.label
    return None
