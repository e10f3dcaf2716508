"""Reads people and their postures from the encoder's tokens, by two small linear layers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.vision.bodies.encoder import PATCHES, Tokens
from penumbra.vision.bodies.scene import Look

SHIPPED = Path(__file__).with_name("head.npz")
FLOOR, FURNITURE, UPRIGHT, NOBODY = range(4)

Floats = NDArray[np.float32]

_FEWEST_PATCHES = 3
_FAINTEST = -2.0  # a patch so faint is theirs only if it joins surer ones
_FINE = 4  # steps to a patch, in a person's box
_SURE = 0.8


@dataclass(frozen=True, eq=False)
class Head:
    """Reads people and postures from tokens. The last row of each layer is its bias."""

    person: Floats  #: from a patch's token to whether it shows a person
    posture: Floats  #: from `pooled` to floor, furniture, upright and nobody

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Head:
        with np.load(path) as arrays:
            return cls(arrays["person"], arrays["posture"])

    def save(self, path: Path) -> None:
        np.savez(path, person=self.person, posture=self.posture)

    def person_logits(self, tokens: Tokens) -> Floats:
        """For each patch; above 0, it shows a person."""
        return np.asarray(tokens[1:] @ self.person[:-1] + self.person[-1], np.float32)

    def read(
        self, tokens: Tokens, t: float, square: Box, focus: Box | None, *, clear: bool
    ) -> list[Look]:
        """One look at `focus`; without one, a look for each person in the square."""
        logits = self.person_logits(tokens)
        faint = (logits > _FAINTEST).view(np.uint8).reshape(PATCHES, PATCHES)
        count, parts = cv2.connectedComponents(faint, connectivity=4)
        regions = (parts.ravel() == number for number in range(1, count))
        groups = [region for region in regions if logits[region].max() > 0]
        if focus is None:
            found = [group for group in groups if (logits[group] > 0).sum() >= _FEWEST_PATCHES]
            looks = [self._look(tokens, logits, group, t, square, clear) for group in found]
            return [look for look in looks if look.person >= 0.5]
        within = _patches_in(focus, square)
        theirs = within
        if (within & (logits > 0)).any():
            # A silhouette may have been a limb alone, or two people.
            mass = np.where(within, logits.clip(0), 0)
            most = max(mass[group].sum() for group in groups)
            theirs = np.any([group for group in groups if mass[group].sum() >= 0.4 * most], axis=0)
        theirs = self._without_helper(tokens, logits, theirs)
        look = self._look(tokens, logits, theirs, t, square, clear)
        return [look if look.person >= 0.5 else replace(look, box=focus, cut_off=False)]

    def _without_helper(
        self, tokens: Tokens, logits: Floats, patches: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Somebody who stands over a person on the floor must not outvote them."""
        each = tokens[1:] @ self.posture[:-2] + self.posture[-1]
        person, low = patches & (logits > 0), each[:, :NOBODY].argmax(axis=1) == FLOOR
        down, rest = person & low, person & ~low
        if min(down.sum(), rest.sum()) <= _FEWEST_PATCHES:
            return patches
        # The legs of whoever stands are low too, but lie wholly below the rest of them.
        columns, others = (each.reshape(PATCHES, PATCHES).any(axis=0) for each in (down, rest))
        if (columns & ~others).sum() < 2 or columns.sum() < 3:
            return patches
        on_floor = self._classify(tokens, logits, down)[FLOOR] > _SURE
        return (
            down if on_floor and self._classify(tokens, logits, rest)[UPRIGHT] > _SURE else patches
        )

    def _classify(self, tokens: Tokens, logits: Floats, patches: NDArray[np.bool_]) -> Floats:
        votes = pooled(tokens, logits, patches) @ self.posture[:-1] + self.posture[-1]
        odds = np.exp(votes - votes.max()) + 1e-6
        return np.asarray(odds / odds.sum(), np.float32)

    def _look(
        self,
        tokens: Tokens,
        logits: Floats,
        patches: NDArray[np.bool_],
        t: float,
        square: Box,
        clear: bool,
    ) -> Look:
        postures = self._classify(tokens, logits, patches)[:NOBODY]
        floor, furniture, upright = (postures / postures.sum()).tolist()
        box = _box_of(_weights(logits - _FAINTEST, patches), square)
        return Look(
            t,
            float(postures.sum()),
            floor,
            furniture,
            upright,
            box,
            clear,
            _is_cut_off(box, square),
        )


def pooled(tokens: Tokens, logits: Floats, patches: NDArray[np.bool_]) -> Floats:
    """The mean token of those patches that most show a person, and how surely the best do."""
    weights = _weights(logits, patches)
    sureness = np.sort(logits[patches])[-_FEWEST_PATCHES:].mean().clip(-4, 6)
    return np.append(weights @ tokens[1:] / weights.sum(), 6 * sureness).astype(np.float32)


def _weights(logits: Floats, patches: NDArray[np.bool_]) -> Floats:
    return np.asarray(((0.5 + 0.5 * np.tanh(logits / 2)) ** 2 + 1e-6) * patches, np.float32)


def _patches_in(focus: Box, square: Box) -> NDArray[np.bool_]:
    steps = (np.arange(PATCHES) + 0.5) / PATCHES
    x, y = focus.centre
    across = np.abs(square.left + steps * square.width - x)
    down = np.abs(square.top + steps * square.height - y)
    columns = across <= max(focus.width / 2 + square.width / PATCHES / 3, across.min())
    rows = down <= max(focus.height / 2 + square.height / PATCHES / 3, down.min())
    return np.asarray(np.outer(rows, columns).ravel(), np.bool_)


def _box_of(shares: Floats, square: Box) -> Box:
    side = PATCHES * _FINE
    fine = cv2.resize(shares.reshape(PATCHES, PATCHES), (side, side))
    left, top, width, height = cv2.boundingRect((fine >= 0.45 * fine.max()).view(np.uint8))
    shares_of_square = np.array([left, top, left + width, top + height]) / side
    edges = shares_of_square * ((square.width, square.height) * 2) + (square.left, square.top) * 2
    return Box(*edges.clip(0, 1).tolist())


def _is_cut_off(box: Box, square: Box) -> bool:
    """At a side of the crop that is not also the picture's edge."""
    if max(square.width, square.height) >= 0.99:
        return False
    pairs = zip(box.edges, square.edges, strict=True)
    return any(abs(own - side) < 0.005 and 0.02 < side < 0.98 for own, side in pairs)
