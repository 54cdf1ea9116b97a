"""Loading a model and running it: ONNX from the user's cache on a CPU, torch on any other device."""

import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock, Thread, main_thread

import numpy as np
from filelock import FileLock
from pydantic import BaseModel
from tokenizers import Encoding, Tokenizer

from rag_store.errors import FaultbookError, needing_extra
from rag_store.models.signature import INPUT_NAMES, PROBE_SIZE, Array, Inputs, Role
from rag_store.settings import Settings

EXPORT_REVISION = 4  # raise when the package export changes what it writes

log = logging.getLogger("faultbook")
_LOADING: dict[Path, Lock] = {}


class Description(BaseModel):
    """What is known of an exported model. `revision` is the hub's commit, and `weights` a hash of its parameters."""

    revision: str | None
    max_tokens: int
    weights: str
    prompts: dict[str, str]


@dataclass(frozen=True)
class Model:
    """A loaded model with its tokenizer, whether ONNX or torch runs it."""

    tokenizer: Tokenizer
    max_tokens: int
    run_one: Callable[[Inputs], Array]

    def count(self, text: str) -> int:
        """Return the number of tokens in the text, without special tokens."""
        return len(self.tokenizer.encode(text, add_special_tokens=False))

    def run(self, encodings: Sequence[Encoding], threads: int = 1) -> list[Array]:
        """Return the model's output for each encoding.

        Texts are not batched: int8 scales are chosen per call, so a score would depend on the rest of its batch.
        """
        inputs = [
            {
                name: np.array([values], dtype=np.int64)
                for name, values in zip(
                    INPUT_NAMES, (encoding.ids, encoding.attention_mask, encoding.type_ids), strict=True
                )
            }
            for encoding in encodings
        ]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self.run_one, inputs))


def load_model(role: Role, name: str, settings: Settings) -> Model:
    """Return the named model: its ONNX export on a CPU, or the torch model on any other device."""
    if settings.device != "cpu":
        return load_torch(role, name, settings.device)
    folder = ensure_exported(role, name, settings)
    with _LOADING.setdefault(folder, Lock()):  # a second thread waits, and does not load a copy of its own
        return _load_onnx(folder)


def load_ahead(models: Iterable[tuple[Role, str]], settings: Settings) -> None:
    """Begin to load those of the models that are exported, on another thread. Their first use reports any failure."""

    def load() -> None:
        for role, name in models:
            with suppress(Exception):
                # The program cannot end during a load, so none begins once its main thread has finished.
                if (
                    main_thread().is_alive()
                    and settings.device == "cpu"
                    and _export_of(role, name, settings)[1].exists()
                ):
                    load_model(role, name, settings)

    Thread(target=load).start()


def load_tokenizer(name: str, settings: Settings) -> Tokenizer:
    """Return the named embedder's tokenizer, without loading the model to run it."""
    return _read_tokenizer(ensure_exported("embedder", name, settings))


def describe(role: Role, name: str, settings: Settings) -> Description:
    return _read_description(ensure_exported(role, name, settings))


def weights_version(role: Role, name: str, settings: Settings) -> str:
    """Return a hash of the model's published weights, with any prompts. It is the same on every machine that has them."""
    description = describe(role, name, settings)
    return " ".join([description.weights, *map(str.strip, description.prompts.values())])


def prepare(models: Iterable[tuple[Role, str]], settings: Settings) -> None:
    """Export those of the models that are not yet, two at a time, so that one downloads while another is converted."""
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda model: ensure_exported(model[0], model[1], settings), models))


def ensure_exported(role: Role, name: str, settings: Settings) -> Path:
    """Return the folder of the model's ONNX export, exporting it now if this is its first use, or its folder has changed."""
    source, folder = _export_of(role, name, settings)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _export(role, source, folder)
    return folder


def _export_of(role: Role, name: str, settings: Settings) -> tuple[str, Path]:
    """Return the model's name or full path, and the folder that its export belongs in."""
    local = Path(name).expanduser()
    source, stamps = (str(local.resolve()), _stamps_of(local)) if local.is_dir() else (name, [])
    digest = hashlib.sha256(f"{role}:{source}:{stamps}:{EXPORT_REVISION}".encode()).hexdigest()[:10]
    return source, settings.cache_dir / "models" / f"{re.sub(r'[^A-Za-z0-9.]+', '-', local.name)[:60]}-{digest}"


def _stamps_of(folder: Path) -> list[tuple[str, int, int]]:
    files = sorted(path for path in (*folder.glob("*.*"), *folder.glob("[!.]*/*.*")) if path.is_file())
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def _read_description(folder: Path) -> Description:
    return Description.model_validate_json((folder / "model.json").read_bytes())


def _export(role: Role, name: str, folder: Path) -> None:
    """Export the model in a subprocess, and rename the result to `folder` once it is complete."""
    log.warning("Preparing the %s %s. This happens once, and may download it.", role, name)
    scratch = Path(f"{folder}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    command = [sys.executable, "-P", "-m", "rag_store.models.export", role, name, str(scratch)]
    environment = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    process = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if process.returncode:
        shutil.rmtree(scratch)
        causes = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", process.stderr) or [
            f"exit status {process.returncode}"
        ]
        cause = causes[-1].removeprefix("rag_store.errors.")
        advice = f"\nCheck the name and the network, or set FAULTBOOK_{role.upper()} to a folder that holds the model."
        if cause.startswith("UsageError: "):  # it has its own advice
            cause, advice = cause.removeprefix("UsageError: "), ""
        raise FaultbookError(f"Cannot prepare the {role} {name}: {cause}{advice}")
    scratch.rename(folder)


def _without_truncation(tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer with truncation and padding turned off.

    A saved tokenizer may truncate silently; callers cut long texts into windows instead.
    """
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@cache
def _read_tokenizer(folder: Path) -> Tokenizer:
    return _without_truncation(Tokenizer.from_file(str(folder / "tokenizer.json")))


@cache
def _load_onnx(folder: Path) -> Model:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side, which scales better than splitting one
    options.log_severity_level = 3
    # On x86 without VNNI the fast int8 kernels overflow, by enough to reverse a verdict. The exact ones take 50%
    # longer on a CPU that does not need them, so a matrix product with a known result decides which to use.
    probe = onnxruntime.InferenceSession(str(folder / "probe.onnx"), options, providers=["CPUExecutionProvider"])
    (products,) = probe.run(None, {"input": np.full((PROBE_SIZE, PROBE_SIZE), 255, np.uint8)})
    if (products != PROBE_SIZE * 255 * 127).any():
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(str(folder / "model.onnx"), options, providers=["CPUExecutionProvider"])
    input_names = [model_input.name for model_input in session.get_inputs()]

    def run_one(inputs: Inputs) -> Array:
        return np.asarray(session.run(None, {name: inputs[name] for name in input_names})[0][0])

    return Model(_read_tokenizer(folder), _read_description(folder).max_tokens, run_one)


@cache
def load_torch(role: Role, name: str, device: str) -> Model:
    """Return the named model, run by torch on this device."""
    with needing_extra("torch"):
        from rag_store.models.networks import load_network

    try:
        loaded = load_network(role, name, device)
    except (OSError, RuntimeError, AssertionError) as error:  # torch asserts when it was built without the device
        raise FaultbookError(f"Cannot load the {role} {name} on the device {device!r}: {error}") from error
    return Model(_without_truncation(loaded.tokenizer), loaded.max_tokens, loaded.run)
