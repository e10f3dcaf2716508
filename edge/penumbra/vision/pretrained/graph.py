"""Builds a vision transformer as an ONNX graph with 8-bit matrix products, without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from penumbra.vision.pretrained.installed import WEIGHTS_SUFFIX
from penumbra.vision.pretrained.weights import Weights

Floats = NDArray[np.floating]

# Seven bits: x86 without VNNI adds pairs of byte products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
_PAGE = 1 << 16  # a multiple of every board's page size


class Graph:
    def __init__(self, path: Path, *, weights_apart: bool = False) -> None:
        """With `weights_apart`, large constants go straight to a file that can be mapped."""
        self._path = path
        self._apart = path.with_suffix(WEIGHTS_SUFFIX) if weights_apart else None
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def save(self, last: str, ends: dict[str, list[int]]) -> None:
        """`ends` has the name and shape of the input, and then those of the output, `last`."""
        given, result = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ends[n]) for n in ends)
        nodes = [*self._nodes, helper.make_node("Identity", [last], [result.name])]
        whole = helper.make_graph(nodes, "encoder", [given], [result], self._constants)
        domains = sorted({node.domain for node in nodes})
        opsets = [helper.make_opsetid(domain, 1 if domain else 17) for domain in domains]
        model = helper.make_model(whole, opset_imports=opsets, ir_version=8)
        self._path.write_bytes(model.SerializeToString())

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"c{len(self._constants)}"
        array: NDArray[Any] = np.asarray(value, dtype)
        if self._apart and array.nbytes >= _PAGE:
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=array.shape)
            tensor.data_location = TensorProto.EXTERNAL
            with self._apart.open("ab") as file:
                place = {
                    "location": self._apart.name,
                    "offset": file.tell(),
                    "length": array.nbytes,
                }
                file.write(array.tobytes() + bytes(-array.nbytes % _PAGE))
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
        else:
            tensor = numpy_helper.from_array(array, name)
        self._constants.append(tensor)
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.apply_many(operator, 1, *inputs, **attributes)[0]

    def apply_many(self, operator: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"v{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def reshape(self, values: str, *shape: int) -> str:
        return self.apply("Reshape", values, self.constant(shape, np.int64))

    def patches(self, picture: str, layer: Weights, mean: Floats, spread: Floats) -> str:
        """Grey on three channels, and their normalisation, fold into the first layer."""
        kernels = layer["weight"] / spread[:, None, None]
        bias = layer["bias"] - kernels.sum(axis=(2, 3)) @ mean
        grey = self.constant(kernels.sum(axis=1, keepdims=True))
        return self.apply("Conv", picture, grey, self.constant(bias), strides=kernels.shape[2:])

    def normalise(self, values: str, layer: Weights) -> str:
        scale, bias = (self.constant(layer[part]) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", values, scale, bias, epsilon=1e-6)

    def linear(self, values: str, matrix: Floats, bias: Floats, *, by_token: bool = False) -> str:
        """A product of bytes, with a scale for each output.

        `by_token` scales each token too, so that a few huge ones do not round the rest away.
        """
        if by_token:
            sizes = self.apply("ReduceMax", self.apply("Abs", values), axes=[-1])
            sizes = self.apply("Add", sizes, self.constant(1e-6))
            values = self.apply("Div", values, sizes)
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        rounded = self.constant(np.rint(matrix.T / scales), np.int8)
        quantised, scale, zero = self.apply_many("DynamicQuantizeLinear", 3, values)
        product = self.apply("MatMulInteger", quantised, rounded, zero)
        product = self.apply("Cast", product, to=TensorProto.FLOAT)
        product = self.apply("Mul", product, self.apply("Mul", scale, self.constant(scales)))
        if by_token:
            product = self.apply("Mul", product, sizes)
        return self.apply("Add", product, self.constant(bias))

    def attend_to_self(self, tokens: str, layers: list[Weights], heads: int) -> str:
        """`layers` make the queries, keys and values."""
        size = len(layers[0]["bias"]) // heads
        factors = (size**-0.5, 1.0, 1.0)
        matrix, bias = (
            np.concatenate([layer[kind] * k for layer, k in zip(layers, factors, strict=True)])
            for kind in ("weight", "bias")
        )
        query, key, value = self.by_head(self.linear(tokens, matrix, bias), 3, heads, size)
        return self.attend(query, key, value, heads * size)

    def by_head(self, values: str, parts: int, heads: int, size: int) -> list[str]:
        turned = self.apply(
            "Transpose", self.reshape(values, -1, parts * heads, size), perm=[1, 0, 2]
        )
        return self.apply_many("Split", parts, turned, axis=0)

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        scores = self.apply("MatMul", query, self.apply("Transpose", key, perm=[0, 2, 1]))
        heard = self.apply("MatMul", self.apply("Softmax", scores, axis=-1), value)
        return self.reshape(self.apply("Transpose", heard, perm=[1, 0, 2]), -1, width)
