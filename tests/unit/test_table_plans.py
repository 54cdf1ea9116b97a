"""The grammar of questions, and table plans from their enumeration to their SQL. Nothing is ingested."""

from datetime import date

import pytest

from rag_query.agents.table.across import across_documents, joined
from rag_query.agents.table.answer import agrees
from rag_query.agents.table.enumeration import asks_for_year, enumerate_plans
from rag_query.agents.table.layout import source_of
from rag_query.agents.table.matching import Matcher, Vocabulary
from rag_query.agents.table.phrasing import left_out, word_value
from rag_query.agents.table.ranker import load_ranker
from rag_query.agents.table.wording import WordVectors, read_question
from rag_query.analysis.operations import DATE, parse_operations


@pytest.fixture(scope="module")
def vectors(workspace):
    return WordVectors(workspace.settings)


def matched(source, question, vectors):
    return source, Matcher(read_question(question), Vocabulary(source, vectors), vectors)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pins above 0.45 mm", (">", 0.45, None, "mm")),
        ("which never exceeded 415", ("<=", 415, None, None)),
        ("runs that didn't go below 3 kn", (">=", 3, None, "kN")),
        ("no more than 1,200 rpm", ("<=", 1200, None, "rpm")),
        ("between 40 and 60 °C", ("between", 40, 60, "°C")),
        ("5 or more cracks", (">=", 5, None, None)),
        ("stress below zero", ("<", 0, None, None)),
        ("work after March 2021", (">", date(2021, 3, 31).toordinal(), None, DATE)),
        ("the wear on tooth 10", None),
    ],
)
def test_conditions(text, expected):
    conditions = [
        (found.comparator, found.number, found.high, found.unit) for found in parse_operations(text).conditions
    ]
    assert conditions == ([expected] if expected else [])


def test_exclusions_and_operators():
    text = "Apart from T3, what was the median of those with at least 2 cracks?"
    operations = parse_operations(text)
    assert [text[start:end] for start, end in operations.exclusions] == ["T3"]
    assert [(operator.name, operator.binding) for operator in operations.operators] == [("median", True)]


QUESTIONS = [
    ("tests", "What was the temperature in T2?", "58 °C"),
    ("tests", "t4 vibraton", "1.2 mm/s"),
    ("tests", "which test had the worst vibration", "T2"),
    ("tests", "which test had the worst accuracy", "T3"),
    ("tests", "median vibration", "3 mm/s"),
    ("tests", "mean vibration apart from T3", "3.45 mm/s"),
    ("tests", "How many tests had a temperature between 40 and 60?", "2"),
    ("tests", "Which tests never exceeded 45 °C?", "T1, T4"),
    ("tests", "What is the average accuracy of tests with vibration above 4?", "90 %"),
    ("tests", "How many tests were run before 2021?", "2"),
    ("tests", "What was the most common oil?", "Mineral"),
    ("tests", "how many tests for each oil", "Mineral: 3, Synthetic: 2"),
    ("tests", "Rank the tests by accuracy, highest first", "T2, T4, T1, T5, T3"),
    ("tests", "Which had the higher accuracy, T1 or T4?", "T4"),
    ("accounts", "What was the percentage change in spares from 2020 to 2021?", "25 %"),
    ("accounts", "What was the change in labour in 2021 from 2020?", "-150"),
    ("accounts", "In which year was labour highest?", "2020"),
    ("accounts", "What was labour as a percentage of the total in 2021?", "30 %"),
    ("accounts", "What were the refunds in 2020?", "-50"),
    ("pins", "What was the highest load?", "1500 N"),
    ("pins", "total load", "3.6 kN"),
    ("pins", "right wear p2", "0.22 mm"),
    ("form", "What is the difference between the design pressure and the working pressure?", "5 bar"),
]


@pytest.mark.parametrize(("name", "question", "value"), QUESTIONS)
def test_the_best_plan(tables, vectors, name, question, value):
    best = load_ranker().rank(*matched(source_of(tables[name], ""), question, vectors))[0]
    assert word_value(best.plan, best.result, asks_for_year(question)) == value


@pytest.mark.parametrize(("name", "question"), [row[:2] for row in QUESTIONS])
def test_the_sql_of_every_kind_of_plan_agrees_with_python(tables, vectors, run_sql, name, question):
    kinds = {
        (
            plan.operation,
            plan.pick and plan.pick.kind,
            plan.selection.sheet.view,
            *(test.kind for test in plan.selection.filters),
        ): (plan, result)
        for plan, result in enumerate_plans(*matched(source_of(tables[name], ""), question, vectors))
        if plan.column or plan.selection.sheet.view == "upright"
    }
    assert kinds
    assert [kind for kind, (plan, result) in kinds.items() if not agrees(plan, result, run_sql(plan))] == []


@pytest.mark.parametrize(
    ("question", "is_used"),
    [
        ("median vibration", lambda plan: plan.operation == "median"),
        ("mean vibration except T3", lambda plan: 2 not in plan.rows),
        ("tests with vibration above 4.4", lambda plan: any(test.condition for test in plan.selection.filters)),
    ],
)
def test_no_plan_leaves_a_part_of_the_question_unused(tables, vectors, question, is_used):
    plans = enumerate_plans(*matched(source_of(tables["tests"], ""), question, vectors))
    assert all(is_used(plan) for plan, _ in plans if plan.selection.sheet.view == "upright")


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("tests", "What was the vibration in T9?"),
        ("tests", "What was the highest torque?"),
        ("tests", "mean vibration apart from T9"),
        ("accounts", "What was labour in 2016?"),
        ("pins", "Why did P2 break?"),
    ],
)
def test_what_the_table_lacks_is_improbable(tables, vectors, name, question):
    ranked = load_ranker().rank(*matched(source_of(tables[name], ""), question, vectors))
    assert all(value.probability < 0.5 for value in ranked)


def test_a_range_among_numbers_is_named_as_left_out(tables, vectors):
    best = load_ranker().rank(*matched(source_of(tables["tests"], ""), "highest temperature", vectors))[0]
    assert left_out(best.plan) == ["Left out, as not one number: T5, Temperature (°C): 50-55 °C."]


def test_two_tables_join_on_their_row_labels(tables, vectors, run_sql):
    question = "What was the cost of the test with the highest vibration?"
    source = joined(*(matched(source_of(tables[name], ""), question, vectors) for name in ("tests", "costs")))
    best = load_ranker().rank(*matched(source, question, vectors))[0]
    assert run_sql(best.plan) == [{"value": "640"}]


def test_one_measurement_is_gathered_across_documents(tables):
    other = tables["form"].model_copy(
        update={"cells": [cell.model_copy(update={"version": "b"}) for cell in tables["form"].cells]}
    )
    source = across_documents(
        read_question("which case has the highest design pressure"), [tables["form"], other], {"form": "A", "b": "B"}
    )
    assert [column.texts for column in source.sheets[0].columns] == [["A", "B"], ["16 bar", "16 bar"]]
