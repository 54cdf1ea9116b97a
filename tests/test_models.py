import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from documents import FILLER
from hypothesis import given
from hypothesis import strategies as st

from rag_store.errors import FaultbookError
from rag_store.models.embedder import Embedder
from rag_store.models.reader import Reader
from rag_store.models.reranker import load_reranker
from rag_store.models.runtime import ensure_exported, load_torch
from rag_store.models.windows import windows
from rag_store.settings import Settings

FACT = "The oil temperature reached 131 °C shortly before the trip."
QUESTION = "How hot did the oil get?"
LONG = f"{FILLER} " * 30


@pytest.fixture(scope="module")
def embedder():
    return Embedder(Settings())


def test_the_onnx_and_torch_paths_agree_with_sentence_transformers(embedder):
    from sentence_transformers import SentenceTransformer

    wanted = SentenceTransformer(Settings().embedder, device="cpu").encode(FACT, normalize_embeddings=True)
    on_device = load_torch("embedder", Settings().embedder, "cpu")
    assert np.dot(embedder.embed([FACT])[0], wanted) > 0.97
    assert on_device.run([on_device.tokenizer.encode(FACT)])[0] == pytest.approx(wanted, abs=1e-4)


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


@given(
    st.lists(st.sampled_from([FILLER, FACT, "bolt " * 90, "\n", "a,b" * 50]), max_size=12),
    st.integers(20, 200),
    st.integers(0, 10),
)
def test_windows_fit_and_leave_no_gap(embedder, parts, limit, overlap):
    text = " ".join(parts)
    ranges = windows(text, embedder.model.tokenizer, limit, overlap)
    assert all(embedder.model.count(text[start:end]) <= limit for start, end in ranges)
    assert {place for start, end in ranges for place in range(start, end)} == set(range(len(text)))


@pytest.mark.parametrize("name", [Settings().reranker, "lexical"])
def test_a_reranker_sees_the_end_of_a_long_passage(name):
    with_fact, without = load_reranker(Settings(reranker=name)).score(QUESTION, [("", LONG + FACT), ("", LONG)])
    assert with_fact > without + 1


def test_the_reader_finds_a_fact_at_the_end_of_a_long_passage():
    text = LONG + FACT
    spans = [reading.best() for reading in Reader(Settings()).read(QUESTION, [text])]
    start, end, _ = max(spans, key=lambda span: span[2])
    assert text[start:end].startswith("131 °")


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(FaultbookError, match=r"(?s)Cannot prepare the reader.*FAULTBOOK_READER"):
        ensure_exported("reader", str(tmp_path), Settings(cache_dir=tmp_path / "cache"))
