"""Saying where a user's correction has gone into a result."""

import re
from typing import get_args

from rag_query.answers import Answer
from rag_store.catalog.reader import Catalog
from rag_store.records import CaseField, Correction, FactKind

MOST_NOTES = 5
_TABLES_OF = {
    "cells|tables": ("cell",),
    "facts": get_args(FactKind),
    "documents|chunks": get_args(CaseField),
}


def subject_of(correction: Correction) -> str:
    if correction.field != "cell":
        return correction.field.replace("_", " ")
    labels = ", ".join(filter(None, [correction.row_label, correction.col_label]))
    return f"the cell at row {correction.row}, column {correction.col}" + (f" ({labels})" if labels else "")


def described(correction: Correction) -> str:
    was = f"was “{correction.original}”" if correction.original else "was empty"
    certainty = f" ({correction.certainty.replace('_', ' ')})" if correction.certainty else ""
    now = f"is “{correction.value}”{certainty}" if correction.value else "is empty"
    review = f" To review: {correction.review}." if correction.review else ""
    return (
        f"Correction {correction.correction}, by {correction.author} on {correction.made.astimezone():%Y-%m-%d}: "
        f"in {correction.file}, {subject_of(correction)} {was} and {now}.{review}"
    )


def notes_of(corrections: list[Correction]) -> list[str]:
    rest = len(corrections) - MOST_NOTES
    more = [f"{rest} more correction(s) apply; see `faultbook correct --list`."] if rest > 0 else []
    return [*map(described, corrections[:MOST_NOTES]), *more]


def sql_notes(query: str, catalog: Catalog) -> list[str]:
    fields = {
        field for tables, own in _TABLES_OF.items() if re.search(rf"(?i)\b(?:{tables})\b", query) for field in own
    }
    return notes_of([one for one in catalog.corrections if one.in_use and one.field in fields])


def corrected_row(text: str, table_id: str | None, row: int | None, catalog: Catalog) -> str:
    """Chunks keep the printed text, so words from a table's row need their corrections put in."""
    for cell in catalog.corrected_cells:
        if cell.table_id == table_id and row is not None and 0 <= row - cell.row < cell.row_span and cell.printed:
            text = re.sub(rf"(?<![\w.]){re.escape(cell.printed)}(?!\w|\.\d)", cell.text.replace("\\", r"\\"), text)
    return text


def with_corrections(answer: Answer, catalog: Catalog, *, is_by_metadata: bool) -> Answer:
    """A corrected cell can change a maximum or a count without being cited, so all of a cited table's are named."""
    if not catalog.corrections:
        return answer
    text, value = answer.answer, answer.value
    for citation in (one for one in answer.citations if one.col is None):
        text = corrected_row(text, citation.table_id, citation.row, catalog)
        value = value and corrected_row(value, citation.table_id, citation.row, catalog)
    tables, documents = {one.table_id for one in answer.citations}, {one.doc_id for one in answer.citations}
    in_tables = {cell.correction for cell in catalog.corrected_cells if cell.table_id in tables}

    def bears_on_it(one: Correction) -> bool:
        if one.field == "cell":
            return one.correction in in_tables or (not one.in_use and one.doc_id in documents and tables != {None})
        is_of_the_case = one.field in get_args(CaseField)
        is_used = (is_by_metadata or one.value == value) if is_of_the_case else answer.agent == "summary"
        return one.doc_id in documents and is_used

    notes = dict.fromkeys([*answer.notes, *notes_of([one for one in catalog.corrections if bears_on_it(one)])])
    return answer.model_copy(update={"answer": text, "value": value, "notes": list(notes)})
