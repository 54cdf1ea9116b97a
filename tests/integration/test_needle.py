import pymupdf
import pytest

from faultbook.cli.demo import SAMPLES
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


def test_a_why_answer_is_led_by_the_cause_only_if_the_arbiter_is_sure_of_it(lab):
    question = "Why did the pump bearing fail in FA-2103?"
    sure, unsure = lab.ask(question), lab.ask(question, min_confidence=1)
    assert (sure.value in ("corrosion", "water in the grease"), unsure.value) == (True, None)
    assert all("water in the grease" in answer.answer for answer in (sure, unsure))


def test_a_question_about_a_chart_gets_the_figure_and_no_number(demo):
    answer = demo.ask("What peak does the chart of flute depth show?")
    assert (answer.value, bool(answer.citations[0].figure_id)) == ("Figure 2", True)
