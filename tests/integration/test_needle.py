import pymupdf
import pytest

from faultbook.cli.demo import SAMPLES
from rag_query.answers import Answer
from rag_query.citations import cite
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.quotes import is_on_page


@pytest.mark.parametrize(
    ("question", "value", "file"),
    [
        ("What voltage was measured on the shaft?", "38 V", "bearing-fluting-BF-2211.pdf"),
        ("In gw2304, how deep was the sludge in the sump?", "6 mm", "gear-wear-GW-2304.pdf"),
        ("How long did the conveyor stand after the failure of 15 June 2023?", "31 hours", "gear-wear-GW-2304.pdf"),
    ],
)
def test_the_quote_is_on_the_cited_page(demo, question, value, file):
    answer = demo.ask(question)
    citation = answer.citations[0]
    assert (answer.status, citation.file) == ("answered", file)
    assert value in answer.value
    assert answer.value in citation.quote
    with pymupdf.open(SAMPLES / file) as pdf:
        assert citation.quote in " ".join(pdf[citation.page - 1].get_text().split())
    assert 6 <= len(answer.contexts) <= 8


def test_a_word_file_is_cited_by_its_heading(demo):
    citation = demo.ask("How much water did the cracked cap let in?").citations[0]
    assert (citation.page, citation.locator, citation.quote) == (
        None,
        "Breather cap test",
        "The cracked cap let in 180 ml of water.",
    )


@pytest.mark.parametrize(
    "question",
    [
        "What voltage was measured on the shaft in case GW-2304?",
        "What did the new gearbox cost?",
        "What failed in case GW-2305?",
    ],
)
def test_no_support_gives_not_found(demo, question):
    answer = demo.ask(question)
    assert (answer.status, answer.value, answer.citations) == ("not_found", None, [])


@pytest.mark.parametrize("question", ["", " ? ", "why " * 600])
def test_an_empty_or_endless_question_is_refused(demo, question):
    with pytest.raises(UsageError, match="The question"):
        demo.ask(question)


def test_a_quote_that_its_page_does_not_bear_out_is_not_cited(demo):
    passage = next(chunk for chunk in demo.chunks() if "38 V" in chunk.text)
    start = passage.text.index("38 V")
    with Catalog(demo.workspace) as catalog:
        assert cite(catalog, passage, start, start + 4)[0].quote == "The peak shaft voltage was 38 V."
        assert (
            cite(catalog, passage.model_copy(update={"text": passage.text.replace("38 V", "83 V")}), start, start + 4)
            == []
        )
    assert is_on_page("the lubricant at 10^6", "the lubri-\ncant at 106")


def test_which_figure(demo):
    answer = demo.ask("Which figure shows the flute depth around the raceway?")
    assert (answer.value, answer.citations[0].file) == ("Figure 2", "bearing-fluting-BF-2211.pdf")
    assert answer.citations[0].figure_id


def test_a_why_question_gets_the_cause(demo):
    answer = demo.ask("Why did the fan motor bearing fail?")
    assert answer.agent == "summary"
    assert "electrical erosion" in answer.answer


@pytest.mark.parametrize(
    ("sentence", "span", "leads"),
    [
        ("The pump bearing failed by corrosion.", "corrosion", True),
        ("The root cause was water in the grease.", "water in the grease", True),
        ("The root cause was water in the grease.", "The root cause", False),
        ("There was no sign of fatigue on the raceways.", "fatigue on the raceways", False),
    ],
)
def test_a_readers_span_leads_a_why_answer_only_if_it_gives_a_cause(lab, monkeypatch, sentence, span, leads):
    def read(query, found, kit):
        passage = next(scored.passage for scored in found if sentence in scored.passage.text)
        start = passage.text.index(sentence)
        citations = cite(kit.catalog, passage, start, start + len(sentence))
        return Answer(agent="needle", status="answered", answer=sentence, value=span, citations=citations), 10.0

    monkeypatch.setattr("rag_query.answering.router.answer_needle", read)
    answer = lab.ask("Why did the pump bearing fail in FA-2103?")
    assert answer.value == (span if leads else None)
    assert "water in the grease" in answer.answer
