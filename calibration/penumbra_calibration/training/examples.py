"""Labelled windows, cut from clips by the same tracker that the node runs."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from penumbra.recognition.descriptor import LENGTH
from penumbra.recognition.observation import FALL
from penumbra.recognition.windows import Beat, WindowStream
from penumbra_calibration.data.clip import UNSCORED, Clip, Maps
from penumbra_calibration.training.augment import augmented

NOBODY = "empty"

_BEFORE_IMPACT_S, _AFTER_IMPACT_S = 0.9, 0.15
_FALL_DOUBT_S = 0.4
_BYSTANDER_SHARE = 0.2
_KEPT_SHARE = {"walk": 0.5, "lie": 0.5, "sit": 0.7, NOBODY: 0.4}  # they would drown the rest


@dataclass(frozen=True, eq=False)
class Examples:
    descriptors: NDArray[np.float16]
    classes: NDArray[np.str_]
    clips: NDArray[np.str_]

    def without(self, clip_names: Sequence[str]) -> NDArray[np.intp]:
        """The rows that come from other clips, augmented copies included."""
        return np.flatnonzero(~np.isin(self.clips, clip_names))


def beats_of(maps: Maps) -> Iterator[Beat]:
    stream = WindowStream()
    for salience in maps:
        yield from stream.push(salience)
    yield from stream.finish()


def collect(clips_and_copies: Sequence[tuple[Clip, int]]) -> Examples:
    """Each clip counts that many times: once as it is, then augmented."""
    descriptors, classes, names = [], [], []
    for clip, copies in tqdm(clips_and_copies, "Windows", unit="clip", leave=False):
        random = np.random.default_rng(zlib.crc32(clip.maps.grids.tobytes()))
        for copy in range(copies):
            seen = augmented(clip, random, mirror=copy % 2 == 1) if copy else clip
            for descriptor, name in _labelled(seen):
                if random.random() < _KEPT_SHARE.get(name, 1):
                    descriptors.append(descriptor)
                    classes.append(name)
                    names.append(clip.name)
    packed = np.array(descriptors, np.float16).reshape(-1, LENGTH)
    return Examples(packed, np.array(classes, str), np.array(names, str))


def _labelled(clip: Clip) -> Iterator[tuple[NDArray[np.float16], str]]:
    """Labels say what the person does, and the person is taken to be what moves most."""
    for beat in beats_of(clip.maps):
        name = _class_at(clip, beat.moment)
        if name is None or not beat.windows:
            continue
        person = max(beat.windows, key=lambda window: window.mass)
        for window in beat.windows:
            if window is person:
                yield window.descriptor.astype(np.float16), name
            elif name == NOBODY or (
                window.mass < _BYSTANDER_SHARE * person.mass
                and not window.during.shared_area(person.during)
            ):
                yield window.descriptor.astype(np.float16), NOBODY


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
