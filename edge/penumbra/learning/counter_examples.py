"""Points that a home adds to the model's space. Near them, a fall's score is lowered."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Model, ReferenceFalls
from penumbra.recognition.observation import DEFAULT_FALL_THRESHOLD, FALL

ALLOWED_LOSS = 0.02  #: of the reference falls, by all lessons together

_CLEAR_FALL = 0.7  # a reference that scores less is as easily lost by chance as by a lesson
# A point reaches about as far as its nearest falls, times the largest stretch that costs no more
# than one lesson's share. The limits are in typical distances between two falls.
_NEAR_FALLS = 5
_STRETCHES = (1.6, 1.4, 1.2, 1.0, 0.8, 0.0)
_LESSON_SHARE = 0.01
_LEAST_REACH, _MOST_REACH = 0.35, 1.0
_DOUBT = 1.6
_SILENT_WITHIN = 0.35  # of the reach; from there outwards the score comes back


@dataclass(frozen=True, eq=False)
class CounterExamples:
    model: Model
    falls: ReferenceFalls
    fall_shares: Floats  #: what is left of the score of each of their windows
    points: Floats
    reaches: Floats

    @classmethod
    def none(cls, model: Model) -> CounterExamples:
        carried = model.reference_falls
        clear = carried.scores.mean(axis=1) >= _CLEAR_FALL
        falls = ReferenceFalls(carried.scores[clear], carried.embedding[clear])
        points = np.zeros((0, falls.embedding.shape[-1]), np.float32)
        return cls(model, falls, np.ones_like(falls.scores), points, np.zeros(0, np.float32))

    @property
    def loss(self) -> float:
        """The share of the reference falls that the default threshold would no longer catch."""
        if len(self.fall_shares) < 2:
            return 1.0  # nothing shows that a lesson is safe
        left = (self.falls.scores * self.fall_shares).mean(axis=1)
        return float(np.mean(left < DEFAULT_FALL_THRESHOLD))

    def is_clear_fall(self, descriptors: Floats) -> bool:
        scores = self.model.classify(descriptors).scores[:, self.model.labels.index(FALL)]
        return bool(np.sort(scores)[-3:].mean() >= _CLEAR_FALL)

    def adding(self, descriptors: Floats, *, alarmed: bool) -> CounterExamples:
        falls = self.falls.embedding
        if len(falls) < 2:
            return self
        points = self.model.classify(descriptors).embedding
        # A carer may be wrong, and falls in one room are more alike than the references are. So
        # an alarm that looked like a clear fall silences its own motion and little else, and is
        # charged as if it reached further.
        narrow = alarmed and self.is_clear_fall(descriptors)
        apart = _distances(falls[:, 0], falls[:, 0])[np.triu_indices(len(falls), 1)]
        typical = max(float(np.median(apart)), 1e-3)
        away = _distances(falls.reshape(-1, points.shape[1]), points).reshape(
            *falls.shape[:2], len(points)
        )
        room = np.sort(away.min(axis=1), axis=0)[:_NEAR_FALLS].mean(axis=0)
        for stretch in _STRETCHES[-1:] if narrow else _STRETCHES:
            reaches = np.clip(stretch * room, _LEAST_REACH * typical, _MOST_REACH * typical)
            charged = reaches * (_DOUBT if narrow else 1)
            wider = replace(
                self,
                fall_shares=np.minimum(self.fall_shares, _share_left((away / charged).min(axis=2))),
                points=np.vstack([self.points, points]),
                reaches=np.append(self.reaches, reaches),
            )
            if wider.loss <= min(self.loss + _LESSON_SHARE, ALLOWED_LOSS):
                break
        return wider

    def nearest(self, embedding: Floats) -> int:
        """The point that lowers one window's score most."""
        return int((_distances(embedding[None], self.points) / self.reaches).argmin())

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
