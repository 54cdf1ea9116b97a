import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.documents import FILLER

from rag_store.models.embedder import Embedder
from rag_store.models.nli import Nli
from rag_store.models.reader import Reader
from rag_store.models.reranker import load_reranker
from rag_store.models.runtime import load_torch
from rag_store.models.windows import windows
from rag_store.models.witness import Witness
from rag_store.settings import Settings

FACT = "The oil temperature reached 131 °C shortly before the trip."
QUESTION = "How hot did the oil get?"
LONG = f"{FILLER} " * 30


@pytest.fixture(scope="module")
def embedder():
    return Embedder(Settings())


@pytest.mark.slow
def test_our_own_graphs_agree_with_sentence_transformers_and_transformers(embedder):
    from sentence_transformers import CrossEncoder, SentenceTransformer

    settings, passages = Settings(), [FACT, FILLER, f"{FILLER} " * 5 + FACT]
    wanted = SentenceTransformer(settings.embedder, device="cpu").encode(passages, normalize_embeddings=True)
    assert (np.array(embedder.embed(passages)) * wanted).sum(axis=1).min() > 0.98
    on_device = load_torch("embedder", settings.embedder, "cpu")
    assert on_device.run([on_device.tokenizer.encode(FACT)])[0] == pytest.approx(wanted[0], abs=1e-4)
    scores = CrossEncoder(settings.reranker, device="cpu").predict([(QUESTION, passage) for passage in passages])
    assert load_reranker(settings).score(QUESTION, [("", passage) for passage in passages]) == pytest.approx(
        scores, abs=0.3
    )

    def outputs(settings):
        [reading] = Reader(settings).read(QUESTION, [passages[2]])
        [(start, end, margin)] = reading.best_spans(1)
        replies = Witness(settings).log_probabilities(f"{passages[2]} ", QUESTION, ["131 °C", "the trip", "no"])
        return [start, end, margin, *replies], Nli(settings).entailment(passages[:2], "The oil was hot.")

    ours, theirs = outputs(settings), outputs(Settings(device="cpu:0"))  # any device but "cpu" is torch's
    assert (ours[0], ours[1]) == (pytest.approx(theirs[0], abs=1), pytest.approx(theirs[1], abs=0.1))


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
@pytest.mark.slow
def test_a_reranker_sees_the_end_of_a_long_passage(name):
    with_fact, without = load_reranker(Settings(reranker=name)).score(QUESTION, [("", LONG + FACT), ("", LONG)])
    assert with_fact > without + 1


@pytest.mark.slow
def test_the_reader_finds_a_fact_at_the_end_of_a_long_passage():
    text = LONG + FACT
    spans = [reading.best_spans(1)[0] for reading in Reader(Settings()).read(QUESTION, [text])]
    start, end, _ = max(spans, key=lambda span: span[2])
    assert text[start:end].startswith("131 °")
