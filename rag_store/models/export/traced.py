"""Any other model, which torch loads and traces."""

from pathlib import Path

import torch

from rag_store.models.export.graph import Exported
from rag_store.models.export.published import quantise
from rag_store.models.export.source import Source, weights_hash
from rag_store.models.networks import load_network
from rag_store.models.signature import INPUT_NAMES, Role


def export(role: Role, source: Source, path: Path) -> Exported:
    loaded = load_network(role, source.name, "cpu")
    ids = torch.tensor([loaded.tokenizer.encode("A bearing failed.", "It ran hot.").ids])
    segments = (torch.arange(ids.shape[1])[None] >= ids.shape[1] // 2).long()
    torch.onnx.export(
        loaded.network,
        (ids, torch.ones_like(ids), segments),
        str(full := path.with_suffix(".full")),
        input_names=list(INPUT_NAMES),
        output_names=["output"],
        dynamic_axes={input_name: {1: "tokens"} for input_name in INPUT_NAMES},
        dynamo=False,
    )
    quantise(role, full, path)
    parameters = (weights.detach().numpy() for weights in loaded.network.parameters())
    return Exported(loaded.tokenizer, loaded.max_tokens, weights_hash(parameters))
