"""T5 as a witness, from its safetensors straight to ONNX.

The graph gives the log probability of each token of several replies. Segment 0 is the prompt, and segment n the nth
reply. The replies pass through the decoder as one sequence in which each sees only itself. That is exact, since T5's
positions are relative, and the prompt is encoded once.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rag_store.models.export.graph import Exported, Graph
from rag_store.models.export.source import WEIGHTS_FILE, Source
from rag_store.models.signature import Role


def can_export(role: Role, source: Source) -> bool:
    is_flan = (source.config.get("model_type"), source.config.get("feed_forward_proj")) == ("t5", "gated-gelu")
    return (
        role == "witness"
        and is_flan
        and bool(source.tokenizer and source.file(WEIGHTS_FILE))
        and "lm_head.weight" in source.weights
    )


def export(role: Role, source: Source, path: Path) -> Exported:
    t5 = _T5(source)
    graph = t5.graph
    tokens, segments = (graph.op("Gather", name, 0) for name in ("input_ids", "token_type_ids"))
    is_reply = graph.op("Greater", segments, 0)
    prompt = graph.op("Compress", tokens, graph.op("Not", is_reply))
    replies, numbers = graph.op("Compress", tokens, is_reply), graph.op("Compress", segments, is_reply)
    goes_on = graph.op("Equal", numbers, _shifted(graph, numbers))
    previous = graph.op("Where", goes_on, _shifted(graph, replies), source.config["decoder_start_token_id"])
    rows = (graph.op("Unsqueeze", ids, [0]) for ids in (prompt, previous))
    of_prompt, of_previous = graph.lookup(source.weights["shared.weight"], *rows)

    encoded = t5.stack("encoder", of_prompt, t5.position_bias("encoder", _distances(graph, prompt)))
    distances = _distances(graph, replies)
    is_own = graph.op("Equal", graph.op("Unsqueeze", numbers, [1]), numbers)
    mask = graph.op("Where", graph.op("And", is_own, graph.op("LessOrEqual", distances, 0)), 0.0, -1e9)
    decoded = t5.stack("decoder", of_previous, graph.op("Add", t5.position_bias("decoder", distances), mask), encoded)
    logs = graph.op("LogSoftmax", graph.linear(decoded, source.weights["lm_head.weight"]), axis=-1)
    chosen = graph.op("GatherElements", logs, graph.op("Unsqueeze", replies, [0, 2]), axis=2)
    graph.finish(graph.op("Squeeze", chosen, [2]), path)
    return source.exported(role)


def _shifted(graph: Graph, values: str) -> str:
    """Return each place's previous value, and 0 for the first."""
    return graph.op("Concat", [0], graph.op("Slice", values, [0], [-1]), axis=0)


def _distances(graph: Graph, tokens: str) -> str:
    """Return, for each token in the rows and each in the columns, how far the second lies after the first."""
    positions = graph.positions(tokens)
    return graph.op("Sub", positions, graph.op("Unsqueeze", positions, [1]))


def _buckets(distances: NDArray[np.int64], count: int, farthest: int, *, both_ways: bool) -> NDArray[np.int64]:
    """Return T5's bucket for each distance: one each for the near ones, and ever wider ones up to the farthest."""
    count //= 1 + both_ways
    lengths, near = np.abs(distances) if both_ways else np.maximum(-distances, 0), count // 2
    steps = np.log(np.maximum(lengths, near).astype(np.float32) / near) / np.float32(np.log(farthest / near))
    far = np.minimum(near + (steps * (count - near)).astype(np.int64), count - 1)
    return np.asarray(np.where(lengths < near, lengths, far) + count * (both_ways & (distances > 0)))


class _T5:
    """The layers of one model."""

    def __init__(self, source: Source) -> None:
        self.graph, self._config, self._weights = Graph(), source.config, source.weights

    def position_bias(self, side: str, distances: str) -> str:
        """Return what each head of the encoder or decoder adds to a token's attention to another, for their distance."""
        graph, farthest = self.graph, self._config.get("relative_attention_max_distance", 128)
        by_bucket = self._weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        buckets = _buckets(np.arange(-farthest, farthest + 1), len(by_bucket), farthest, both_ways=side == "encoder")
        index = graph.op("Add", graph.op("Clip", distances, -farthest, farthest), farthest)
        return graph.op("Gather", by_bucket[buckets].T[None], index, axis=2)

    def stack(self, side: str, hidden: str, bias: str, encoded: str | None = None) -> str:
        """Return the output of the encoder or, given that as `encoded`, of the decoder."""
        layers = self._config.get("num_decoder_layers" if encoded else "num_layers") or self._config["num_layers"]
        for name in (f"{side}.block.{number}.layer" for number in range(layers)):
            normed = self._norm(hidden, f"{name}.0.layer_norm")
            hidden = self._attend(
                hidden, f"{name}.0.SelfAttention", self._project(normed, f"{name}.0.SelfAttention", "q", "k", "v"), bias
            )
            if encoded:
                query = self._project(self._norm(hidden, f"{name}.1.layer_norm"), f"{name}.1.EncDecAttention", "q")
                hidden = self._attend(
                    hidden,
                    f"{name}.1.EncDecAttention",
                    query + self._project(encoded, f"{name}.1.EncDecAttention", "k", "v"),
                )
            hidden = self._feed_forward(hidden, f"{name}.{2 if encoded else 1}")
        return self._norm(hidden, f"{side}.final_layer_norm")

    def _project(self, value: str, name: str, *parts: str) -> list[str]:
        joined = self.graph.linear(value, np.concatenate([self._weights[f"{name}.{part}.weight"] for part in parts]))
        return self.graph.ops("Split", len(parts), joined, axis=-1, num_outputs=len(parts)) if parts[1:] else [joined]

    def _attend(self, hidden: str, name: str, projected: list[str], bias: str = "") -> str:
        attended = self.graph.op(
            "MultiHeadAttention", *projected, "", "", bias, num_heads=self._config["num_heads"], scale=1.0
        )
        return self.graph.op("Add", hidden, *self._project(attended, name, "o"))

    def _feed_forward(self, hidden: str, name: str) -> str:
        graph = self.graph
        gate, value = self._project(self._norm(hidden, f"{name}.layer_norm"), f"{name}.DenseReluDense", "wi_0", "wi_1")
        inner = graph.op("Mul", graph.op("Gelu", gate, approximate="tanh"), value)
        # It takes in a few huge activations, which cannot share an eight-bit scale with the rest.
        return graph.op(
            "Add", hidden, graph.linear(inner, self._weights[f"{name}.DenseReluDense.wo.weight"], exact=True)
        )

    def _norm(self, value: str, name: str) -> str:
        return self.graph.op(
            "RMSNormalization", value, self._weights[f"{name}.weight"], epsilon=self._config["layer_norm_epsilon"]
        )
