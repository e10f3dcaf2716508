"""Fits PCA, a learned metric and a KNN over learned prototypes, all with scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from penumbra.errors import InputError
from penumbra.recognition.descriptor import HOGS_LENGTH
from penumbra.recognition.hogs import Floats
from penumbra_calibration.training.examples import Examples

COMPONENTS = 128
PROTOTYPES = 1500
NEIGHBOURS = 8
NETWORKS = 3
HIDDEN = (256, 64)
EMBEDDING = 24
EPOCHS = 10
ALPHA = 0.02

_PCA_SAMPLE = 12_000
_LEAST_UPDATES = 400  # small sets need more passes
_FEWEST_WINDOWS = 20
_BATCH = 256
_INPUT_NOISE = 0.25
_INPUT_DROPOUT = 0.1


@dataclass(frozen=True, eq=False)
class Layer:
    """Weights are bytes with a scale for each output, to keep the file small."""

    weights: NDArray[np.int8]
    scales: Floats
    bias: Floats

    @classmethod
    def rounded(cls, weights: Floats, bias: Floats) -> Layer:
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-6).astype(np.float32) / 127
        return cls(np.rint(weights / scales).astype(np.int8), scales, bias.astype(np.float32))

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray(inputs @ (self.weights * self.scales) + self.bias, np.float32)


@dataclass(frozen=True, eq=False)
class Metric:
    """Takes a descriptor to where distance tells actions apart."""

    pca: Layer
    networks: Sequence[Sequence[Layer]]
    mixer: Layer

    def __call__(self, descriptors: Floats) -> Floats:
        return self.mixer(_hidden(self.networks, _project(self.pca, descriptors)))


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
        return min(NEIGHBOURS, len(self.prototypes))

    def knn(self) -> KNeighborsRegressor:
        knn = KNeighborsRegressor(
            self.neighbours, weights=lambda far: softmax(-self.sharpness * far**2, axis=1)
        )
        return knn.fit(self.prototypes.astype(np.float32), self.votes.astype(np.float32))


def fit(examples: Examples, rows: NDArray[np.intp], labels: Sequence[str]) -> Classifier:
    """From those rows alone."""
    random = np.random.default_rng(0)
    present = set(examples.classes[rows].tolist())
    states = sorted(present - set(labels))
    labels = [label for label in labels if label in present]
    if not labels or len(present) < 2 or len(rows) < _FEWEST_WINDOWS:
        raise InputError(
            "There is too little labelled motion to learn from",
            "Label several seconds each of at least two things, such as an action and 'stand'",
        )
    index_of = {name: index for index, name in enumerate([*labels, *states])}
    targets = np.array([index_of[name] for name in examples.classes[rows]])

    pca = _fit_pca(examples.descriptors[random.permutation(rows)[:_PCA_SAMPLE], :HOGS_LENGTH])
    chunks = np.array_split(rows, len(rows) // 4096 + 1)
    inputs = np.concatenate([_project(pca, examples.descriptors[chunk]) for chunk in chunks])
    trained = [
        _fit_network(inputs, targets, random)
        for _ in tqdm(range(NETWORKS), "Metric", unit="network", leave=False)
    ]
    networks = [
        [Layer.rounded(*layer) for layer in zip(each.coefs_[:-1], each.intercepts_, strict=False)]
        for each in trained
    ]
    hidden = _hidden(networks, inputs)
    mixer = _fit_mixer(trained, hidden)
    beliefs = np.mean([each.predict_proba(inputs) for each in trained], axis=0)
    prototypes, votes, sharpness = _fit_prototypes(mixer(hidden), targets, beliefs)
    return Classifier(labels, states, Metric(pca, networks, mixer), prototypes, votes, sharpness)


def _project(pca: Layer, descriptors: NDArray[np.floating]) -> Floats:
    floats = descriptors.astype(np.float32)
    return np.hstack([pca(floats[:, :HOGS_LENGTH]), floats[:, HOGS_LENGTH:]])


def _hidden(networks: Sequence[Sequence[Layer]], inputs: Floats) -> Floats:
    outputs = []
    for network in networks:
        values = inputs
        for layer in network:
            values = np.maximum(layer(values), 0)
        outputs.append(values)
    return np.hstack(outputs)


def _fit_pca(sample: NDArray[np.float16]) -> Layer:
    """Half whitened: fine detail counts for more than its variance, and noise for less than all."""
    pca = PCA(min(COMPONENTS, len(sample) - 1), svd_solver="randomized", random_state=0)
    variance = pca.fit(sample.astype(np.float32)).explained_variance_ + 1e-8
    weights = pca.components_.T * (2.5 / (variance * variance[0]) ** 0.25)
    return Layer.rounded(weights, -pca.mean_ @ weights)


def _fit_network(
    inputs: Floats, targets: NDArray[np.int64], random: np.random.Generator
) -> MLPClassifier:
    """Its hidden layers become the metric. Noise on the inputs keeps it from learning rooms."""
    batch = min(_BATCH, len(inputs))
    network = MLPClassifier(
        HIDDEN,
        alpha=ALPHA,
        batch_size=batch,
        max_iter=max(_LEAST_UPDATES * batch // (len(inputs) * EPOCHS), 1),
        warm_start=True,
        shuffle=False,
        random_state=random.integers(2**31),
    )
    mean = inputs.mean(axis=0)
    noise = random.standard_normal(inputs.shape, np.float32) * _INPUT_NOISE
    kept = (random.random(inputs.shape, np.float32) > _INPUT_DROPOUT) / np.float32(
        1 - _INPUT_DROPOUT
    )
    for epoch in range(EPOCHS):
        order = random.permutation(len(inputs))
        network.set_params(learning_rate_init=1.5e-3 * (1 - epoch / (EPOCHS - 0.7)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it stops after a pass on purpose
            network.fit((inputs[order] - mean) * kept + noise, targets[order])
    network.intercepts_[0] -= mean @ network.coefs_[0]
    return network


def _fit_mixer(networks: Sequence[MLPClassifier], hidden: Floats) -> Layer:
    """Mostly the directions that decide the class, and a little of what else differs."""
    deciding = np.vstack([network.coefs_[-1] for network in networks]) / len(networks)
    if deciding.shape[1] > 1:
        deciding -= deciding.mean(axis=1, keepdims=True)
    rest = PCA(min(EMBEDDING, *hidden.shape), random_state=0).fit(hidden)
    weights = np.hstack([deciding, 0.1 * rest.components_.T])
    return Layer.rounded(weights, -rest.mean_ @ weights)


def _fit_prototypes(
    embedded: Floats, targets: NDArray[np.int64], beliefs: Floats
) -> tuple[NDArray[np.float16], NDArray[np.float16], float]:
    """Clusters of each class. A prototype votes as softly as its members are believed."""
    counts = np.bincount(targets)
    shares = np.sqrt(counts) / np.sqrt(counts).sum()
    centres = []
    for target, (count, share) in enumerate(zip(counts, shares, strict=True)):
        clusters = max(min(int(PROTOTYPES * share), count // 2), 1)
        means = MiniBatchKMeans(clusters, n_init=1, random_state=0).fit(embedded[targets == target])
        centres.append(means.cluster_centers_)
    prototypes = np.concatenate(centres).astype(np.float16)
    distances, nearest = (
        KNeighborsRegressor(min(10, len(embedded))).fit(embedded, beliefs).kneighbors(prototypes)
    )
    votes = beliefs[nearest].mean(axis=1).astype(np.float16)
    return prototypes, votes, float(0.5 / (np.median(distances) ** 2 + 1e-6))
