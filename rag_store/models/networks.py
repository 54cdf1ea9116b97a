"""Each kind of model as a torch module with one calling convention. It needs the extra `torch`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from rag_store.models.signature import READER_TOKENS, Array, Inputs, Role

# The fused attention kernels do not trace to ONNX, and weights that are stored in half precision would stay so.
_EAGER = {"attn_implementation": "eager", "dtype": torch.float32}


class Network(torch.nn.Module):
    """A model wrapped so that every role takes the same three inputs and returns one tensor."""

    def __init__(self, role: Role, model: Any, uses_segments: bool) -> None:
        super().__init__()
        self.role, self.model, self.uses_segments = role, model, uses_segments

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, token_type_ids: torch.Tensor) -> Any:
        if self.role == "witness":
            return _reply_log_probabilities(self.model, input_ids[0], token_type_ids[0])
        features = {"input_ids": input_ids, "attention_mask": attention_mask}
        if self.uses_segments:
            features["token_type_ids"] = token_type_ids
        if self.role == "embedder":
            return self.model(features)["sentence_embedding"]
        output = self.model(**features)
        if self.role == "nli":
            labels = {name.lower(): index for index, name in self.model.config.id2label.items()}
            return output.logits.softmax(-1)[:, [labels["entailment"]]]
        return output.logits if self.role == "reranker" else torch.stack([output.start_logits, output.end_logits], 1)


def _reply_log_probabilities(model: Any, tokens: torch.Tensor, segments: torch.Tensor) -> Any:
    """Return the log probability of each token of several replies. Segment 0 is the prompt, and segment n the nth reply.

    The replies pass through the decoder as one sequence in which each sees only itself. That is exact for T5, whose
    positions are relative, and the prompt is encoded once.
    """
    prompt, replies, numbers = tokens[segments == 0], tokens[segments > 0], segments[segments > 0]
    is_first = numbers != torch.cat([numbers[:1] * 0, numbers[:-1]])
    previous = torch.where(is_first, model.config.decoder_start_token_id, torch.cat([replies[:1], replies[:-1]]))
    positions = torch.ones_like(numbers).cumsum(0)
    is_seen = (numbers[:, None] == numbers[None, :]) & (positions[:, None] >= positions[None, :])
    logits = model(
        input_ids=prompt[None],
        decoder_input_ids=previous[None],
        decoder_attention_mask=torch.where(is_seen, 0.0, -1e9)[None, None],
        use_cache=False,
    ).logits
    return logits.log_softmax(-1).gather(2, replies[None, :, None])[..., 0]


@dataclass(frozen=True)
class LoadedNetwork:
    """A torch network with its tokenizer and the most tokens that it reads."""

    network: Network
    tokenizer: Any
    max_tokens: int

    def run(self, inputs: Inputs) -> Array:
        """Return the network's output for one encoded text."""
        device = next(self.network.parameters()).device
        with torch.inference_mode():
            output = self.network(**{name: torch.from_numpy(value).to(device) for name, value in inputs.items()})
        return np.asarray(output[0].float().cpu())


def load_network(role: Role, name: str, device: str) -> LoadedNetwork:
    """Load the named model onto the device, downloading it if need be."""
    if role == "embedder":
        model = SentenceTransformer(name, device=device, model_kwargs=dict(_EAGER))
        tokenizer, limit = model.tokenizer, model.max_seq_length
    elif role in ("reranker", "nli"):
        encoder = CrossEncoder(name, device=device, model_kwargs=dict(_EAGER))
        model, tokenizer, limit = encoder.model, encoder.tokenizer, encoder.max_seq_length
    elif role == "witness":
        model = AutoModelForSeq2SeqLM.from_pretrained(name, **_EAGER).to(device)
        tokenizer, limit = AutoTokenizer.from_pretrained(name), 512
    else:
        model = AutoModelForQuestionAnswering.from_pretrained(name, **_EAGER).to(device)
        tokenizer = AutoTokenizer.from_pretrained(name)
        limit = READER_TOKENS
    network = Network(role, model, "token_type_ids" in tokenizer.model_input_names).eval()
    return LoadedNetwork(network, tokenizer.backend_tokenizer, min(limit, 512))
