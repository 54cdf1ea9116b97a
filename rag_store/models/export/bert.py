"""BERT and RoBERTa, from their safetensors straight to ONNX."""

from pathlib import Path

import numpy as np

from rag_store.models.export import heads
from rag_store.models.export.graph import Exported, Graph
from rag_store.models.export.source import WEIGHTS_FILE, Source
from rag_store.models.signature import Role

_HEADS = {"reranker": "ForSequenceClassification", "nli": "ForSequenceClassification", "reader": "ForQuestionAnswering"}


def can_export(role: Role, source: Source) -> bool:
    config = source.config
    is_plain = (config.get("hidden_act"), config.get("position_embedding_type", "absolute")) == ("gelu", "absolute")
    if config.get("model_type") not in ("bert", "roberta") or not is_plain or role == "witness":
        return False
    has_head = source.pooling if role == "embedder" else _HEADS[role] in str(config.get("architectures"))
    return bool(has_head and source.tokenizer and source.file(WEIGHTS_FILE))


def export(role: Role, source: Source, path: Path) -> Exported:
    bert = _Bert(source, has_outliers=role in ("reader", "nli"))
    graph, is_roberta = bert.graph, source.config["model_type"] == "roberta"
    hidden = bert.encode(only_first=role in ("reranker", "nli"))
    if role == "embedder":
        output = heads.unit_vector(graph, hidden, source)
    elif role == "reader":
        output = graph.op("Transpose", bert.dense(hidden, "qa_outputs", exact=True), perm=[0, 2, 1])
    else:
        first, last = ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
        pooled = graph.op("Tanh", bert.dense(graph.op("Gather", hidden, 0, axis=1), first, exact=True))
        logits = bert.dense(pooled, last, exact=True)
        output = heads.entailment(graph, logits, source) if role == "nli" else logits
    graph.finish(output, path)
    return source.exported(role)


class _Bert:
    """The layers of one model.

    If it `has_outliers`, its feed-forward outputs stay in float. RoBERTa's take in a few huge activations, which cannot
    share an eight-bit scale with the rest.
    """

    def __init__(self, source: Source, *, has_outliers: bool) -> None:
        self.graph, self._config, self._has_outliers = Graph(), source.config, has_outliers
        self._weights = {
            name.removeprefix(f"{source.config['model_type']}.")
            .replace(".gamma", ".weight")
            .replace(".beta", ".bias"): value
            for name, value in source.weights.items()
        }

    def encode(self, *, only_first: bool) -> str:
        """Return the vectors of all tokens or, at less cost, only of the first, which is all that a classifier reads."""
        hidden, layers = self._embed(), self._config["num_hidden_layers"]
        for number in range(layers):
            hidden = self._layer(hidden, f"encoder.layer.{number}", only_first=only_first and number == layers - 1)
        return hidden

    def dense(self, value: str, *names: str, exact: bool = False) -> str:
        """Apply the named layers to the value at once, and return their outputs side by side."""
        weight, bias = (
            np.concatenate([self._weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )
        return self.graph.linear(value, weight, bias, exact=exact)

    def _embed(self) -> str:
        graph, is_roberta = self.graph, self._config["model_type"] == "roberta"
        words, positions, segments = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        first_position = self._config["pad_token_id"] + 1 if is_roberta else 0
        placed = graph.op("Gather", positions[first_position:], graph.positions("input_ids"))
        segment = segments[0] if is_roberta else graph.op("Gather", segments, "token_type_ids")
        return self._add_and_norm(graph.op("Add", *graph.lookup(words, "input_ids"), segment), placed, "embeddings")

    def _layer(self, hidden: str, name: str, *, only_first: bool) -> str:
        graph = self.graph
        joined = self.dense(hidden, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        query, key, value = graph.ops("Split", 3, joined, axis=-1, num_outputs=3)
        if only_first:
            query, hidden = (graph.op("Gather", every, [0], axis=1) for every in (query, hidden))
        attended = graph.op("MultiHeadAttention", query, key, value, num_heads=self._config["num_attention_heads"])
        projected = self.dense(attended, f"{name}.attention.output.dense", exact=only_first)
        hidden = self._add_and_norm(projected, hidden, f"{name}.attention.output")
        inner = graph.op("Gelu", self.dense(hidden, f"{name}.intermediate.dense", exact=only_first))
        outer = self.dense(inner, f"{name}.output.dense", exact=only_first or self._has_outliers)
        return self._add_and_norm(outer, hidden, f"{name}.output")

    def _add_and_norm(self, first: str, second: str, name: str) -> str:
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self.graph.op("Add", first, second)
        return self.graph.op(
            "LayerNormalization", total, weight, bias, epsilon=self._config.get("layer_norm_eps", 1e-12)
        )
