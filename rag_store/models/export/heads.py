"""The last steps that give a model of each role its one output, whoever made the graph before them."""

import numpy as np
from onnx import numpy_helper

from rag_store.models.export.graph import Graph
from rag_store.models.export.source import Source

_ONE = numpy_helper.from_array(np.ones(1, np.float32))


def unit_vector(graph: Graph, hidden: str, source: Source) -> str:
    """Return an embedder's vector, given those of its tokens."""
    if source.pooling == "cls":
        return graph.op("LpNormalization", graph.op("Gather", hidden, 0, axis=1), axis=-1)
    # The sum points the same way as the mean.
    ones = graph.op("ConstantOfShape", graph.op("Gather", graph.op("Shape", hidden), [1]), value=_ONE)
    return graph.op("LpNormalization", graph.op("MatMul", ones, hidden), axis=-1)


def entailment(graph: Graph, logits: str, source: Source) -> str:
    """Return the probability that the claim follows."""
    return graph.op("Gather", graph.op("Softmax", logits, axis=-1), [source.entailment_label], axis=1)
