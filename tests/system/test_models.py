"""Models that are run or exported by another process."""

import json
import os
import platform
import shutil
import subprocess
import sys
from unittest.mock import Mock

import ml_dtypes
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.numpy import save_file

from rag_store.errors import FaultbookError
from rag_store.models.embedder import Embedder
from rag_store.models.export.source import Source
from rag_store.models.runtime import ensure_exported
from rag_store.settings import Settings


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs QEMU on x86-64")
def test_a_cpu_without_vnni_tells_what_follows_from_what_does_not():
    ensure_exported("nli", Settings().nli, Settings())  # far too slow under emulation
    program = (
        "import sys; from rag_store.models.nli import Nli; from rag_store.settings import Settings;"
        "print(*Nli(Settings()).entailment(sys.argv[2:], sys.argv[1]))"
    )
    texts = ["Lightning struck the roof.", "The roof was hit by lightning.", "The peak shaft voltage was 38 V."]
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", program, *texts]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [float(score) for score in printed.split()] == pytest.approx([1, 0], abs=0.1)


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(FaultbookError, match=r"(?s)Cannot prepare the reader.*FAULTBOOK_READER"):
        ensure_exported("reader", str(tmp_path), Settings(cache_dir=tmp_path / "cache"))


@pytest.fixture
def model_folder(tmp_path):
    """The default embedder's files, in a folder that may be changed."""
    source = Source(Settings().embedder)
    for name in ("config.json", "model.safetensors", "tokenizer.json", "modules.json", "1_Pooling/config.json"):
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.file(name), tmp_path / "model" / name)
    return tmp_path / "model"


def test_a_file_that_cannot_be_reached_is_not_taken_for_absent(monkeypatch):
    source = Source(Settings().embedder)
    assert source.file("no-such-file.json") is None
    monkeypatch.setattr("rag_store.models.export.source.is_offline_mode", lambda: False)
    monkeypatch.setattr("rag_store.models.export.source.hf_hub_download", Mock(side_effect=LocalEntryNotFoundError("")))
    with pytest.raises(FaultbookError, match=r"modules\.json of .* cannot be reached"):
        source.file("modules.json")


def likeness(name, tmp_path, text="The bearing ran hot.", ours=None):
    vector = Embedder(Settings(embedder=str(name), cache_dir=tmp_path / "cache")).embed_query(text)
    return np.dot(vector, Embedder(Settings()).embed_query(ours or text))


@pytest.fixture
def without_torch(tmp_path, monkeypatch):
    """In the processes that export models, torch is as good as not installed."""
    (tmp_path / "hiding").mkdir()
    (tmp_path / "hiding" / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    monkeypatch.setenv(
        "PYTHONPATH", os.pathsep.join(filter(None, [str(tmp_path / "hiding"), os.environ.get("PYTHONPATH")]))
    )


def test_a_folder_in_half_precision_works_and_is_exported_again_when_it_changes(model_folder, tmp_path, without_torch):
    weights = Source(str(model_folder)).weights
    for kind in (np.float16, ml_dtypes.bfloat16):
        save_file({name: values.astype(kind) for name, values in weights.items()}, model_folder / "model.safetensors")
        assert likeness(model_folder, tmp_path) > 0.98
    prompts = {"query": "Lightning and thunder: ", "passage": "p: "}
    (model_folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    assert (
        likeness(model_folder, tmp_path)
        < 0.9
        < 0.98
        < likeness(model_folder, tmp_path, "Hot.", f"{prompts['query']}Hot.")
    )


def test_e5_gets_the_prompts_of_its_card(model_folder):
    assert Source(str(model_folder)).prompts() == {}
    assert Source(str(model_folder.rename(model_folder.with_name("e5-small-v2")))).prompts()["document"] == "passage: "


def test_a_published_onnx_file_needs_no_torch(tmp_path, without_torch):
    assert likeness("Xenova/all-MiniLM-L6-v2", tmp_path) > 0.97


def test_any_other_model_is_traced_by_torch_or_says_how_to_install_that(model_folder, tmp_path, request):
    weights = Source(str(model_folder)).weights
    save_file({name: values.astype(np.float16) for name, values in weights.items()}, model_folder / "model.safetensors")
    config = json.loads((model_folder / "config.json").read_text()) | {"hidden_act": "gelu_new", "dtype": "float16"}
    (model_folder / "config.json").write_text(json.dumps(config))
    assert likeness(model_folder, tmp_path) > 0.97
    request.getfixturevalue("without_torch")
    with pytest.raises(FaultbookError, match=r"needs torch.*-m pip install 'faultbook\[torch\]'$"):
        likeness(model_folder, tmp_path / "elsewhere")
