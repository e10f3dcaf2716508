"""Runs the pretrained image encoder. Its tokens could give the picture back, so they stay here."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.vision.pretrained.installed import FOLDER_VARIABLE as FOLDER_VARIABLE
from penumbra.vision.pretrained.installed import models_folder, open_model

NAME = "encoder"
INPUT, OUTPUT = "picture", "tokens"
PATCH, PATCHES = 14, 9  #: pixels on a patch's side, and patches on a crop's
SIDE = PATCH * PATCHES
WIDTH = 384  #: values in a token
SHAPES = {INPUT: [1, 1, SIDE, SIDE], OUTPUT: [1 + PATCHES**2, WIDTH]}

#: Raise its number with any change to the graph, so that a release never reads another's file.
FILE_NAME = "dinov2-small-1.onnx"

Tokens = NDArray[np.float32]


def encoder_path() -> Path:
    return models_folder() / FILE_NAME


class Encoder:
    def __init__(self, path: Path | None = None) -> None:
        """Raises `InputError` for a file that is missing, cut off or wrong."""
        self._session = open_model(path or encoder_path(), NAME, [*SHAPES.values()])

    def tokens(self, crop: Pixels) -> Tokens:
        """The class token, then one for each patch, row by row."""
        picture = crop[None, None] / np.float32(255)
        return np.asarray(self._session.run([OUTPUT], {INPUT: picture})[0], np.float32)
