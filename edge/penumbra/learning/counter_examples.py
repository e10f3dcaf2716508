from __future__ import annotations

import numpy as np

from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Answer, Model

ALLOWED_LOSS = 0.02


class CounterExamples:
    def __init__(self, model: Model, points: Floats | None = None) -> None:
        self._model, self._points = model, points
        self.loss = 0.0

    def adding(self, descriptors: Floats) -> CounterExamples:
        points = self._model.classify(descriptors).embedding
        if self._points is not None:
            points = np.vstack([self._points, points])
        return CounterExamples(self._model, points)

    def share_left(self, answer: Answer) -> Floats:
        if self._points is None:
            return np.ones(len(answer.scores), np.float32)
        far = np.linalg.norm(answer.embedding[:, None] - self._points, axis=2).min(axis=1)
        return (far / answer.distances[:, 0] * 2 - 1).clip(0, 1)
