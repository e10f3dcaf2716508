import json

import numpy as np
import onnx
import pytest

from penumbra.common.errors import InputError
from penumbra.recognition.descriptor import LENGTH
from penumbra.recognition.model import METADATA_KEY, SHIPPED, Model


def test_the_shipped_model_is_small_and_knows_the_seven_labels():
    assert SHIPPED.stat().st_size <= 1_000_000
    labels = {"walk", "sit_down", "stand_up", "bend", "lie_down", "get_up", "fall"}
    assert set(Model().labels) == labels


def test_scores_are_shares_and_neighbours_come_nearest_first():
    answer = Model().classify(np.random.default_rng(0).random((5, LENGTH), np.float32) / 10)
    assert answer.scores.sum(axis=1) == pytest.approx(1, abs=0.01)
    assert (np.diff(answer.distances) >= 0).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "model format 2"),
        ({"features": {"version": 0}}, "other feature settings"),
        ({"labels": ["fall"]}, "do not fit its labels"),
    ],
)
def test_a_mismatched_model_is_refused(tmp_path, change, cause):
    graph = onnx.load(SHIPPED)
    metadata = json.loads(graph.metadata_props[0].value) | change
    onnx.helper.set_model_props(graph, {METADATA_KEY: json.dumps(metadata)})
    onnx.save(graph, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=cause):
        Model(tmp_path / "other.onnx")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "no model file"),
        (b"", "not a Penumbra model"),
        (b"text", "not a Penumbra model"),
        (SHIPPED.read_bytes()[:5000], "damaged"),
        (bytes(1_000_001), "over 1 MB"),
    ],
    ids=["missing", "empty", "text", "cut off", "too large"],
)
def test_what_is_no_model_is_refused(tmp_path, contents, cause):
    path = tmp_path / "model.onnx"
    if contents is not None:
        path.write_bytes(contents)
    with pytest.raises(InputError, match=cause):
        Model(path)
