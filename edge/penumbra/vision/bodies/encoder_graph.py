"""Builds the encoder's ONNX graph from the published DINOv2 weights, without PyTorch."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from penumbra.vision.bodies.encoder import INPUT, OUTPUT, PATCH, PATCHES, SIDE, WIDTH

Weights = Mapping[str, NDArray[np.float32]]

_BLOCKS, _HEADS = 12, 6
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# Seven bits: x86 without VNNI adds pairs of byte products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.apply_many(operator, 1, *inputs, **attributes)[0]

    def apply_many(self, operator: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"v{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def reshape(self, values: str, *shape: int) -> str:
        return self.apply("Reshape", values, self.constant(shape, np.int64))

    def normalise(self, values: str, weights: Weights, name: str) -> str:
        scale, bias = (self.constant(weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", values, scale, bias, epsilon=1e-6)

    def linear(self, values: str, matrix: NDArray[np.floating], bias: NDArray[np.floating]) -> str:
        """A product of bytes, with a scale for each output."""
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        rounded = self.constant(np.rint(matrix.T / scales), np.int8)
        quantised, scale, zero = self.apply_many("DynamicQuantizeLinear", 3, values)
        product = self.apply("MatMulInteger", quantised, rounded, zero)
        product = self.apply("Cast", product, to=TensorProto.FLOAT)
        product = self.apply("Mul", product, self.apply("Mul", scale, self.constant(scales)))
        return self.apply("Add", product, self.constant(bias))


def build(weights: Weights) -> onnx.ModelProto:
    """Takes one grey picture from 0 to 1. Gives the class token, then a token for each patch."""
    graph = _Graph()
    tokens = _embed(graph, weights)
    for block in range(_BLOCKS):
        prefix = f"encoder.layer.{block}."
        own = {key.removeprefix(prefix): w for key, w in weights.items() if key.startswith(prefix)}
        tokens = graph.apply("Add", tokens, _attend(graph, tokens, own))
        tokens = graph.apply("Add", tokens, _mix(graph, tokens, own))
    last = graph.normalise(tokens, weights, "layernorm")
    graph.nodes.append(helper.make_node("Identity", [last], [OUTPUT]))
    picture = helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, 1, SIDE, SIDE])
    result = helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, [1 + PATCHES**2, WIDTH])
    whole = helper.make_graph(graph.nodes, "encoder", [picture], [result], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def _embed(graph: _Graph, weights: Weights) -> str:
    # Grey on three channels, and their normalisation, fold into the first layer.
    kernels = weights["embeddings.patch_embeddings.projection.weight"] / _SPREAD[:, None, None]
    bias = weights["embeddings.patch_embeddings.projection.bias"] - kernels.sum(axis=(2, 3)) @ _MEAN
    grey = graph.constant(kernels.sum(axis=1, keepdims=True))
    patches = graph.apply("Conv", INPUT, grey, graph.constant(bias), strides=[PATCH, PATCH])

    positions = weights["embeddings.position_embeddings"][0]
    side = round((len(positions) - 1) ** 0.5)
    fitted = cv2.resize(
        positions[1:].reshape(side, side, WIDTH), (PATCHES, PATCHES), None, 0, 0, cv2.INTER_CUBIC
    )
    placed = graph.apply(
        "Add", graph.reshape(patches, WIDTH, -1), graph.constant(fitted.reshape(-1, WIDTH).T)
    )
    first = graph.constant(weights["embeddings.cls_token"][0] + positions[:1])
    return graph.apply("Concat", first, graph.apply("Transpose", placed), axis=0)


def _attend(graph: _Graph, tokens: str, weights: Weights) -> str:
    size = WIDTH // _HEADS
    parts = {"query": size**-0.5, "key": 1.0, "value": 1.0}
    matrix, bias = (
        np.concatenate([weights[f"attention.attention.{p}.{kind}"] * k for p, k in parts.items()])
        for kind in ("weight", "bias")
    )
    mixed = graph.linear(graph.normalise(tokens, weights, "norm1"), matrix, bias)
    by_head = graph.apply("Transpose", graph.reshape(mixed, -1, 3 * _HEADS, size), perm=[1, 0, 2])
    query, key, value = graph.apply_many("Split", 3, by_head, axis=0)
    scores = graph.apply("MatMul", query, graph.apply("Transpose", key, perm=[0, 2, 1]))
    heard = graph.apply("MatMul", graph.apply("Softmax", scores, axis=-1), value)
    joined = graph.reshape(graph.apply("Transpose", heard, perm=[1, 0, 2]), -1, WIDTH)
    return _scaled(graph, joined, weights, "attention.output.dense", "layer_scale1")


def _mix(graph: _Graph, tokens: str, weights: Weights) -> str:
    normal = graph.normalise(tokens, weights, "norm2")
    wide = graph.linear(normal, weights["mlp.fc1.weight"], weights["mlp.fc1.bias"])
    # GELU, spelt as ONNX Runtime recognises and fuses it.
    curve = graph.apply("Erf", graph.apply("Div", wide, graph.constant(2**0.5)))
    gated = graph.apply("Mul", wide, graph.apply("Add", curve, graph.constant(1)))
    active = graph.apply("Mul", gated, graph.constant(0.5))
    return _scaled(graph, active, weights, "mlp.fc2", "layer_scale2")


def _scaled(graph: _Graph, values: str, weights: Weights, layer: str, scale: str) -> str:
    factors = weights[f"{scale}.lambda1"]
    matrix, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
    return graph.linear(values, matrix * factors[:, None], bias * factors)
