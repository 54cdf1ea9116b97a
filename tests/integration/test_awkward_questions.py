"""Questions that need more than one plain look-up, on a few small reports."""

import pytest
from support.batches import direct_batches

from rag_assets.ingest.batch import ingest
from rag_query import Library

pytestmark = pytest.mark.slow

PUMP = """# Seizure of a boiler feed pump

Case PU-7001

## Machine

Table 1. Machine data

| Item | Value |
|-|-|
| Rated power | 450 kW |
| Suction temperature | 105 °C |

## History

Table 2. Work done

| Date | Work | Downtime (h) |
|-|-|-|
| 2 March 2020 | Coupling aligned | 6 |
| 19 November 2021 | Seal renewed | 14 |
| 7 July 2020 | Impeller balanced | 30 |
| 5 May 2022 | Strainer cleaned | 2-40 |

## Pad wear

The wear of the thrust pads was measured.

Pad 1: 0.35 mm

Pad 2: 0.61 mm

Pad 3: 0.38 mm

## Findings

Rubbing had reduced the sleeve's thickness from 6.2 mm to 4.9 mm.

A magnetic particle inspection (MPI) is due every year. The shaft is of stainless steel.

The last MPI was carried out by Norvik. The outer ring was blue with heat.

The outage stopped production for 9 hours at Selby and 21 hours at Goole.
"""
FAN = """# Cracked hub of a kiln fan

Case FN-7002

Table 1. Machine data

| Item | Value |
|-|-|
| Rated power | 1.2 MW |
| Blade count | 12 |

The hub of the kiln fan cracked at a weld toe.
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "in").mkdir()
    for name, text in [("pump.md", PUMP), ("fan-wakefield.md", FAN)]:
        (folder / "in" / name).write_text(text, encoding="utf-8")
    with direct_batches():
        ingest([folder / "in"], folder / "home")
    with Library(folder / "home") as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which case had the highest rated power?", "FN-7002"),
        ("Which cases have a rated power above 400 kW?", "FN-7002, PU-7001"),
        ("What is the total rated power across all cases?", "1.65 MW"),
        ("In PU-7001, which work was the earliest?", "Coupling aligned"),
        ("In PU-7001, how many entries of work done are dated before 2021?", "2"),
        ("In PU-7001, what was the date of the work with the highest downtime?", "7 July 2020"),
        pytest.param(
            "What was the thickness of the sleeve in PU-7001?",
            "4.9 mm",
            marks=pytest.mark.xfail(reason="of 'from 6.2 mm to 4.9 mm', both models take the former value"),
        ),
        ("What was the original thickness of the sleeve in PU-7001?", "6.2 mm"),
        ("Who did the last magnetic particle inspection in PU-7001?", "Norvik"),
        ("For how long did production stop at Goole?", "21 hours"),
        ("Which case had a crack at a weld toe?", "FN-7002"),
        ("What is the rated power of the Wakefield machine?", "1.2 MW"),
    ],
)
def test_values(library, question, value):
    assert library.ask(question).value == value


@pytest.mark.parametrize(
    "question",
    ["Which case had the largest crack at a weld toe?", "What is the highest sleeve thickness across all reports?"],
)
def test_one_sentence_does_not_settle_which_of_all_cases_is_highest(library, question):
    answer = library.ask(question, agent="needle", min_confidence=0)
    assert (answer.status, answer.value) == ("not_found", None)
    assert answer.closest


def test_a_comparison_of_only_some_of_the_tables_says_so(library, monkeypatch):
    question = "Which case had the highest rated power?"
    assert library.ask(question).notes == []
    monkeypatch.setattr("rag_query.agents.table.agent.MOST_TABLES_ACROSS", 2)
    assert library.ask(question, agent="table", min_confidence=0).notes == [
        "Only the 2 tables with most of the question's words were compared. A filter narrows the search."
    ]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which pad had the greatest wear?", "Pad 2"),
        ("What was the thickness of the sleeve after the rubbing in PU-7001?", "4.9 mm"),
    ],
)
def test_best_guesses_of_which_the_arbiter_is_only_half_sure(library, question, value):
    assert library.ask(question, min_confidence=0.4).value == value


def test_an_answer_across_documents_cites_each_and_its_sql_runs(library):
    answer = library.ask("Which cases have a rated power above 400 kW?")
    assert [(citation.file, citation.quote) for citation in answer.citations] == [
        ("fan-wakefield.md", "1.2 MW"),
        ("pump.md", "450 kW"),
    ]
    assert [row["value"] for row in library.sql(answer.sql).records()] == ["1.2 MW", "450 kW"]


def test_a_cell_that_could_not_take_part_is_named(library):
    answer = library.ask("What was the highest downtime in PU-7001?")
    assert (answer.value, answer.notes) == ("30 h", ["Left out, as not one number: 5 May 2022, Downtime (h): 2-40 h."])


def test_yes_or_no_is_the_value_and_comes_with_the_sentence(library):
    answer = library.ask("Was the outer ring blue in PU-7001?")
    assert (answer.value, answer.answer) == ("yes", "The outer ring was blue with heat.")
    assert library.ask("Is the shaft made of bronze in PU-7001?").value == "no"


def test_the_entry_that_followed_is_best_guessed_by_date_and_not_by_row(library):
    question = "In PU-7001, what work followed the coupling being aligned?"
    assert library.ask(question, min_confidence=0).value == "Impeller balanced"
