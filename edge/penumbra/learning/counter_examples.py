"""Points that a home adds to the model's space. Near them, a fall's score is lowered."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Model

ALLOWED_LOSS = 0.02  #: of the reference falls, by all lessons together

# How far a point acts, in typical distances between two falls. A lesson gets the widest reach
# that costs no more than its share, so that one lesson leaves room for the next.
_REACHES = (0.7, 0.5, 0.35)
_LESSON_SHARE = 0.005
_SILENT_WITHIN = 0.35  # of the reach; from there outwards the score comes back
# The threshold can be changed at any time, so the loss is the worst over all that are of use.
_THRESHOLDS = np.arange(0.3, 0.81, 0.05)


@dataclass(frozen=True, eq=False)
class CounterExamples:
    model: Model
    points: Floats
    reaches: Floats
    reference_shares: Floats  #: what is left of the score of each window of each reference fall

    @classmethod
    def none(cls, model: Model) -> CounterExamples:
        falls = model.reference_falls
        points = np.zeros((0, falls.embedding.shape[-1]), np.float32)
        return cls(model, points, np.zeros(0, np.float32), np.ones_like(falls.scores))

    @property
    def loss(self) -> float:
        """The share of the reference falls that would no longer be caught."""
        scores = self.model.reference_falls.scores
        if len(scores) < 2:
            return 1.0 if len(self.points) else 0.0  # nothing shows that a lesson is safe
        before, after = (
            (each.mean(axis=1)[:, None] >= _THRESHOLDS).sum(axis=0)
            for each in (scores, scores * self.reference_shares)
        )
        return float(((before - after) / np.maximum(before, 1)).max())

    def adding(self, descriptors: Floats) -> CounterExamples:
        points = self.model.classify(descriptors).embedding
        falls = self.model.reference_falls.embedding
        apart = _distances(falls[:, 0], falls[:, 0])
        typical = float(np.median(apart[apart > 1e-2])) if (apart > 1e-2).any() else 1.0
        nearest = _distances(falls.reshape(-1, points.shape[1]), points).min(axis=1)
        for reach in (typical * each for each in _REACHES):
            shares = _share_left(nearest / reach).reshape(self.reference_shares.shape)
            wider = replace(
                self,
                points=np.vstack([self.points, points]),
                reaches=np.append(self.reaches, np.full(len(points), reach, np.float32)),
                reference_shares=np.minimum(self.reference_shares, shares),
            )
            if wider.loss <= min(self.loss + _LESSON_SHARE, ALLOWED_LOSS):
                break
        return wider

    def share_left(self, embedding: Floats) -> Floats:
        """Of each window's fall score."""
        if not len(self.points):
            return np.ones(len(embedding), np.float32)
        return _share_left((_distances(embedding, self.points) / self.reaches).min(axis=1))


def _share_left(reaches_away: Floats) -> Floats:
    shares = (reaches_away - _SILENT_WITHIN) / (1 - _SILENT_WITHIN)
    return np.asarray(shares.clip(0, 1), np.float32)


def _distances(rows: Floats, columns: Floats) -> Floats:
    squared = np.square(rows).sum(axis=1)[:, None] + np.square(columns).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(squared - 2 * rows @ columns.T, 0)), np.float32)
