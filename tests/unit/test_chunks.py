import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.documents import FILLER, NEW_PAGE, write_pdf
from support.helpers import read

from rag_assets.pipeline import stages
from rag_assets.pipeline.checks import chunks as checks
from rag_assets.pipeline.checks.coverage import coverage
from rag_store.language.text import sentences

PIECES = [
    FILLER,
    "# Heading",
    "word " * 1500,
    "x" * 3000,
    "9," * 900,
    "| a | b |\n|-|-|\n| 1 | " + "long " * 1200 + "|",
    "µ°±",
    "| " + "wide head | " * 200 + "\n" + "|-" * 200 + "|\n|" + " 1 |" * 200,
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5))
def test_no_chunk_is_over_the_limit_and_nothing_is_cut_off(tmp_path_factory, pieces):
    path = tmp_path_factory.mktemp("chunks") / "a.md"
    path.write_text("\n\n".join(pieces), encoding="utf-8")
    reading = read(path)
    assert max(chunk.tokens for chunk in reading.chunks) <= 800
    assert reading.checks["coverage"].value == 1
    assert reading.checks["anchors"].passed


def test_sentences_do_not_end_at_abbreviations_or_decimals():
    parts = ["See Fig. 3 and No. 4, at approx. 12.5 mm.", "It drew 40 A.", "Oil was at 80 °C.", "J. Doe et al. agreed."]
    assert sentences(" ".join(parts)) == parts


@pytest.fixture(scope="module")
def two_pages(tmp_path_factory):
    reading = read(
        write_pdf(tmp_path_factory.mktemp("checks") / "a.pdf", FILLER, NEW_PAGE, FILLER * 3 + " The gap was 0.35 mm.")
    )
    return stages.load_parsed(reading.files), reading.chunks


def test_coverage_names_the_page_that_lost_a_number(two_pages):
    parsed, [chunk] = two_pages
    assert coverage(parsed, [chunk]).passed
    check = coverage(parsed, [chunk.model_copy(update={"text": chunk.text.replace("0.35", "0.85")})])
    assert (check.passed, check.pages) == (False, [2])
    assert check.detail.endswith("missing from page 2: 0.35")


def test_coverage_is_page_by_page(two_pages):
    parsed, [chunk] = two_pages
    misplaced = chunk.model_copy(update={"spans": [span.model_copy(update={"page": 2}) for span in chunk.spans]})
    assert coverage(parsed, [misplaced]).pages == [1]


def test_the_blocking_checks_can_fail(two_pages):
    parsed, [chunk] = two_pages
    failures = [
        checks.max_tokens([chunk.model_copy(update={"tokens": 801})]),
        checks.anchors(parsed, [chunk.model_copy(update={"spans": [chunk.spans[0].model_copy(update={"page": 3})]})]),
        checks.anchors(parsed, [chunk.model_copy(update={"summary": ""})]),
        checks.index_complete([chunk], [], []),
    ]
    assert [(check.passed, check.blocking) for check in failures] == [(False, True)] * 4
    assert chunk.chunk_id in failures[0].detail
