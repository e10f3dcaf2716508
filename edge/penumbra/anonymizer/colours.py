"""Gaussian mixtures of a person's colours and of those round them, started by GrabCut."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify import _kernels
from penumbra.deidentify.voxels import resized, slices

COMPONENTS = 6
_SENSOR_VARIANCE = 9  # keeps a flat colour's covariance invertible, and every distance positive
_GRABCUT_SIZE = (48, 96)
_GRABCUT_BODY = (8, 6, 32, 84)  # x, y, width, height; the rest of the box is background
_GRABCUT_TRUNK = np.s_[30:54, 22:26]  # without it, GrabCut often finds nobody in the box
_GRABCUT_ROUNDS = 2


class Mixture:
    """A Gaussian mixture of colours."""

    def __init__(self, colours: Pixels) -> None:
        """Fit to N x 3 colours."""
        points = colours.astype(np.float32)
        # Starting from bands of brightness makes the fit the same every time.
        bands = points.sum(axis=1).argsort().argsort() * COMPONENTS // len(points)
        _, labels, _ = cv2.kmeans(
            points,
            COMPONENTS,
            bands.astype(np.int32)[:, None],
            (cv2.TERM_CRITERIA_MAX_ITER, 10, 0),
            1,
            cv2.KMEANS_USE_INITIAL_LABELS,
        )
        clusters = [points[labels[:, 0] == label] for label in np.unique(labels)]
        self.weights = np.array([len(each) / len(points) for each in clusters])
        self.means = np.array([each.mean(axis=0) for each in clusters])
        spreads = np.array([np.cov(each.T, bias=True) for each in clusters])
        self.covariances = spreads + _SENSOR_VARIANCE * np.eye(3)
        offsets = np.log(np.linalg.det(self.covariances)) / 2 - np.log(self.weights)
        precisions = np.linalg.inv(self.covariances).reshape(-1, 9)
        self._packed = np.column_stack([self.means, precisions, offsets]).astype(np.float32)
        #: Half of its own colours are nearer than this.
        self.typical_distance = float(np.median(self.distance(colours)))

    def distance(self, colours: Pixels) -> NDArray[np.float32]:
        """The paper's eq. 2, for each colour along the last axis."""
        distances = _kernels.mixture_distance(colours.tobytes(), self._packed.tobytes())
        return np.frombuffer(distances, np.float32).reshape(colours.shape[:-1])


@dataclass(frozen=True)
class ColourModel:
    """The colours of one person, and of what is round them."""

    person: Mixture
    surroundings: Mixture

    @classmethod
    def from_grabcut(cls, picture: Pixels, box: Box) -> ColourModel:
        crop = resized(picture[slices(box, picture.shape)], _GRABCUT_SIZE)
        x, y, width, height = _GRABCUT_BODY
        labels = np.full(crop.shape[:2], cv2.GC_BGD, np.uint8)
        labels[y : y + height, x : x + width] = cv2.GC_PR_FGD
        labels[_GRABCUT_TRUNK] = cv2.GC_FGD
        cv2.setRNGSeed(1)
        models = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.grabCut(crop, labels, _GRABCUT_BODY, *models, _GRABCUT_ROUNDS, cv2.GC_INIT_WITH_MASK)
        is_person = np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD))
        return cls(Mixture(crop[is_person]), Mixture(crop[~is_person]))
