"""Fits PCA, a learned metric and a KNN over learned prototypes, all with scikit-learn."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import KNeighborsRegressor
from tqdm import tqdm

from penumbra.common.errors import InputError
from penumbra.recognition.hogs import Floats
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import STATES
from penumbra_calibration.training.examples import Examples
from penumbra_calibration.training.metric import Metric, fit_pca, project
from penumbra_calibration.training.networks import Course, Lot, Network

FEWEST_WINDOWS = 20

_PROTOTYPES = 1500
_NEIGHBOURS = 8
_NETWORKS = 3
_SURE = 0.9
_PCA_SAMPLE = 12_000
_FROM_SCRATCH = Course(passes=10, first_rate=1.5e-3)
_ADAPTING = Course(passes=4, first_rate=1e-3)


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: Sequence[str]
    states: Sequence[str]
    metric: Metric
    prototypes: NDArray[np.float16]
    votes: NDArray[np.float16]  #: each prototype's share for each label and state
    sharpness: float  #: a neighbour's weight is exp(-sharpness * distance ** 2)

    @property
    def neighbours(self) -> int:
        return min(_NEIGHBOURS, len(self.prototypes))

    def knn(self) -> KNeighborsRegressor:
        knn = KNeighborsRegressor(
            self.neighbours, weights=lambda far: softmax(-self.sharpness * far**2, axis=1)
        )
        return knn.fit(self.prototypes.astype(np.float32), self.votes.astype(np.float32))


class Groundwork:
    """PCA and networks, from scratch. Laid on generated scenes, it serves any rooms left out."""

    def __init__(self, examples: Examples, labels: Sequence[str]) -> None:
        self._classes = [*labels, *STATES]
        sample = np.random.default_rng(0).permutation(len(examples))[:_PCA_SAMPLE]
        self.pca = fit_pca(examples.descriptors[sample])
        self.lot = self.lot_of(examples)
        centre = self.lot[0].mean(axis=0)
        self.networks = [Network(centre, len(self._classes), seed) for seed in range(_NETWORKS)]
        for network in tqdm(self.networks, "Metric", unit="network", leave=False):
            network.train(lambda _: self.lot, _FROM_SCRATCH)

    def lot_of(self, examples: Examples) -> Lot:
        targets = np.array([self._classes.index(name) for name in examples.classes])
        return project(self.pca, examples.descriptors), targets

    def mixed_with(self, lot: Lot, random: np.random.Generator) -> Lot:
        """With as many of its own windows, so that they are not forgotten."""
        inputs, targets = self.lot
        rows = random.permutation(len(targets))[: len(lot[1])]
        return np.vstack([lot[0], inputs[rows]]), np.concatenate([lot[1], targets[rows]])


def fit(
    examples: Examples, labels: Sequence[str], groundwork: Groundwork | None = None
) -> Classifier:
    """The groundwork must have been laid with the same labels. It is not changed."""
    found = set(examples.classes.tolist())
    if not found & set(labels) or len(found) < 2 or len(examples) < FEWEST_WINDOWS:
        raise InputError(
            "There is too little labelled motion to learn from",
            "Label several seconds each of at least two things, such as an action and 'stand'",
        )
    base = groundwork or Groundwork(examples, labels)
    networks, (inputs, targets) = copy.deepcopy(base.networks), base.lot
    if groundwork:
        real = base.lot_of(examples)
        for network in tqdm(networks, "Adapting", unit="network", leave=False):
            network.train(lambda random: base.mixed_with(real, random), _ADAPTING)
        inputs, targets = base.mixed_with(real, np.random.default_rng(0))

    trained = [network.model for network in networks]
    metric = Metric.of(base.pca, trained, inputs)
    present, targets = np.unique(targets, return_inverse=True)
    beliefs = np.mean([each.predict_proba(inputs)[:, present] for each in trained], axis=0)
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    names = np.array([*labels, *STATES])[present].tolist()
    return Classifier(
        [name for name in names if name in labels],
        [name for name in names if name in STATES],
        metric,
        *_fit_prototypes(
            metric.embed(inputs), targets, beliefs, names.index(FALL) if FALL in names else None
        ),
    )


def _fit_prototypes(
    embedded: Floats, targets: NDArray[np.int64], beliefs: Floats, fall: int | None
) -> tuple[NDArray[np.float16], NDArray[np.float16], float]:
    """Clusters of each class. A prototype votes as softly as its members are believed."""
    # Doubtful falls get clusters of their own, since an alarm hangs on small steps among them.
    groups = targets
    if fall is not None:
        doubtful = (beliefs[:, fall] > 1 - _SURE) & (beliefs[:, fall] < _SURE)
        groups = np.unique(np.where(doubtful, -1 - targets, targets), return_inverse=True)[1]
    counts = np.bincount(groups)
    shares = np.sqrt(counts) / np.sqrt(counts).sum()
    centres = []
    for group, (count, share) in enumerate(zip(counts, shares, strict=True)):
        clusters = max(min(int(_PROTOTYPES * share), count // 2), 1)
        means = MiniBatchKMeans(clusters, n_init=1, random_state=0).fit(embedded[groups == group])
        centres.append(means.cluster_centers_)
    prototypes = np.concatenate(centres).astype(np.float16)
    distances, nearest = (
        KNeighborsRegressor(min(10, len(embedded))).fit(embedded, beliefs).kneighbors(prototypes)
    )
    votes = beliefs[nearest].mean(axis=1).astype(np.float16)
    return prototypes, votes, float(0.5 / (np.median(distances) ** 2 + 1e-6))
