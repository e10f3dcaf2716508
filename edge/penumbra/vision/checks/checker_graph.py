"""Builds the second check's ONNX graph from the image half of the published SigLIP weights."""

from pathlib import Path

import numpy as np

from penumbra.vision.checks.checker import INPUT, SHAPES, WIDTH
from penumbra.vision.pretrained.graph import Graph
from penumbra.vision.pretrained.weights import Weights

BLOCKS, HEADS = 12, 12
_MEAN = _SPREAD = np.full(3, 0.5)


def build(weights: Weights, path: Path) -> None:
    """Takes one grey picture from 0 to 1, and gives its embedding."""
    graph, weights = Graph(path, weights_apart=True), weights.under("vision_model")
    patches = graph.patches(INPUT, weights.under("embeddings.patch_embedding"), _MEAN, _SPREAD)
    positions = graph.constant(weights["embeddings.position_embedding.weight"])
    tokens = graph.apply(
        "Add", graph.apply("Transpose", graph.reshape(patches, WIDTH, -1)), positions
    )
    for block in range(BLOCKS):
        own = weights.under(f"encoder.layers.{block}")
        tokens = graph.apply("Add", tokens, _attend(graph, tokens, own))
        tokens = graph.apply("Add", tokens, _mix(graph, tokens, own, "layer_norm2"))
    tokens = graph.normalise(tokens, weights.under("post_layernorm"))
    pooled = _pool(graph, tokens, weights.under("head"))
    graph.save(
        graph.apply("Add", pooled, _mix(graph, pooled, weights.under("head"), "layernorm")), SHAPES
    )


def _attend(graph: Graph, tokens: str, weights: Weights) -> str:
    layers = [weights.under(f"self_attn.{part}_proj") for part in "qkv"]
    normal = graph.normalise(tokens, weights.under("layer_norm1"))
    joined = graph.attend_to_self(normal, layers, HEADS)
    return _linear(graph, joined, weights.under("self_attn.out_proj"))


def _mix(graph: Graph, tokens: str, weights: Weights, norm: str) -> str:
    wide = _linear(graph, graph.normalise(tokens, weights.under(norm)), weights.under("mlp.fc1"))
    active = graph.apply("FastGelu", wide, domain="com.microsoft")  # GELU by tanh
    return _linear(graph, active, weights.under("mlp.fc2"), by_token=True)


def _pool(graph: Graph, tokens: str, weights: Weights) -> str:
    """One learned query attends to all the patches."""
    size = WIDTH // HEADS
    matrix, bias = weights["attention.in_proj_weight"], weights["attention.in_proj_bias"]
    query = ((matrix[:WIDTH] * weights["probe"][0]).sum(axis=1) + bias[:WIDTH]) * size**-0.5
    key, value = graph.by_head(graph.linear(tokens, matrix[WIDTH:], bias[WIDTH:]), 2, HEADS, size)
    joined = graph.attend(graph.constant(query.reshape(HEADS, 1, size)), key, value, WIDTH)
    return _linear(graph, joined, weights.under("attention.out_proj"))


def _linear(graph: Graph, values: str, layer: Weights, *, by_token: bool = False) -> str:
    return graph.linear(values, layer["weight"], layer["bias"], by_token=by_token)
