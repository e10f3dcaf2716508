"""Carries out second checks. Embeddings could give the picture back, so they stay here."""

import ctypes
import os
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.checks.check import Check
from penumbra.vision.checks.crops import SIDE, crop_for_check
from penumbra.vision.checks.sentences import Sentences
from penumbra.vision.pretrained.installed import models_folder, open_model

NAME = "second check's model"
INPUT, OUTPUT = "picture", "embedding"
WIDTH = 768  #: values in a token, and in an embedding
SHAPES = {INPUT: [1, 1, SIDE, SIDE], OUTPUT: [1, WIDTH]}

#: Raise its number with any change to the graph, so that a release never reads another's file.
FILE_NAME = "siglip-base-1.onnx"
_THREADS = min(os.cpu_count() or 1, 4)


def checker_path() -> Path:
    return models_folder() / FILE_NAME


class Checker:
    def __init__(
        self, path: Path | None = None, threads: int = _THREADS, *, keep: bool = False
    ) -> None:
        """Raises `InputError` for a file that is missing, cut off or wrong.

        The model is in memory only during a check, unless it is to `keep` it.
        """
        self._path, self._threads, self._keep = path or checker_path(), threads, keep
        self._sentences = Sentences.load()
        self._one_at_a_time = threading.Lock()  # two at once would take twice the memory
        session = self._open()
        self._kept = session if keep else None

    def read(self, pictures: Sequence[Pixels], box: Box | None, aspect: float) -> Check:
        """Checks a box, or else the whole, of the mean of some pictures from `picture_of`.

        Any thread may call it. Raises `InputError` if the file has since been lost or damaged.
        """
        crop, clear = crop_for_check(pictures, box, aspect)
        return self._sentences.read(self.embedding(crop), clear=clear)

    def embedding(self, crop: Pixels) -> NDArray[np.float32]:
        """Of length 1."""
        picture = crop[None, None] / np.float32(255)
        with self._one_at_a_time:
            values = (self._kept or self._open()).run([OUTPUT], {INPUT: picture})[0][0]
            if not self._keep:
                _give_back_memory()
        return np.asarray(values / np.linalg.norm(values), np.float32)

    def _open(self) -> onnxruntime.InferenceSession:
        shapes = [*SHAPES.values()]
        return open_model(self._path, NAME, shapes, threads=self._threads, briefly=not self._keep)


def _give_back_memory() -> None:
    """glibc holds on to what was freed until it is told not to."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
