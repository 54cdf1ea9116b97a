"""Which case a question means, alone and after another."""

from datetime import date

import pytest

from faultbook import Filters

pytestmark = pytest.mark.slow


def converse(library, *questions):
    answer = library.ask(questions[0])
    for question in questions[1:]:
        answer = library.ask(question, scope=answer.scope, previous=answer.focus)
    return answer


@pytest.mark.parametrize(
    ("questions", "value", "case"),
    [
        (
            ["What was the rated power in BF-2211?", "What was the rated power of the conveyor gearbox?"],
            "160 kW",
            "GW-2304",
        ),
        (["What was the rated power?", "BF-2211"], "200 kW", "BF-2211"),
        (["What was the rated power?", "The fan motor one"], "200 kW", "BF-2211"),
        (["What was the rated power in BF-2211?", "What about GW-2304?"], "160 kW", "GW-2304"),
        (["What was the highest viscosity in the monthly oil samples?", "And the lowest?"], "292 cSt", "GW-2304"),
    ],
)
def test_a_follow_up(demo, questions, value, case):
    answer = converse(demo, *questions)
    assert (answer.value, answer.cases) == (value, [case])


@pytest.mark.parametrize(
    ("library", "question", "values"),
    [
        ("demo", "What was the rated power?", {"BF-2211": "200 kW", "GW-2304": "160 kW"}),
        ("lab", "What was the end play of the shaft?", {"FA-2101": "0.42 mm", "FA-2102": "0.90 mm"}),
    ],
)
def test_a_question_that_fits_two_cases_asks_which_and_an_option_answers_it(request, library, question, values):
    library = request.getfixturevalue(library)
    answer = library.ask(question)
    assert (answer.status, answer.value) == ("ambiguous", None)
    assert {option.scope[0]: library.ask(answer.focus, scope=option.scope).value for option in answer.options} == values


def test_a_cause_is_not_taken_from_one_of_several_cases(lab):
    answer = lab.ask("What was the cause of the failure?")
    assert (answer.status, len(answer.options) > 1) == ("ambiguous", True)


def test_a_document_has_the_date_of_its_case(demo):
    filters = Filters(client="CL-017", date_from=date(2023, 1, 1), date_to=date(2023, 12, 31))
    assert demo.ask("How long is the crack in the breather cap?", filters).value.startswith("27 mm")


def test_a_narrow_search_that_finds_nothing_says_what_was_searched(demo):
    nothing = demo.ask("What failed?", Filters(case="BF-2211", client="CL-017"))
    assert (nothing.status, "case BF-2211, client CL-017" in nothing.answer) == ("not_found", True)
    held = demo.ask("How large had the backlash become?", scope=["BF-2211"])
    assert (held.status, held.notes[0].startswith("Only BF-2211 was searched")) == ("not_found", True)


@pytest.mark.parametrize(
    "question",
    [
        "sludge depth in sump",
        "how deep was the slugde in the sump",
        "In gear-wear-GW-2304.pdf, how deep was the sludge?",
    ],
)
def test_questions_as_people_type_them(demo, question):
    answer = demo.ask(question)
    assert ("6 mm" in answer.value, answer.cases, 0.5 < answer.confidence <= 1) == (True, ["GW-2304"], True)


def test_a_declined_question_has_leads_on_the_evidence(demo):
    answer = demo.ask("How deep was the sludge in the sump?", min_confidence=1)
    assert (answer.status, answer.value, answer.citations) == ("not_found", None, [])
    assert "6 mm" in answer.closest[0].quote
