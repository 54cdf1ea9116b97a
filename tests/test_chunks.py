from statistics import fmean

import pytest
from documents import FILLER, NEW_PAGE, write_pdf
from helpers import read
from hypothesis import given, settings
from hypothesis import strategies as st

from rag_assets.pipeline import stages
from rag_assets.pipeline.checks import chunks as checks
from rag_assets.pipeline.checks.coverage import coverage
from rag_store.language.text import sentences


def test_the_samples_chunks_are_sized_summarised_and_anchored(demo):
    chunks = demo.chunks()
    texts = [chunk for chunk in chunks if chunk.section_type not in ("Table", "Figure")]
    assert 250 <= fmean(chunk.tokens for chunk in texts) <= 500
    assert 0.03 <= sum(len(chunk.summary) for chunk in texts) / sum(len(chunk.text) for chunk in texts) <= 0.07
    assert all(chunk.summary.removesuffix(" …") in chunk.text and chunk.keywords and chunk.locator for chunk in chunks)
    assert {chunk.section_type for chunk in chunks} >= {
        "Summary",
        "Timeline",
        "Table",
        "Figure",
        "Analysis",
        "Conclusion",
    }


def test_a_chunk_carries_its_metadata(demo):
    [chunk] = [chunk for chunk in demo.chunks() if "5,870 hours" in chunk.text]
    assert (chunk.case_id, chunk.client_id, str(chunk.incident_date)) == ("BF-2211", "CL-042", "2022-11-08")
    assert {"BRG-6319", "bearing", "5,870 hours"} <= set(chunk.entities)
    assert "electrical erosion" in chunk.incident_types
    [table] = [chunk for chunk in demo.chunks() if chunk.text.startswith("Table 4. Hardness")]
    assert [(amount.unit, amount.low, amount.high) for amount in table.amounts] == [("HV", 320, 712)]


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
