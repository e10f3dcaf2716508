"""Fits the head, with any rooms left out."""

import csv
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from penumbra.vision.bodies.encoder import PATCHES, Encoder
from penumbra.vision.bodies.head import Floats, Head, pooled
from penumbra_calibration.data.manifest import Entry
from penumbra_calibration.looks.examples import (
    BACKGROUND,
    UNSURE,
    Example,
    examples,
    legs,
    things,
    unlabelled,
)
from penumbra_calibration.looks.montage import Surface
from penumbra_calibration.looks.stills import left_behind, stills_of

#: Model-labelled. `lie` is on the floor, but for these clips' segments, counted from 0.
ON_FURNITURE = {
    "gmdcsa24/s2-fall-14.mp4": (3,),
    "gmdcsa24/s4-fall-01.mp4": (2,),
    "gmdcsa24/s4-fall-02.mp4": (0,),
}
_SURFACES = Path(__file__).with_name("surfaces.csv")  # model-labelled too
_PATCHES_OF_A_KIND = 10_000
_SURE_LOGIT, _DOUBTFUL_LOGIT = 4.5, 2.5
_PERSON_FREEDOM, _POSTURE_FREEDOM = 0.002, 0.002  # few rooms, so both are held tight


class HeadTrainer:
    """Encodes every crop once. Neither crops nor tokens are ever written to disk."""

    def __init__(self, made: Sequence[Example], tokens: NDArray[np.float16]) -> None:
        self._examples, self._tokens = made, tokens

    @classmethod
    def of(
        cls, entries: Sequence[Entry], others: Sequence[Path], encoder: Encoder
    ) -> "HeadTrainer":
        shown = tqdm(entries, "Stills", unit="video", leave=False)
        stills = [each for e in shown for each in stills_of(e, ON_FURNITURE.get(e.name, ()))]
        with _SURFACES.open(newline="") as file:
            rows = list(csv.reader(file))[1:]
        clips = {still.clip for still in stills}
        surfaces = [
            Surface(clip, posture, (float(a), float(b), float(c), float(d)))
            for clip, posture, a, b, c, d in rows
            if clip in clips
        ]
        moved = (still for entry in entries for still in left_behind(entry))
        crops = chain(examples(stills, surfaces), legs(stills), unlabelled(others), things(moved))
        made = list(tqdm(crops, "Crops", unit="crop", leave=False))
        encoded = tqdm(made, "Encoding", unit="crop", leave=False)
        return cls(made, np.stack([encoder.tokens(e.crop).astype(np.float16) for e in encoded]))

    def head(self, leaving_out: Collection[str] = ()) -> Head:
        """A crop goes if any of its pixels are from such a room."""
        kept = [n for n, each in enumerate(self._examples) if each.rooms.isdisjoint(leaving_out)]
        finder = Head(self._fit_person(kept), np.zeros(0, np.float32))
        rows, postures, kinds = [], [], []
        for number in kept:
            example, tokens = self._examples[number], self._tokens[number].astype(np.float32)
            theirs = example.patches == example.posture
            if example.posture == UNSURE or (example.posture == BACKGROUND and not theirs.all()):
                continue
            rows.append(pooled(tokens, finder.person_logits(tokens), _around(theirs)))
            postures.append(example.posture)
            real = example.source in ("real", "elsewhere")
            kinds.append((example.rooms if real else example.source, example.posture))
        counts = Counter(kinds)  # no one room or montage may outweigh the rest
        weights = np.array([max(counts[kind], 40) ** -0.5 for kind in kinds])
        weights[np.equal(postures, BACKGROUND)] *= 2  # most things in a home are no person
        layer = _fit(np.array(rows), np.array(postures), _POSTURE_FREEDOM, weights / weights.mean())
        return Head(finder.person, layer)

    def _fit_person(self, kept: list[int]) -> Floats:
        random = np.random.default_rng(0)
        labels = np.array([self._examples[number].patches for number in kept])
        sources = np.array([self._examples[number].source for number in kept])[:, None]
        numbers = np.array(kept)

        def fit(*kinds: tuple[NDArray[np.bool_], bool]) -> Floats:
            chosen = [
                random.permutation(np.argwhere(kind))[:_PATCHES_OF_A_KIND] for kind, _ in kinds
            ]
            crops, patches = np.vstack(chosen).T
            rows = self._tokens[numbers[crops], patches + 1].astype(np.float32)
            classes = np.repeat([is_person for _, is_person in kinds], list(map(len, chosen)))
            return _fit(rows, classes, _PERSON_FREEDOM)[:, 0]

        empty = labels == BACKGROUND
        person, nobody = (labels >= 0) & ~empty, empty & empty.all(axis=1, keepdims=True)
        real = np.isin(sources, ("real", "legs"))
        beside = empty & _around(person)
        first = fit(
            (person & real, True), (person, True), (empty, False), (beside, False), (nobody, False)
        )
        # Masks take in shadows and mattresses, and a few rooms hold few things. So it is fitted
        # again, to what it is sure of, in the unlabelled crops too.
        logits = np.array(
            [self._tokens[n, 1:].astype(np.float32) @ first[:-1] + first[-1] for n in kept]
        )
        other = sources == "unlabelled"
        objects = other & (logits < _DOUBTFUL_LOGIT) & ~_around(logits > _SURE_LOGIT)
        return fit(
            (person & real & (logits > 2), True),
            (person & (logits > 2), True),
            (other & (logits > _SURE_LOGIT), True),
            *((kind, False) for kind in (empty, beside, nobody, objects, objects & (logits > -1))),
            (empty & (logits > -1), False),
            (nobody & (logits > -1), False),
        )


def _around(patches: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """These patches of each crop, and their neighbours."""
    grids = patches.reshape(-1, PATCHES, PATCHES)
    return np.asarray(maximum_filter(grids, (1, 3, 3)).reshape(patches.shape), np.bool_)


def _fit(
    rows: Floats,
    classes: NDArray[np.generic],
    freedom: float,
    weights: NDArray[np.float64] | None = None,
) -> Floats:
    centre = rows.mean(axis=0)
    model = LogisticRegression(C=freedom, max_iter=200, tol=1e-3).fit(
        rows - centre, classes, weights
    )
    return np.vstack([model.coef_.T, model.intercept_ - model.coef_ @ centre]).astype(np.float32)
