"""PCA and a learned metric: they take a descriptor to where distance tells actions apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier

from penumbra.recognition.descriptor import HOGS_LENGTH
from penumbra.recognition.hogs import Floats

_COMPONENTS = 128
_OTHER_DIRECTIONS = 24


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
    pca: Layer
    networks: Sequence[Sequence[Layer]]
    mixer: Layer

    def __call__(self, descriptors: NDArray[np.floating]) -> Floats:
        return self.embed(project(self.pca, descriptors))

    def embed(self, projected: Floats) -> Floats:
        return self.mixer(_hidden(self.networks, projected))

    @classmethod
    def of(cls, pca: Layer, trained: Sequence[MLPClassifier], projected: Floats) -> Metric:
        """The networks' hidden layers, without the last one, which classifies."""
        networks = [
            [
                Layer.rounded(*layer)
                for layer in zip(each.coefs_[:-1], each.intercepts_, strict=False)
            ]
            for each in trained
        ]
        return cls(pca, networks, _fit_mixer(trained, _hidden(networks, projected)))


def project(pca: Layer, descriptors: NDArray[np.floating]) -> Floats:
    chunks = np.array_split(descriptors, len(descriptors) // 4096 + 1)
    projected = [pca(chunk[:, :HOGS_LENGTH].astype(np.float32)) for chunk in chunks]
    return np.hstack([np.concatenate(projected), descriptors[:, HOGS_LENGTH:]], dtype=np.float32)


def fit_pca(sample: NDArray[np.float16]) -> Layer:
    """Half whitened: fine detail counts for more than its variance, and noise for less than all."""
    pca = PCA(min(_COMPONENTS, len(sample) - 1), svd_solver="randomized", random_state=0)
    variance = pca.fit(sample[:, :HOGS_LENGTH].astype(np.float32)).explained_variance_ + 1e-8
    weights = pca.components_.T * (2.5 / (variance * variance[0]) ** 0.25)
    return Layer.rounded(weights, -pca.mean_ @ weights)


def _hidden(networks: Sequence[Sequence[Layer]], inputs: Floats) -> Floats:
    outputs = []
    for network in networks:
        values = inputs
        for layer in network:
            values = np.maximum(layer(values), 0)
        outputs.append(values)
    return np.hstack(outputs)


def _fit_mixer(networks: Sequence[MLPClassifier], hidden: Floats) -> Layer:
    """Mostly the directions that decide the class, and a little of what else differs."""
    deciding = np.vstack([network.coefs_[-1] for network in networks]) / len(networks)
    deciding -= deciding.mean(axis=1, keepdims=True)
    rest = PCA(min(_OTHER_DIRECTIONS, *hidden.shape), random_state=0).fit(hidden)
    weights = np.hstack([deciding, 0.1 * rest.components_.T])
    return Layer.rounded(weights, -rest.mean_ @ weights)
