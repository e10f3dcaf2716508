"""Follows each moving body, and keeps its own share of the last few seconds of salience."""

from __future__ import annotations

import itertools
import math
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.recognition import _kernel
from penumbra.recognition.blobs import Blob, extend_trail, find_blobs
from penumbra.recognition.shape import NO_SHAPE, cut_out
from penumbra.vision.motion.salience_map import GRID, RATE_HZ

WINDOW_STEPS = _kernel.WINDOW_STEPS  #: steps of salience that a track keeps
HISTORY_STEPS = _kernel.HISTORY_STEPS  #: steps of shape that it keeps
MOST_TRACKS = 12

_REACH_MARGIN = 0.03
_ACTIVE_STEPS = 5
_FORGOTTEN_STEPS = 120 * RATE_HZ  # someone who sits still stays the same person for this long
_ESTABLISHED_STEPS = 8
_LONGEST_SHARING_STEPS = 25
_PEER_MASS_SHARE = 0.25
_BLANK = np.zeros((GRID, GRID), np.uint8)
_NO_SHAPE = NO_SHAPE.packed()
_CELL_CENTRES = (np.arange(GRID) + 0.5) / GRID


@dataclass(eq=False)
class Track:
    number: int
    origin: Box
    box: Box  #: of its latest motion
    reach: Box  #: where its body may be: a still body shows only in parts
    mass: float = 0.0  #: of its recent motion, fading slowly
    strength: float = 0.0  #: its highest salience, fading as slowly
    still_steps: int = 0
    alone_steps: int = 0
    sharing_steps: int = 0
    maps: deque[NDArray[np.uint8]] = field(
        default_factory=lambda: deque([_BLANK] * WINDOW_STEPS, WINDOW_STEPS)
    )
    shapes: bytes = _NO_SHAPE * HISTORY_STEPS  #: each `Shape.packed`, oldest first

    @property
    def active(self) -> bool:
        return self.still_steps <= _ACTIVE_STEPS

    def claim(self, blob: Blob) -> float:
        """How likely the blob is this body: 0 if it is elsewhere."""
        box, reach = blob.box, self.reach
        if box.left - reach.right > _REACH_MARGIN or reach.left - box.right > _REACH_MARGIN:
            return 0.0
        if box.top - reach.bottom > _REACH_MARGIN or reach.top - box.bottom > _REACH_MARGIN:
            return 0.0
        if not (within := reach.grown(_REACH_MARGIN).overlap(box)):
            return 0.0
        # Weight keeps a faint reflection from taking over the person who comes near it.
        weight = math.sqrt(min(self.mass, blob.mass))
        return (self.box.iou(box) + 0.3 * within) * weight * (1 if self.active else 0.3)

    def follow(self, blob: Blob, grid: NDArray[np.uint8]) -> None:
        own, shape = cut_out(grid, blob.cells)
        self.maps.append(own)
        self.shapes = self.shapes[len(_NO_SHAPE) :] + shape.packed()
        pull = 0.15 * min(blob.mass / max(self.mass, blob.mass) * 2, 1)
        self.reach = self.reach.towards(blob.box, pull).union(blob.box)
        self.box = blob.box
        self.mass = max(blob.mass, 0.97 * self.mass)
        self.strength = max(shape.strength, 0.97 * self.strength)
        self.still_steps = 0

    def rest(self) -> None:
        if self.still_steps < HISTORY_STEPS:
            self.maps.append(_BLANK)
            self.shapes = self.shapes[len(_NO_SHAPE) :] + _NO_SHAPE
        self.strength *= 0.97
        self.still_steps += 1


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._numbers = itertools.count(1)
        self._trail = _BLANK

    def step(self, grid: NDArray[np.uint8], aspect: float) -> None:
        """Advance by a tenth of a second."""
        self._trail = extend_trail(self._trail, grid)
        blobs = find_blobs(self._trail, aspect)
        if not (blobs or self.tracks):
            return
        owners = self._match(blobs)
        moved: dict[Track, Blob] = {}
        for blob in blobs:
            moved.update(
                self._divide(blob, owners.get(blob) or self._new_track(blob), owners, aspect)
            )
        for track in self.tracks:
            if track in moved:
                track.follow(moved[track], grid)
            else:
                track.rest()
        kept = [track for track in self.tracks if track.still_steps < _FORGOTTEN_STEPS]
        kept.sort(key=lambda track: -track.mass / (1 + track.still_steps / RATE_HZ))
        self.tracks = kept[:MOST_TRACKS]

    def _match(self, blobs: list[Blob]) -> dict[Blob, Track]:
        claims = [(track.claim(blob), blob, track) for blob in blobs for track in self.tracks]
        owners: dict[Blob, Track] = {}
        for claim, blob, track in sorted(claims, key=lambda each: -each[0]):
            if claim and blob not in owners and track not in owners.values():
                owners[blob] = track
        return owners

    def _new_track(self, blob: Blob) -> Track:
        track = Track(next(self._numbers), blob.box, blob.box, blob.box, blob.mass)
        parent = max(self.tracks, key=lambda each: each.box.shared_area(blob.box), default=None)
        if parent and parent.active and parent.box.shared_area(blob.box) > blob.box.area / 2:
            # Two people part. Either may be falling, so both need the past that they shared.
            track.origin = parent.origin
            if blob.mass > _PEER_MASS_SHARE * parent.mass:
                track.maps, track.shapes = parent.maps.copy(), parent.shapes
        self.tracks.append(track)
        return track

    def _divide(
        self, blob: Blob, owner: Track, owners: dict[Blob, Track], aspect: float
    ) -> dict[Track, Blob]:
        """While two people overlap, each cell goes to the nearer."""
        peers = [
            track
            for track in self.tracks
            if track is not owner
            and track not in owners.values()
            and track.still_steps == 0
            and min(track.alone_steps, owner.alone_steps) >= _ESTABLISHED_STEPS
            and max(track.sharing_steps, owner.sharing_steps) < _LONGEST_SHARING_STEPS
            and _PEER_MASS_SHARE < track.mass / owner.mass < 1 / _PEER_MASS_SHARE
            and track.box.shared_area(blob.box) > track.box.area / 2
        ]
        if not peers:
            owner.alone_steps += 1
            owner.sharing_steps = 0
            return {owner: blob}

        sharers = [owner, *peers]
        nearest = np.argmin([_distances(track.box, aspect) for track in sharers], axis=0)
        shares = {}
        for index, track in enumerate(sharers):
            track.sharing_steps += 1
            cells = blob.cells & (nearest == index)
            if cells.any():
                left, top, width, height = np.divide(
                    cv2.boundingRect(cells.view(np.uint8)), GRID
                ).tolist()
                mass = blob.mass * float(cells.sum() / blob.cells.sum())
                shares[track] = Blob(Box(left, top, left + width, top + height), mass, cells)
        return shares


def _distances(box: Box, aspect: float) -> NDArray[np.float64]:
    """Squared, from each cell. People stand side by side, so height counts for less."""
    x, y = box.centre
    across, down = (_CELL_CENTRES - x) * aspect, (_CELL_CENTRES - y) * 0.4
    return np.asarray(across**2 + down[:, None] ** 2)
