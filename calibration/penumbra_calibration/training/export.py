"""Writes a classifier as one ONNX file."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, checker, helper, numpy_helper

from penumbra.common.errors import InputError
from penumbra.recognition import model
from penumbra.recognition.descriptor import FEATURES, HOGS_LENGTH, LENGTH
from penumbra_calibration.training.classifier import Classifier
from penumbra_calibration.training.metric import Layer

_OPSET, _IR_VERSION = 17, 8


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in itertools.count())

    def constant(self, value: ArrayLike) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self.constants[-1].name

    def floats(self, value: ArrayLike, output: str = "") -> str:
        """Stored in its own narrow type, and widened once, when the model loads."""
        return self.apply("Cast", self.constant(value), output=output, to=TensorProto.FLOAT)

    def apply(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or next(self._names)
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def layer(self, layer: Layer, inputs: str, output: str = "") -> str:
        weights = self.apply("Mul", self.floats(layer.weights), self.constant(layer.scales))
        return self.apply("Gemm", inputs, weights, self.constant(layer.bias), output=output)

    def columns(self, inputs: str, start: int, stop: int) -> str:
        return self.apply("Slice", inputs, *(self.constant([each]) for each in (start, stop, 1)))


def _embed(graph: _Graph, classifier: Classifier, output: str) -> None:
    metric = classifier.metric
    projected = graph.layer(metric.pca, graph.columns(model.INPUT, 0, HOGS_LENGTH))
    inputs = graph.apply(
        "Concat", projected, graph.columns(model.INPUT, HOGS_LENGTH, LENGTH), axis=1
    )
    hidden = []
    for network in metric.networks:
        values = inputs
        for layer in network:
            values = graph.apply("Relu", graph.layer(layer, values))
        hidden.append(values)
    graph.layer(metric.mixer, graph.apply("Concat", *hidden, axis=1), output)


def _vote(
    graph: _Graph, classifier: Classifier, embedding: str, scores: str, distances: str
) -> None:
    prototypes, axis_1 = graph.floats(classifier.prototypes), graph.constant([1])
    norms = graph.apply("ReduceSumSquare", prototypes, axes=[1], keepdims=0)
    crossed = graph.apply("Gemm", embedding, prototypes, norms, alpha=-2.0, transB=1)
    squared = graph.apply("Add", crossed, graph.apply("ReduceSumSquare", embedding, axes=[1]))
    count = graph.constant([classifier.neighbours])
    graph.nodes.append(helper.make_node("TopK", [squared, count], ["nearest", "which"], largest=0))
    graph.apply("Sqrt", graph.apply("Relu", "nearest"), output=distances)

    closeness = graph.apply("Mul", "nearest", graph.constant(np.float32(-classifier.sharpness)))
    weights = graph.apply("Unsqueeze", graph.apply("Softmax", closeness), axis_1)
    votes = graph.apply("Gather", graph.floats(classifier.votes), "which")
    graph.apply("Squeeze", graph.apply("MatMul", weights, votes), axis_1, output=scores)


def export(classifier: Classifier, references: model.ReferenceFalls, path: Path) -> None:
    """An existing file is replaced only by a whole one."""
    scores, embedding, distances = model.OUTPUTS
    graph = _Graph()
    _embed(graph, classifier, embedding)
    _vote(graph, classifier, embedding, scores, distances)

    widths = (
        LENGTH,
        classifier.votes.shape[1],
        classifier.prototypes.shape[1],
        classifier.neighbours,
    )
    first, *rest = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["windows", width])
        for name, width in zip((model.INPUT, *model.OUTPUTS), widths, strict=True)
    )
    kept = (references.scores, references.embedding)
    for name, values in zip(model.REFERENCE_OUTPUTS, kept, strict=True):
        graph.floats(values.astype(np.float16), name)
        rest.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, values.shape))
    built = helper.make_model(
        helper.make_graph(graph.nodes, "penumbra", [first], rest, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    metadata = {
        "format": model.FORMAT_VERSION,
        "labels": list(classifier.labels),
        "states": list(classifier.states),
        "features": FEATURES,
        "sharpness": classifier.sharpness,
    }
    helper.set_model_props(built, {model.METADATA_KEY: json.dumps(metadata)})
    checker.check_model(built, full_check=True)
    if built.ByteSize() > model.LARGEST_BYTES:
        raise InputError("With so many labels the model would be over 1 MB", "Use fewer labels")
    part = path.with_name(f".{path.name}.part")
    part.write_bytes(built.SerializeToString())
    part.replace(path)
