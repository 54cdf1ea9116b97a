"""Builds a grid of cases against their facts and the user's own questions."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import get_args

from rag_query.answers import Answer
from rag_query.cases.case import Case
from rag_query.cases.findings import (
    KIND_NAMES,
    Finding,
    findings_of,
    missing_facts_notes,
)
from rag_query.cases.record import records_of
from rag_query.correction_notes import describe_correction
from rag_store.case_records import ReviewState
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import CaseField, Record

MOST_CASES = 200
MOST_ANSWERS = 200
NOT_FOUND = "not found"


class Compared(Record):
    """One case's row of a comparison. `cells` has a list for each column, which is empty where nothing was found."""

    case: str
    title: str | None
    file: str
    doc_id: str
    case_id: str | None
    client_id: str | None
    incident_date: date | None
    cells: dict[str, list[Finding]]
    notes: list[str]
    review: ReviewState = "unreviewed"


class Comparison(Record):
    """A grid with a row for each case, and a column for each kind of fact and each question."""

    columns: list[str]
    cases: list[Compared]


def compare(
    cases: Sequence[Case], questions: Sequence[str], catalog: Catalog, ask: Callable[[str, Case], Answer]
) -> Comparison:
    """Return the comparison of the cases, calling `ask` for each distinct question and each case.

    Raise UsageError if there is no case, or there are over MOST_CASES cases or MOST_ANSWERS answers to give.
    """
    questions = [
        question for question in dict.fromkeys(" ".join(question.split()) for question in questions) if question
    ]
    if not 1 <= len(cases) <= MOST_CASES:
        raise UsageError(f"Name from 1 to {MOST_CASES} cases.")
    if len(cases) * len(questions) > MOST_ANSWERS:
        raise UsageError(
            f"{len(cases)} cases by {len(questions)} questions is over the limit of {MOST_ANSWERS} answers."
        )
    rows = []
    questions_by_column = {
        f"{question}?" if question in KIND_NAMES.values() else question: question for question in questions
    }
    for case, record in zip(cases, records_of(cases, catalog), strict=True):
        cells = {name: findings_of(record.facts_of(kind), catalog) for kind, name in KIND_NAMES.items()}
        cells |= {name: _answer_as_cell(ask(question, case)) for name, question in questions_by_column.items()}
        corrections = [
            correction
            for correction in catalog.corrections
            if correction.doc_id in case.doc_ids and correction.field in get_args(CaseField)
        ]
        rows.append(
            Compared(
                case=case.name,
                **record.model_dump(include={"title", "file", "doc_id", "review", *get_args(CaseField)}),
                cells=cells,
                notes=[*map(describe_correction, corrections), *missing_facts_notes([case], catalog)],
            )
        )
    return Comparison(columns=[*KIND_NAMES.values(), *questions_by_column], cases=rows)


def _answer_as_cell(answer: Answer) -> list[Finding]:
    """Return the answer as a cell with one finding, or as an empty cell if the question was not answered."""
    if answer.status != "answered":
        return []
    text = answer.value or re.sub(r"(?<=\S)\[\d+\]", "", answer.answer)
    return [Finding(text=text, value=text, citations=answer.citations, notes=answer.notes)]
