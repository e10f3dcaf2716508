"""The falls that a model carries, by which a node checks that a lesson does not blind it."""

import numpy as np

from penumbra.recognition.model import ReferenceFalls
from penumbra.recognition.observation import FALL
from penumbra_calibration.training.classifier import Classifier
from penumbra_calibration.training.examples import Examples

_WINDOWS = 3  # as many as an alarm averages
_MOST_FALLS = 300


def reference_falls(classifier: Classifier, unseen: Examples) -> ReferenceFalls:
    """The best windows of each clip's fall. Windows that were trained on would score too well."""
    scores, embedding = [], []
    knn, falling = classifier.knn(), unseen.classes == FALL
    names = np.unique(unseen.clips[falling]) if FALL in classifier.labels else np.array([])
    for name in np.random.default_rng(0).permutation(names)[:_MOST_FALLS]:
        points = classifier.metric(unseen.descriptors[falling & (unseen.clips == name)])
        if len(points) >= _WINDOWS:
            own = knn.predict(points)[:, classifier.labels.index(FALL)]
            best = np.argsort(-own)[:_WINDOWS]
            scores.append(own[best])
            embedding.append(points[best])
    width = classifier.prototypes.shape[1]
    return ReferenceFalls(
        np.array(scores, np.float32).reshape(-1, _WINDOWS),
        np.array(embedding, np.float32).reshape(-1, _WINDOWS, width),
    )
