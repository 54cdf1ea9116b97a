"""A grid of cases against their facts and the user's own questions."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import get_args

from rag_query.answers import Answer
from rag_query.cases.case import Case
from rag_query.cases.findings import KIND_NAMES, Finding, facts_by_case, findings_of, shown, without_facts
from rag_query.correction_notes import described
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import CaseField, Record

MOST_CASES = 200
MOST_ANSWERS = 200
NOT_FOUND = "not found"


class Compared(Record):
    """One case. `cells` has a list for each column, which is empty where nothing was found."""

    case: str
    title: str | None
    file: str
    doc_id: str
    case_id: str | None
    client_id: str | None
    incident_date: date | None
    cells: dict[str, list[Finding]]
    notes: list[str]


class Comparison(Record):
    columns: list[str]
    cases: list[Compared]


def compare(
    cases: Sequence[Case], questions: Sequence[str], catalog: Catalog, ask: Callable[[str, Case], Answer]
) -> Comparison:
    questions = [one for one in dict.fromkeys(" ".join(one.split()) for one in questions) if one]
    if not 1 <= len(cases) <= MOST_CASES:
        raise UsageError(f"Name from 1 to {MOST_CASES} cases.")
    if len(cases) * len(questions) > MOST_ANSWERS:
        raise UsageError(
            f"{len(cases)} cases by {len(questions)} questions is over the limit of {MOST_ANSWERS} answers."
        )
    facts, rows = facts_by_case(cases, catalog), []
    headed = {f"{one}?" if one in KIND_NAMES.values() else one: one for one in questions}
    for case in cases:
        cells = {name: findings_of(shown(facts[case.key], kind), catalog) for kind, name in KIND_NAMES.items()}
        cells |= {name: _answered(ask(question, case)) for name, question in headed.items()}
        corrected = [
            one for one in catalog.corrections if one.doc_id in case.doc_ids and one.field in get_args(CaseField)
        ]
        rows.append(
            Compared(
                case=case.name,
                **case.main.model_dump(include={"title", "file", "doc_id", "case_id"}),
                client_id=next((one.client_id for one in case.documents if one.client_id), None),
                incident_date=next((one.incident_date for one in case.documents if one.incident_date), None),
                cells=cells,
                notes=[*map(described, corrected), *without_facts([case], catalog)],
            )
        )
    return Comparison(columns=[*KIND_NAMES.values(), *headed], cases=rows)


def _answered(answer: Answer) -> list[Finding]:
    if answer.status != "answered":
        return []
    text = answer.value or re.sub(r"(?<=\S)\[\d+\]", "", answer.answer)
    return [Finding(text=text, value=text, citations=answer.citations, notes=answer.notes)]
