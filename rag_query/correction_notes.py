"""Applies users' corrections to a result, and writes the notes that say so."""

import re
from typing import get_args

from rag_query.answers import Answer
from rag_store.catalog.reader import Catalog
from rag_store.language.dates import find_dates
from rag_store.language.text import counted, stems
from rag_store.records import CaseField, Correction, FactKind

MOST_NOTES = 5
_FIELDS_BY_TABLE_PATTERN = {
    "cells|tables": ("cell",),
    "facts": get_args(FactKind),
    "documents|chunks": get_args(CaseField),
    "cases|recommendations": (*get_args(CaseField), *get_args(FactKind)),
}


def subject_of(correction: Correction) -> str:
    """Return what the correction changes, in words: a field's name, or a cell's place, counted from 1, and labels."""
    if correction.field != "cell":
        return correction.field.replace("_", " ")
    labels = ", ".join(filter(None, [correction.row_label, correction.col_label]))
    return f"the cell at row {(correction.row or 0) + 1}, column {(correction.col or 0) + 1}" + (
        f" ({labels})" if labels else ""
    )


def describe_correction(correction: Correction) -> str:
    """Return a note that says who made the correction, when, and what it changed."""
    before = "is added" if correction.adds else f"was “{correction.original}”" if correction.original else "was empty"
    certainty = f" ({correction.certainty.replace('_', ' ')})" if correction.certainty else ""
    after = f"is “{correction.value}”{certainty}" if correction.value else "is empty"
    review = f" To review: {correction.review}." if correction.review else ""
    return (
        f"Correction {correction.correction}, by {correction.author} on {correction.made.astimezone():%Y-%m-%d}: "
        f"in {correction.file}, {subject_of(correction)} {before} and {after}.{review}"
    )


def notes_of(corrections: list[Correction]) -> list[str]:
    """Return a note for each of the first MOST_NOTES corrections, and one that counts the rest."""
    omitted = len(corrections) - MOST_NOTES
    more = [f"{counted(omitted, 'more correction applies', 'more corrections apply')}."] if omitted > 0 else []
    return [*map(describe_correction, corrections[:MOST_NOTES]), *more]


def sql_notes(query: str, catalog: Catalog) -> list[str]:
    """Return notes on the corrections in use that affect the tables named in an SQL query."""
    fields = {
        field
        for tables, table_fields in _FIELDS_BY_TABLE_PATTERN.items()
        if re.search(rf"(?i)\b(?:{tables})\b", query)
        for field in table_fields
    }
    return notes_of(
        [correction for correction in catalog.corrections if correction.in_use and correction.field in fields]
    )


def corrected_row(text: str, table_id: str | None, row: int | None, catalog: Catalog) -> str:
    """Return text from a table's row with the row's corrections applied, since chunks keep the printed text."""
    for cell in catalog.corrected_cells:
        if cell.table_id == table_id and row is not None and 0 <= row - cell.row < cell.row_span and cell.printed:
            text = re.sub(rf"(?<![\w.]){re.escape(cell.printed)}(?!\w|\.\d)", cell.text.replace("\\", r"\\"), text)
    return text


def _repeats_original(answer: Answer, correction: Correction) -> bool:
    """Return whether an answer gives, from the report's text, what a user has since corrected."""
    original, given = set(stems(correction.original or "")), set(stems(answer.value or ""))
    days = {str(day) for mention in find_dates(answer.value or "") for day in mention.readings}
    return correction.original in days or bool(
        original and given and (given <= original or original <= set(stems(answer.answer)))
    )


def with_corrections(answer: Answer, catalog: Catalog, *, is_by_metadata: bool) -> Answer:
    """Return the answer with corrected cells put into its text, and a note on each correction that affects it.

    A corrected cell can change a maximum or a count without being cited, so all corrections of a cited table are named.
    `is_by_metadata` says that the documents were chosen by an id, a date or a filter.
    """
    if not catalog.corrections:
        return answer
    text, value = answer.answer, answer.value
    for citation in (citation for citation in answer.citations if citation.col is None):
        text = corrected_row(text, citation.table_id, citation.row, catalog)
        value = value and corrected_row(value, citation.table_id, citation.row, catalog)
    tables, documents = (
        {citation.table_id for citation in answer.citations},
        {citation.doc_id for citation in answer.citations},
    )
    cases = {document.case for document in catalog.live.values() if document.doc_id in documents}
    of_their_cases = {document.doc_id for document in catalog.live.values() if document.case in cases}
    cell_corrections = {cell.correction for cell in catalog.corrected_cells if cell.table_id in tables}

    def affects_answer(correction: Correction) -> bool:
        if correction.field == "cell":
            return correction.correction in cell_corrections or (
                not correction.in_use and correction.doc_id in documents and tables != {None}
            )
        is_case_field = correction.field in get_args(CaseField)
        is_used = (is_by_metadata or correction.value == value) if is_case_field else answer.agent == "summary"
        return correction.doc_id in of_their_cases and (is_used or _repeats_original(answer, correction))

    notes = dict.fromkeys(
        [*answer.notes, *notes_of([correction for correction in catalog.corrections if affects_answer(correction)])]
    )
    return answer.model_copy(update={"answer": text, "value": value, "notes": list(notes)})
