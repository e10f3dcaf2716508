"""The ONNX file: PCA, a learned metric and a KNN over prototypes."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from penumbra.common.errors import InputError
from penumbra.recognition.descriptor import FEATURES, LENGTH
from penumbra.recognition.hogs import Floats

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("home.onnx")
LARGEST_BYTES = 1_000_000
METADATA_KEY = "penumbra"
INPUT = "descriptors"
OUTPUTS = ("scores", "embedding", "distances")
REFERENCE_OUTPUTS = ("reference_scores", "reference_embedding")

_RETRAIN = "Give a file made by 'penumbra train' of this release, or use the shipped model"


@dataclass(frozen=True, eq=False)
class Answer:
    """A row for each descriptor."""

    scores: Floats  #: the neighbours' vote for each of `Model.classes`; a row adds up to 1
    embedding: Floats
    distances: Floats  #: from the embedding to its nearest prototypes, nearest first


@dataclass(frozen=True, eq=False)
class ReferenceFalls:
    """A row for each fall, and in it a few windows."""

    scores: Floats
    embedding: Floats


class Model:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = path = Path(path or SHIPPED)
        if not path.is_file():
            raise InputError(f"There is no model file at {path}", "Check the path")
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{path} is over 1 MB, so it is not a Penumbra model", _RETRAIN)
        contents = path.read_bytes()
        self.id = hashlib.sha256(contents).hexdigest()[:12]  #: as `sha256sum` begins
        try:
            self._session = _session(contents)
            metadata = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            _check_compatible(path, metadata)
            #: The actions that it reports.
            self.labels: tuple[str, ...] = tuple(map(str, metadata["labels"]))
            #: The labels, then the states, such as sitting, that are no action.
            self.classes: tuple[str, ...] = (*self.labels, *map(str, metadata["states"]))
            blank = np.zeros((1, LENGTH), np.float32)
            trial = self.classify(blank).scores
            references = self._session.run(REFERENCE_OUTPUTS, {INPUT: blank})
            self.reference_falls = ReferenceFalls(*references)
        except InputError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path} is not a Penumbra model, or is damaged", _RETRAIN) from error
        if trial.shape != (1, len(self.classes)) or not np.isfinite(trial).all():
            raise InputError(f"The scores of {path} do not fit its labels", _RETRAIN)

    def classify(self, descriptors: Floats) -> Answer:
        return Answer(*self._session.run(OUTPUTS, {INPUT: descriptors}))


def _session(contents: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # its errors come as exceptions too
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(contents, options, providers=["CPUExecutionProvider"])


def _check_compatible(path: Path, metadata: dict[str, object]) -> None:
    if metadata["format"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has model format {metadata['format']}; this release reads {FORMAT_VERSION}",
            _RETRAIN,
        )
    if metadata["features"] != FEATURES:
        raise InputError(f"{path} was trained with other feature settings", _RETRAIN)
