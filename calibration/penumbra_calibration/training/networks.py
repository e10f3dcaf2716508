"""Trains the small networks whose hidden layers become the metric."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from penumbra.recognition.hogs import Floats

#: Projected descriptors, and the number of each one's class.
Lot = tuple[Floats, NDArray[np.int64]]

_HIDDEN = (256, 64)
_WEIGHT_DECAY = 0.02
_BATCH = 256
_LEAST_UPDATES = 400  # small sets need more passes
_NOISE = 0.25
_DROPOUT = 0.1
_NOISE_ROWS = 4096


@dataclass(frozen=True)
class Course:
    passes: int
    first_rate: float


class Network:
    def __init__(self, centre: Floats, classes: int, seed: int) -> None:
        self._centre, self._classes = centre, classes
        self._random = np.random.default_rng(seed)
        self.model = MLPClassifier(
            _HIDDEN, alpha=_WEIGHT_DECAY, warm_start=True, shuffle=False, random_state=seed
        )

    def train(self, draw: Callable[[np.random.Generator], Lot], course: Course) -> None:
        """It goes on from what it has learnt before."""
        model, classes = self.model, np.arange(self._classes)
        if hasattr(model, "coefs_"):
            model.intercepts_[0] += self._centre @ model.coefs_[0]
        for done in range(course.passes):
            inputs, targets = draw(self._random)
            order = self._random.permutation(len(targets))
            batch = min(_BATCH, len(targets))
            model.set_params(
                batch_size=batch,
                max_iter=max(_LEAST_UPDATES * batch // (len(targets) * course.passes), 1),
                learning_rate_init=course.first_rate * (1 - done / (course.passes - 0.7)),
            )
            # A warm start needs the same classes every time, so each has one blank row.
            blanks = np.zeros((len(classes), inputs.shape[1]), np.float32)
            rows = np.vstack([blanks, self._spoilt(inputs[order] - self._centre)])
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # it stops early on purpose
                model.fit(rows, np.concatenate([classes, targets[order]]))
        model.intercepts_[0] -= self._centre @ model.coefs_[0]

    def _spoilt(self, inputs: Floats) -> Floats:
        """Noise keeps it from learning rooms by heart."""
        random, shape = self._random, (_NOISE_ROWS, inputs.shape[1])
        noise = random.standard_normal(shape, np.float32) * _NOISE
        kept = (random.random(shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        for start in range(0, len(inputs), _NOISE_ROWS):
            part = inputs[start : start + _NOISE_ROWS]
            part *= kept[: len(part)]
            part += noise[: len(part)]
        return inputs
