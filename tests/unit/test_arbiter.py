"""The arbiter's probabilities, and the reply that they warrant."""

from math import log

import pytest

from rag_query.agents.candidate import Candidate, same_value
from rag_query.answering.arbiter import Judged, value_probabilities
from rag_query.answering.decision import NOT_STATED, NOT_SURE, decide
from rag_query.answers import Answer, Citation
from rag_store.records import LiveDocument


def judged(*offers):
    """Each offer is a value, its odds against "none of these", its case, and perhaps its table."""
    confidences = value_probabilities([offer[0] for offer in offers], [log(offer[1]) for offer in offers])
    entries = []
    for (value, odds, case, *table), confidence in zip(offers, confidences, strict=True):
        table_id = next(iter(table), None)
        citation = Citation(
            file=f"{case}.pdf", doc_id=case, page=1, locator="", quote=f"It was {value}.", table_id=table_id
        )
        answer = Answer(
            agent="table" if table else "needle",
            status="answered",
            answer=value,
            value=value,
            citations=[citation],
            sql=table_id and "SELECT 1",
        )
        document = LiveDocument(
            doc_id=case, root="r", file=citation.file, status="indexed", version=case, case_key=case
        )
        entries.append(Judged(Candidate(answer, {}, table_id or ""), document, log(odds), confidence))
    return sorted(entries, key=lambda entry: -entry.confidence)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("38 V", "about 38 V", True),
        ("the seal", "Seal", True),
        ("38 V", "83 V", False),
        ("3", "3 to 4 mm", False),
        ("-5 °C", "5 °C", False),
    ],
)
def test_values_that_say_the_same(first, second, is_same):
    assert same_value(first, second) is is_same


def test_candidates_that_agree_share_their_probability_and_none_may_win():
    assert value_probabilities(["38 V", "about 38 V", "9 V"], [log(2), log(1), log(4)]) == pytest.approx(
        [3 / 8, 3 / 8, 4 / 8]
    )


def test_a_sure_candidate_answers_with_its_confidence():
    answer = decide(judged(("38 V", 18, "A"), ("9 V", 1, "A")), 0.6, "needle")
    assert (answer.status, answer.value, answer.confidence, answer.closest) == ("answered", "38 V", 0.9, [])


def test_an_unsure_one_gives_three_leads_and_no_value():
    offers = judged(("1 V", 1, "A"), ("2 V", 0.5, "A"), ("3 V", 0.4, "A"), ("4 V", 0.1, "A"))
    answer = decide(offers, 0.6, "needle")
    assert (answer.status, answer.answer, answer.value, answer.citations) == ("not_found", NOT_SURE, None, [])
    assert [place.quote for place in answer.closest] == ["It was 1 V.", "It was 2 V.", "It was 3 V."]
    assert decide(offers, 0, "needle").value == "1 V"


def test_with_nothing_near_the_reports_do_not_say():
    assert decide(judged(("1 V", 0.001, "A")), 0.6, "needle").answer == decide([], 0.6, "table").answer == NOT_STATED


def test_two_cases_with_their_own_values_give_a_question_back():
    answer = decide(judged(("160 kW", 20, "A"), ("200 kW", 15, "B")), 0.6, "needle")
    assert (answer.status, answer.value, [option.scope for option in answer.options]) == (
        "ambiguous",
        None,
        [["A"], ["B"]],
    )


@pytest.mark.parametrize("other", [("160 kW", 15, "B"), ("200 kW", 2, "B"), ("200 kW", 0.5, "B")])
def test_a_case_that_agrees_or_is_far_behind_makes_no_doubt(other):
    assert decide(judged(("160 kW", 20, "A"), other), 0.6, "needle").value == "160 kW"


def test_two_tables_of_one_case_give_a_question_back():
    answer = decide(judged(("22 ml", 20, "A", "t1"), ("32 ml", 19, "A", "t2")), 0.6, "table")
    assert (answer.status, [option.scope for option in answer.options]) == ("ambiguous", [["t1"], ["t2"]])
