"""Compares a picture's embedding with those of the sentences in `sentences.toml`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penumbra.vision.checks.check import KINDS, Check

SHIPPED = Path(__file__).with_name("sentences.npz")


@dataclass(frozen=True, eq=False)
class Sentences:
    texts: NDArray[np.str_]
    kinds: NDArray[np.str_]  #: of each sentence, one of `KINDS`
    embeddings: NDArray[np.float16]  #: a row for each, as long as the model's own scale

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Sentences:
        with np.load(path) as arrays:
            return cls(arrays["texts"], arrays["kinds"], arrays["embeddings"])

    def save(self, path: Path = SHIPPED) -> None:
        np.savez(path, texts=self.texts, kinds=self.kinds, embeddings=self.embeddings)

    def read(self, embedding: NDArray[np.float32], *, clear: bool) -> Check:
        """A softmax over the sentences, summed by kind."""
        logits = (self.embeddings * embedding).sum(axis=1, dtype=np.float64)
        odds = np.exp(logits - logits.max())
        shares = {kind: float(odds[self.kinds == kind].sum() / odds.sum()) for kind in KINDS}
        return Check(**shares, clear=clear)
