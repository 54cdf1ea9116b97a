"""Exports one model: python -m rag_store.models.export ROLE NAME FOLDER."""

import json
import sys
from pathlib import Path
from typing import cast

import onnx

from rag_store.errors import needing_extra
from rag_store.models.export import bert, published, t5
from rag_store.models.export.graph import Exported
from rag_store.models.export.source import Source
from rag_store.models.signature import PROBE_SIZE, Role


def export(role: Role, name: str, folder: Path) -> None:
    """Write the quantised model, its tokenizer, its description and the overflow probe to the folder."""
    source = Source(name)
    exported = _write_model(role, source, folder / "model.onnx")
    exported.tokenizer.save(str(folder / "tokenizer.json"))
    onnx.save(_overflow_probe(), folder / "probe.onnx")
    description = {
        "name": name,
        "revision": source.revision,
        "max_tokens": min(exported.max_tokens, 512),
        "weights": exported.weights_hash,
        "prompts": source.prompts() if role == "embedder" else {},
    }
    (folder / "model.json").write_text(json.dumps(description))


def _write_model(role: Role, source: Source, path: Path) -> Exported:
    """Take the first way that the model allows: our own graph, its published ONNX file, or a trace by torch.

    Our own comes first because the fitted weights were measured with it, and every machine then runs the same.
    """
    for way in (bert, t5, published):
        if way.can_export(role, source):
            exported: Exported = way.export(role, source, path)
            return exported
    with needing_extra("torch"):
        from rag_store.models.export import traced
    return traced.export(role, source, path)


def _overflow_probe() -> onnx.ModelProto:
    """Return a tiny model that reveals int8 overflow.

    It makes one matrix product of the kind that the real model makes, with every weight the largest that int8 holds.
    """
    shape, weights = f"[{PROBE_SIZE}, {PROBE_SIZE}]", ", ".join(["127"] * PROBE_SIZE**2)
    return onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        probe (uint8{shape} input) => (int32{shape} output) <int8{shape} weights = {{{weights}}}>
        {{ output = MatMulInteger(input, weights) }}
    """)


if __name__ == "__main__":
    export(cast(Role, sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
