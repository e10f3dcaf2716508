"""Builds the encoder's ONNX graph from the published DINOv2 weights."""

from pathlib import Path

import cv2
import numpy as np

from penumbra.vision.bodies.encoder import INPUT, PATCHES, SHAPES, WIDTH
from penumbra.vision.pretrained.graph import Graph
from penumbra.vision.pretrained.weights import Weights

_BLOCKS, _HEADS = 12, 6
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def build(weights: Weights, path: Path) -> None:
    """Takes one grey picture from 0 to 1. Gives the class token, then a token for each patch."""
    graph = Graph(path)
    tokens = _embed(graph, weights.under("embeddings"))
    for block in range(_BLOCKS):
        own = weights.under(f"encoder.layer.{block}")
        tokens = graph.apply("Add", tokens, _attend(graph, tokens, own))
        tokens = graph.apply("Add", tokens, _mix(graph, tokens, own))
    graph.save(graph.normalise(tokens, weights.under("layernorm")), SHAPES)


def _embed(graph: Graph, weights: Weights) -> str:
    patches = graph.patches(INPUT, weights.under("patch_embeddings.projection"), _MEAN, _SPREAD)
    positions = weights["position_embeddings"][0]
    side = round((len(positions) - 1) ** 0.5)
    fitted = cv2.resize(
        positions[1:].reshape(side, side, WIDTH), (PATCHES, PATCHES), None, 0, 0, cv2.INTER_CUBIC
    )
    placed = graph.apply(
        "Add", graph.reshape(patches, WIDTH, -1), graph.constant(fitted.reshape(-1, WIDTH).T)
    )
    first = graph.constant(weights["cls_token"][0] + positions[:1])
    return graph.apply("Concat", first, graph.apply("Transpose", placed), axis=0)


def _attend(graph: Graph, tokens: str, weights: Weights) -> str:
    layers = [weights.under(f"attention.attention.{part}") for part in ("query", "key", "value")]
    joined = graph.attend_to_self(graph.normalise(tokens, weights.under("norm1")), layers, _HEADS)
    return _scaled(graph, joined, weights, "attention.output.dense", "layer_scale1")


def _mix(graph: Graph, tokens: str, weights: Weights) -> str:
    normal = graph.normalise(tokens, weights.under("norm2"))
    wide = graph.linear(normal, weights["mlp.fc1.weight"], weights["mlp.fc1.bias"])
    # GELU, spelt as ONNX Runtime recognises and fuses it.
    curve = graph.apply("Erf", graph.apply("Div", wide, graph.constant(2**0.5)))
    gated = graph.apply("Mul", wide, graph.apply("Add", curve, graph.constant(1)))
    active = graph.apply("Mul", gated, graph.constant(0.5))
    return _scaled(graph, active, weights, "mlp.fc2", "layer_scale2")


def _scaled(graph: Graph, values: str, weights: Weights, layer: str, scale: str) -> str:
    factors = weights[f"{scale}.lambda1"]
    matrix, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
    return graph.linear(values, matrix * factors[:, None], bias * factors)
