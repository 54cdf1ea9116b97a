import pytest

from rag_query import Filters
from rag_query.analysis import parse_question
from rag_query.toolkit import Toolkit


@pytest.fixture(scope="module")
def parse(demo):
    kit = Toolkit(demo.workspace, demo.snapshot(), open_index=None)
    return lambda question: parse_question(question, Filters(), kit)


@pytest.mark.parametrize(
    ("question", "case", "focus"),
    [
        ("In case gw 2304, what was the backlash?", "GW-2304", "what was the backlash?"),
        (
            "What was the backlash in the failure of June 15th, 2023?",
            "GW-2304",
            "What was the backlash in the failure?",
        ),
        ("Which grease was used in failures before 2023?", "BF-2211", "Which grease was used?"),
        ("What was the backlash in gear-wear-GW-2304.pdf?", "GW-2304", "What was the backlash?"),
    ],
)
def test_an_id_a_date_or_a_file_name_filters(parse, question, case, focus):
    intent = parse(question)
    assert ({document.case_id for document in intent.scope.allowed}, intent.focus) == ({case}, focus)


def test_a_description_ranks_and_does_not_filter(parse):
    intent = parse("What oil was used in the kiln feed conveyor report?")
    assert (len(intent.scope.allowed), intent.scope.likely_cases) == (3, ["GW-2304"])
    assert intent.focus == "What oil was used?"


def test_an_unknown_id_lists_near_ones(parse):
    assert "Near ids: GW-2304" in parse("What failed in GW-2305?").scope.refusal
    assert parse("What did the 3rd test at 20kHz show in FY2023?").scope.refusal is None


def test_the_first_part_of_an_id_is_known(parse):
    assert parse("How hard is part 18CrNiMo7?").scope.refusal is None
    assert "No report mentions 18CrNiMo9" in parse("How hard is part 18CrNiMo9?").scope.refusal


def test_a_typo_is_read_as_the_librarys_word(parse):
    assert parse("gearbox viscocity in january").respellings == {"viscocity": "viscosity"}
