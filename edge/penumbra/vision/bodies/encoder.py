"""Runs the pretrained image encoder. Its tokens could give the picture back, so they stay here."""

import os
import sys
import zlib
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.errors import InputError

INPUT, OUTPUT = "picture", "tokens"
PATCH, PATCHES = 14, 9  #: pixels on a patch's side, and patches on a crop's
SIDE = PATCH * PATCHES
WIDTH = 384  #: values in a token

#: Raise its number with any change to the graph, so that a release never reads another's file.
FILE_NAME = "dinov2-small-1.onnx"
FOLDER_VARIABLE = "PENUMBRA_ENCODER_DIR"
REMEDY = "Run 'penumbra fetch-encoder'"

Tokens = NDArray[np.float32]


def encoder_path() -> Path:
    """Beside the installed software, where the service and every user of it find the same file."""
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(sys.prefix, "share/penumbra")) / FILE_NAME


def checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            total = zlib.crc32(chunk, total)
    return f"{total:08x}"


class Encoder:
    def __init__(self, path: Path | None = None) -> None:
        """Raises `InputError` for a file that is missing, cut off or wrong."""
        path = path or encoder_path()
        try:
            whole = checksum(path).encode() == path.with_suffix(".crc").read_bytes()
        except FileNotFoundError:
            raise InputError(f"The encoder is not installed in {path.parent}", REMEDY) from None
        except OSError as error:
            raise InputError(f"Cannot read the encoder {path}: {error.strerror}", REMEDY) from None
        if not whole:
            raise InputError(f"The encoder {path} is cut off or damaged", REMEDY)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 4  # its errors come as exceptions too
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            self.tokens(np.zeros((SIDE, SIDE), np.uint8)).reshape(1 + PATCHES**2, WIDTH)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path} is not the encoder", REMEDY) from error

    def tokens(self, crop: Pixels) -> Tokens:
        """The class token, then one for each patch, row by row."""
        picture = crop[None, None] / np.float32(255)
        return np.asarray(self._session.run([OUTPUT], {INPUT: picture})[0], np.float32)
