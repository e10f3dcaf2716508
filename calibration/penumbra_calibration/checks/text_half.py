"""SigLIP's text half in NumPy. No node needs it, since the sentences' embeddings are shipped."""

from collections.abc import Sequence
from pathlib import Path
from string import punctuation

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sentencepiece import SentencePieceProcessor  # type: ignore[import-not-found]
from tqdm import tqdm

from penumbra.vision.checks.checker_graph import BLOCKS, HEADS
from penumbra.vision.pretrained.weights import Weights

Floats = NDArray[np.float32]

_LENGTH, _END = 64, 1  # it was trained on texts padded with their end token, and with no mask
_BATCH = 16


def embed(texts: Sequence[str], weights: Weights, tokenizer_file: Path) -> Floats:
    """A row of length 1 for each text."""
    tokenizer = SentencePieceProcessor(model_file=str(tokenizer_file))
    plain = [text.lower().translate(str.maketrans("", "", punctuation)) for text in texts]
    numbers = np.array([row + [_END] * (_LENGTH - len(row)) for row in tokenizer.encode(plain)])
    starts = tqdm(range(0, len(texts), _BATCH), "Sentences", leave=False, disable=None)
    text_model = weights.under("text_model")
    return unit(np.concatenate([_embed(numbers[at : at + _BATCH], text_model) for at in starts]))


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float32)


def _embed(numbers: NDArray[np.int64], weights: Weights) -> Floats:
    tokens = weights["embeddings.token_embedding.weight"][numbers]
    tokens += weights["embeddings.position_embedding.weight"]
    for block in range(BLOCKS):
        own = weights.under(f"encoder.layers.{block}")
        tokens += _attend(_normalise(tokens, own.under("layer_norm1")), own.under("self_attn"))
        wide = _linear(_normalise(tokens, own.under("layer_norm2")), own.under("mlp.fc1"))
        wide *= 0.5 + 0.5 * np.tanh((2 / np.pi) ** 0.5 * wide * (1 + 0.044715 * wide * wide))
        tokens += _linear(wide, own.under("mlp.fc2"))
    last = _normalise(tokens[:, -1], weights.under("final_layer_norm"))
    return _linear(last, weights.under("head"))


def _attend(tokens: Floats, weights: Weights) -> Floats:
    query, key, value = (
        _linear(tokens, weights.under(f"{part}_proj"))
        .reshape(len(tokens), _LENGTH, HEADS, -1)
        .swapaxes(1, 2)
        for part in "qkv"
    )
    heard = softmax(query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5, axis=-1) @ value
    return _linear(heard.swapaxes(1, 2).reshape(tokens.shape), weights.under("out_proj"))


def _linear(values: Floats, layer: Weights) -> Floats:
    rows = values.reshape(-1, values.shape[-1]) @ layer["weight"].T + layer["bias"]
    return np.asarray(rows.reshape(*values.shape[:-1], -1), np.float32)


def _normalise(values: Floats, layer: Weights) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    spread = np.sqrt(centred.var(axis=-1, keepdims=True) + 1e-6)
    return np.asarray(centred / spread * layer["weight"] + layer["bias"], np.float32)
