import pytest

from rag_query import Filters
from rag_query.analysis import analyse
from rag_store.catalog.reader import Catalog


@pytest.fixture(scope="module")
def catalog(demo):
    with Catalog(demo.workspace) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "case", "focus"),
    [
        ("In case gw 2304, what was the backlash?", "GW-2304", "what was the backlash?"),
        ("What was the backlash in the failure of June 15th, 2023?", "GW-2304", "What was the backlash?"),
        ("Which grease was used in failures before 2023?", "BF-2211", "Which grease was used in failures?"),
    ],
)
def test_an_id_or_a_date_filters(catalog, question, case, focus):
    query = analyse(question, Filters(), catalog)
    assert ({document.case_id for document in query.allowed}, query.focus) == ({case}, focus)


def test_a_description_ranks_and_does_not_filter(catalog):
    query = analyse("What oil was used in the kiln feed conveyor report?", Filters(), catalog)
    assert (len(query.allowed), {document.case_id for document in query.likely}) == (3, {"GW-2304"})
    assert query.focus == "What oil was used?"


def test_an_unknown_id_lists_near_ones(catalog):
    assert "Near ids: GW-2304" in analyse("What failed in GW-2305?", Filters(), catalog).refusal
    assert analyse("What did the 3rd test at 20kHz show in FY2023?", Filters(), catalog).refusal is None
