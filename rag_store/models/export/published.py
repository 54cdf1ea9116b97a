"""A model that comes with an ONNX file of its own, which gets our output and is quantised."""

from pathlib import Path

import onnx
from onnxruntime.quantization import quantize_dynamic

from rag_store.files.checksums import file_sha256
from rag_store.models.export import heads
from rag_store.models.export.graph import Exported, Graph
from rag_store.models.export.source import Source
from rag_store.models.signature import Role


def can_export(role: Role, source: Source) -> bool:
    return role != "witness" and bool((role != "embedder" or source.pooling) and source.tokenizer and _file(source))


def export(role: Role, source: Source, path: Path) -> Exported:
    graph = Graph(onnx.load(str(_file(source))))
    first, *others = (output.name for output in graph.model.graph.output)
    if role == "embedder":
        output = heads.unit_vector(graph, first, source)
    elif role == "reader":
        output = graph.op("Reshape", graph.op("Concat", first, others[0], axis=0), [1, 2, -1])
    else:
        output = heads.entailment(graph, first, source) if role == "nli" else first
    graph.finish(output, full := path.with_suffix(".full"))
    quantise(role, full, path)
    return source.exported(role, file_sha256(_file(source) or path)[:16])


def quantise(role: Role, full: Path, path: Path) -> None:
    """Replace a model's file by one with eight-bit weights, but for the feed-forward outputs that have outliers."""
    products = [node.name for node in onnx.load(full).graph.node if node.op_type == "MatMul"]
    outputs = [name for name in products if ("/output/dense/" in name and "/attention/" not in name) or "/wo/" in name]
    quantize_dynamic(full, path, per_channel=True, nodes_to_exclude=[] if role in ("embedder", "reranker") else outputs)
    full.unlink()


def _file(source: Source) -> Path | None:
    return source.file("onnx/model.onnx") or source.file("model.onnx")
