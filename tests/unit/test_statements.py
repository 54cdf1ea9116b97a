"""Cells read as sentences, and the choice of those that are nearest to a question."""

import pytest

from rag_query.agents.table.statements import best_matches, statements_of
from rag_query.agents.table.wording import WordVectors


@pytest.fixture(scope="module")
def vectors(workspace):
    return WordVectors(workspace.settings)


@pytest.mark.parametrize(
    ("table", "sentence"),
    [
        ("pins", "The Left wear (mm) of Pin P2 is 0.52 mm."),
        ("tests", "The Oil of Test T2 is Synthetic."),
    ],
)
def test_a_cell_is_stated_with_its_labels_and_its_unit(tables, table, sentence):
    assert sentence in [statement.text for statement in statements_of(tables[table])]


@pytest.mark.parametrize(
    ("table", "asked", "value"),
    [
        ("pins", ["right", "wear", "p", "3"], "0.43 mm"),
        ("form", ["manufacturer"], "Norvik"),
        ("form", ["operating", "pressure"], "11 bar"),
    ],
)
def test_the_nearest_cell_is_found_by_spelling_or_by_meaning(tables, vectors, table, asked, value):
    best, second = best_matches(asked, list(statements_of(tables[table])), vectors, 2)
    assert best.statement.value == value
    assert best.score > second.score
