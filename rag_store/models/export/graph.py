"""Writing an ONNX graph node by node. Every value is named by a string, and holds one text at a time."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from rag_store.models.signature import INPUT_NAMES, Array

Value = str | NDArray[Any] | float | list[int]  # all but a name become constants
_RUNTIME_OPS = {"DynamicQuantizeMatMul", "MultiHeadAttention"}  # ONNX Runtime's own, which are faster than their parts


@dataclass(frozen=True)
class Exported:
    """What goes with a model's ONNX file."""

    tokenizer: Tokenizer
    max_tokens: int
    weights_hash: str


class Graph:
    """The nodes and constants of a model, which may go on from another's."""

    def __init__(self, model: onnx.ModelProto | None = None) -> None:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in INPUT_NAMES]
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        self.model = model or helper.make_model(
            helper.make_graph([], "model", inputs, []), opset_imports=opsets, ir_version=11
        )
        self._numbers = count()

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        """Add a node with one output, and return that."""
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, outputs: int, *inputs: Value, **attributes: Any) -> list[str]:
        """Add a node, and return its outputs."""
        names, domain = [self._new_name() for _ in range(outputs)], "com.microsoft" * (kind in _RUNTIME_OPS)
        self.model.graph.node.append(
            helper.make_node(kind, list(map(self.name_of, inputs)), names, domain=domain, **attributes)
        )
        return names

    def name_of(self, value: Value) -> str:
        """Return the value's name, after storing it as a constant if it has none."""
        if isinstance(value, str):
            return value
        array = np.asarray(
            value, np.float32 if isinstance(value, float) else np.int64 if isinstance(value, list | int) else None
        )
        self.model.graph.initializer.append(numpy_helper.from_array(array, name := self._new_name()))
        return name

    def linear(self, value: str, weight: Array, bias: Array | None = None, *, exact: bool = False) -> str:
        """Apply a layer whose weight has a row for each output. Unless `exact`, each row is stored in eight bits."""
        if exact:
            product = self.op("MatMul", value, weight.T)
            return product if bias is None else self.op("Add", product, bias)
        rounded, scales = _in_eight_bits(weight)
        zero_points = np.zeros(len(scales), np.int8)
        return self.op("DynamicQuantizeMatMul", value, rounded.T, scales, zero_points, "" if bias is None else bias)

    def lookup(self, table: Array, *indices: str) -> list[str]:
        """Return the rows of a large table at each of the indices. It is stored once, each row in eight bits."""
        rounded, scales = _in_eight_bits(table)
        rows, sizes = self.name_of(rounded), self.name_of(scales[:, None])
        return [
            self.op(
                "Mul",
                self.op("Cast", self.op("Gather", rows, index), to=TensorProto.FLOAT),
                self.op("Gather", sizes, index),
            )
            for index in indices
        ]

    def positions(self, tokens: str) -> str:
        """Return 0, 1, 2 and so on, for each of the tokens."""
        return self.op("Range", 0, self.op("Gather", self.op("Shape", tokens), -1), 1)

    def finish(self, output: str, path: Path) -> None:
        """Make this value the model's one output, and write the model."""
        self.model.graph.node.append(helper.make_node("Identity", [output], ["faultbook_output"]))
        del self.model.graph.output[:]
        self.model.graph.output.append(helper.make_tensor_value_info("faultbook_output", TensorProto.FLOAT, None))
        onnx.save(self.model, path)

    def _new_name(self) -> str:
        return f"faultbook_{next(self._numbers)}"


def _in_eight_bits(matrix: Array) -> tuple[NDArray[np.int8], Array]:
    """Return each row rounded to whole numbers up to 127, and the scale that gives it back."""
    scales = np.maximum(np.abs(matrix).max(axis=1) / 127, 1e-12).astype(np.float32)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
