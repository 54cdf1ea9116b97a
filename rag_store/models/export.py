"""Exporting one model to int8 ONNX. This runs as a process of its own, so that its caller never imports torch."""

import hashlib
import json
import sys
from pathlib import Path
from typing import cast

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from rag_store.models.networks import load_network
from rag_store.models.signature import INPUT_NAMES, PROBE_SIZE, Role


def export(role: Role, name: str, folder: Path) -> None:
    """Write the quantised model, its tokenizer, its description and the overflow probe to the folder."""
    loaded = load_network(role, name, "cpu")
    ids = torch.tensor([loaded.tokenizer.encode("A bearing failed.", "It ran hot.").ids])
    segments = (torch.arange(ids.shape[1])[None] >= ids.shape[1] // 2).long()
    unquantised = folder / "full.onnx"
    torch.onnx.export(
        loaded.network,
        (ids, torch.ones_like(ids), segments),
        str(unquantised),
        input_names=list(INPUT_NAMES),
        output_names=["output"],
        dynamic_axes={input_name: {1: "tokens"} for input_name in INPUT_NAMES},
        dynamo=False,
    )
    quantize_dynamic(
        unquantised, folder / "model.onnx", per_channel=True, nodes_to_exclude=_sensitive_nodes(role, unquantised)
    )
    unquantised.unlink()
    onnx.save(_overflow_probe(), folder / "probe.onnx")
    loaded.tokenizer.save(str(folder / "tokenizer.json"))
    description = {"name": name, "max_tokens": loaded.max_tokens, "weights": _weights_hash(loaded.network)}
    (folder / "model.json").write_text(json.dumps(description))


def _weights_hash(network: torch.nn.Module) -> str:
    """Return a hash of the parameters' values, in an order that does not depend on the library's names for them."""
    hashes = sorted(
        hashlib.sha256(weights.detach().float().numpy().tobytes()).digest() for weights in network.parameters()
    )
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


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


def _sensitive_nodes(role: Role, path: Path) -> list[str]:
    """Return the names of the nodes that must not be quantised.

    The feed-forward outputs of RoBERTa and T5 take in a few huge activations, which cannot share an eight-bit scale with
    the rest.
    """
    if role not in ("reader", "nli", "witness"):
        return []
    names = [node.name for node in onnx.load(path).graph.node if node.op_type == "MatMul"]
    return [name for name in names if ("/output/dense/" in name and "/attention/" not in name) or "/wo/" in name]


if __name__ == "__main__":
    export(cast(Role, sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
