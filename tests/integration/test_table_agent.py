import pytest
from support.batches import direct_batches

from rag_assets.ingest.batch import ingest
from rag_query import Library


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What was the dedendum wear on tooth 10?", "451 µm"),
        ("What is the rated power in case BF-2211?", "200 kW"),
        ("What was the highest iron in the monthly oil samples?", "1380 ppm"),
        ("Which month had the lowest viscosity?", "June"),
        ("How many oil samples had water above 2000 ppm?", "3"),
        ("Which teeth have dedendum wear of more than 0.45 mm?", "7, 10"),
        ("Which month was the first with silicon above 100 ppm?", "April"),
        ("What was the average addendum wear?", "319.17 µm"),
        pytest.param(
            "What is the total share by mass of the solids in the sludge?",
            "100 %",
            marks=pytest.mark.xfail(reason="the ranker is torn between a sum and a share, so it is declined"),
        ),
        ("What is the sum of the shares by mass of the solids in the sludge?", "100 %"),
        ("How much higher was the silicon in June than in January?", "205 ppm"),
        ("What was the flute depth at an angle of -30 degrees?", "10 µm"),
        ("What is the ratio of iron in May to iron in April?", "1.8095"),
        ("What was the median iron in the monthly oil samples?", "292.5 ppm"),
    ],
)
@pytest.mark.slow
def test_operations(demo, question, value):
    answer = demo.ask(question)
    assert (answer.agent, answer.value) == ("table", value)


def test_the_lower_of_two_is_found_though_the_arbiter_is_only_half_sure(demo):
    answer = demo.ask("Which bearing had the lower radial clearance?", min_confidence=0.4)
    assert (answer.agent, answer.value) == ("table", "BRG-6316")


def test_an_answer_shows_sql_that_runs_and_the_cells_it_used(demo):
    answer = demo.ask("What was the highest iron in the monthly oil samples?")
    [citation] = answer.citations
    assert demo.sql(answer.sql).records() == [{"value": "1380", "cells": [[citation.row, citation.col]]}]
    where = f"table_id = '{citation.table_id}' AND row = {citation.row} AND col = {citation.col}"
    assert demo.sql(f"SELECT text, page FROM cells WHERE {where}").rows == [(citation.quote, citation.page)]
    assert answer.contexts[0].text.startswith("Table 5. Monthly oil samples")


@pytest.mark.parametrize(
    "question",
    [
        "What was the dedendum wear on tooth 11?",
        "What was the copper in the March oil sample?",
        "What was the highest nickel in the oil samples?",
    ],
)
@pytest.mark.slow
def test_a_row_or_column_that_is_not_there_gives_no_neighbour(demo, question):
    assert demo.ask(question).status == "not_found"


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    (folder / "in").mkdir()
    long = "\n".join(f"| P{n} | {'19.5 kN' if n == 140 else f'{9000 + n} N'} |" for n in range(150))
    twins = "\n\n".join(
        f"Table {n}. Rig {name}\n\n| Seal | Leak (ml) |\n|-|-|\n| Front | {n}1 |\n| Rear | {n}2 |"
        for n, name in [(2, "north"), (3, "south")]
    )
    (folder / "in" / "log.md").write_text(f"Table 1. Proof tests\n\n| Pin | Load |\n|-|-|\n{long}\n\n{twins}")
    with direct_batches():
        ingest([folder / "in"], folder / "home")
    with Library(folder / "home") as library:
        yield library


@pytest.mark.slow
def test_the_whole_table_is_used_and_units_are_converted(logs):
    assert len([chunk for chunk in logs.chunks() if "Proof tests" in chunk.text]) > 2
    assert logs.ask("What was the largest load?").value == "19.5 kN"
    assert logs.ask("How many pins are listed in the proof tests?").value == "150"


@pytest.mark.slow
def test_two_tables_that_fit_equally_give_a_question_back(logs):
    answer = logs.ask("What was the leak at the rear seal?")
    assert (answer.status, answer.value) == ("ambiguous", None)
    assert "Rig north" in answer.answer
    assert "Rig south" in answer.answer
    assert logs.ask("What was the leak at the rear seal on the south rig?").value == "32 ml"
