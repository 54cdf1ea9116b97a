"""A model's published files, in a folder or on the Hugging Face hub."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import ml_dtypes  # noqa: F401 (importing it teaches numpy bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download, is_offline_mode
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, LocalEntryNotFoundError
from safetensors import safe_open
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from rag_store.errors import FaultbookError
from rag_store.models.export.graph import Exported
from rag_store.models.signature import READER_TOKENS, Array, Role

Pooling = Literal["mean", "cls"]
WEIGHTS_FILE = "model.safetensors"
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}  # these models give them only in their cards


class Source:
    """The files of one model. From the hub, all are of the one `revision` that its main branch had at the first."""

    def __init__(self, name: str) -> None:
        self.name, self.revision = name, None
        self._folder = Path(name) if Path(name).is_dir() else None
        self._paths: dict[str, Path | None] = {}
        if not (config := self.file("config.json")):
            raise FaultbookError(f"{name} has no config.json, or cannot be reached")
        self.revision = None if self._folder else config.parent.name
        self.config = self.json("config.json")

    def file(self, name: str) -> Path | None:
        """Return the path of one of its files, which is downloaded if need be, or None if it has no such file."""
        if self._folder:
            return self._folder / name if (self._folder / name).is_file() else None
        if name not in self._paths:
            try:
                self._paths[name] = Path(hf_hub_download(self.name, name, revision=self.revision))
            except EntryNotFoundError as error:
                if _is_outage(error):  # to take the file for absent would export another model than the one meant
                    raise FaultbookError(f"{name} of {self.name} cannot be reached") from error
                self._paths[name] = None
        return self._paths[name]

    def json(self, name: str) -> Any:
        """Return the contents of one of its JSON files, or an empty dictionary."""
        return json.loads(path.read_bytes()) if (path := self.file(name)) else {}

    @cached_property
    def weights(self) -> dict[str, Array]:
        """Its parameters by name, in single precision however they are stored."""
        with safe_open(self.file(WEIGHTS_FILE), "numpy") as stored:
            tensors = ((name, stored.get_tensor(name)) for name in stored.keys())  # noqa: SIM118 (it is no dictionary)
            return {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors if tensor.dtype.kind != "i"}

    @cached_property
    def tokenizer(self) -> Tokenizer | None:
        """Its tokenizer, or None if only the transformers library can make that from its files."""
        if path := self.file("tokenizer.json"):
            tokenizer = Tokenizer.from_file(str(path))
            # As transformers does for T5, whose file would make a token of a last space.
            if self.config.get("model_type") == "t5":
                tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                    [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
                )
            return tokenizer
        vocabulary, merges = self.file("vocab.json"), self.file("merges.txt")
        if not (vocabulary and merges and self.config.get("model_type") == "roberta"):
            return None
        tokenizer = Tokenizer(models.BPE.from_file(str(vocabulary), str(merges)))
        has_space = bool(self.json("tokenizer_config.json").get("add_prefix_space"))
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(has_space), decoders.ByteLevel()
        end, start = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
        tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=has_space)
        return tokenizer

    def exported(self, role: Role, weights: str | None = None) -> Exported:
        """Return what goes with a graph of this model. `weights` stands in for the hash of its safetensors' values."""
        assert self.tokenizer, "only a model with a tokenizer of its own is exported without torch"
        return Exported(self.tokenizer, self._max_tokens(role), weights or weights_hash(self.weights.values()))

    def _max_tokens(self, role: Role) -> int:
        """Return how many tokens the model was trained to read."""
        if role == "reader":
            return READER_TOKENS
        stated = self.json("sentence_bert_config.json").get("max_seq_length") if role == "embedder" else None
        limits = [
            self.json("tokenizer_config.json").get("model_max_length"),
            self.config.get("max_position_embeddings"),
        ]
        return int(stated or min(filter(None, limits), default=512))

    @cached_property
    def pooling(self) -> Pooling | None:
        """How an embedder makes one vector of its tokens', or None if it takes more than the mean or the first."""
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in self.json("modules.json")}
        if modules.keys() - {"Transformer", "Pooling", "Normalize"} or modules.get("Transformer"):
            return None
        config = self.json(f"{modules['Pooling']}/config.json") if "Pooling" in modules else {"pooling_mode": "mean"}
        modes = (
            [config.get("pooling_mode")]
            if "pooling_mode" in config
            else [name for name, on in config.items() if on is True and "mode" in name]
        )
        known: dict[str, Pooling] = {
            "mean": "mean",
            "pooling_mode_mean_tokens": "mean",
            "cls": "cls",
            "pooling_mode_cls_token": "cls",
        }
        return known.get(str(modes[0])) if len(modes) == 1 and config.get("include_prompt", True) else None

    def prompts(self) -> dict[str, str]:
        """Return what an embedder wants before a "query" and before a "document", where it wants anything."""
        declared = self.json("config_sentence_transformers.json").get("prompts") or {}
        document = next(filter(None, map(declared.get, ("document", "passage", "corpus"))), None)
        prompts = {kind: text for kind, text in {"query": declared.get("query"), "document": document}.items() if text}
        return prompts or (
            _E5_PROMPTS if re.search(r"\be5-(?:small|base|large)(?!.*instruct)", Path(self.name).name) else {}
        )

    @property
    def entailment_label(self) -> int:
        """The place of "entailment" among an NLI model's outputs."""
        return next(int(index) for index, name in self.config["id2label"].items() if name.lower() == "entailment")


def _is_outage(error: EntryNotFoundError) -> bool:
    """Return whether the hub failed to say that a file does not exist. In its offline mode, the cache says so."""
    cause = error.__cause__
    is_absent = isinstance(cause, HfHubHTTPError) and cause.response.status_code == 404
    return isinstance(error, LocalEntryNotFoundError) and not is_absent and not is_offline_mode()


def weights_hash(parameters: Iterable[Array]) -> str:
    """Return a hash of the parameters' values, in an order that does not depend on any library's names for them."""
    hashes = sorted(hashlib.sha256(np.ascontiguousarray(values).data).digest() for values in parameters)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]
