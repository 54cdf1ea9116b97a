"""Turning a user's requested change into the correction that is stored."""

import getpass
import re
from datetime import UTC, datetime
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field

from rag_assets.commit.corrections.facts import locate_quote
from rag_assets.pipeline.metadata.cases import with_cases
from rag_query.filters import named_documents, one_document
from rag_store.errors import UsageError
from rag_store.language.dates import parse_single_date
from rag_store.language.identifiers import id_key
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import (
    FOUND_CERTAINTIES,
    CaseField,
    Cell,
    Certainty,
    Chunk,
    Correction,
    Document,
    Fact,
    FactKind,
    Table,
)
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

FIELDS = (*get_args(CaseField), *get_args(FactKind), "cell")
MAX_CHARACTERS = 4000
_SHORT_NAMES = {"case": "case_id", "client": "client_id", "date": "incident_date", "life": "service_life"}


class Change(BaseModel):
    """A user's request to correct one case field, fact or table cell of a document."""

    model_config = ConfigDict(extra="forbid")

    doc: str = Field(description="A file name, path or doc_id.")
    field: str = Field(description=f"One of {', '.join(FIELDS)}.")
    value: str = Field(description="What is right; empty to take a wrong value away.")
    table: str | None = Field(default=None, description="For a cell: the table's label, number or table_id.")
    row: int | None = None
    col: int | None = None
    certainty: Certainty | None = None
    quote: str | None = Field(default=None, description="For a fact: the report's words that bear it out.")
    author: str | None = None
    note: str | None = None


def draft_correction(change: Change, number: int, documents: list[Document], workspace: Workspace) -> Correction:
    """Return the change as a correction with the given number. Raise UsageError if the change is not valid."""
    field = change.field.lower().replace("-", "_")
    if (field := _SHORT_NAMES.get(field, field)) not in FIELDS:
        raise UsageError(f"{change.field!r} cannot be corrected; choose one of {', '.join(FIELDS)}.")
    [document] = named_documents(one_document(change.doc, documents).doc_id, documents)  # a duplicate's original
    if not document.version:
        raise UsageError(f"{document.file} has no version that answers: {document.reason}")
    _require_fitting_options(change, field)
    files, value = VersionFiles(workspace, document.version), _clean_text(change.value)
    if field == "cell":
        details = _cell_fields(change, files)
    elif field in get_args(CaseField):
        original = getattr(with_cases([document])[0], field)
        details = {"original": original and str(original)}
        value = (
            str(parse_single_date(value, "The date", workspace.settings.date_order))
            if value and field == "incident_date"
            else value
        )
    else:
        details = _fact_fields(change, field, value, files)
    sha256 = document.sha256 or ""  # a file that cannot be opened has no hash, though its last version answers
    return Correction(
        correction=number,
        doc_id=document.doc_id,
        file=document.file,
        sha256=sha256,
        last_sha256=sha256,
        field=field,
        author=_clean_text(change.author or "") or getpass.getuser(),
        made=datetime.now(UTC),
        note=_clean_text(change.note or "") or None,
        **{"value": value, **details},
    )


def _clean_text(text: str) -> str:
    """Return a user's text as one line of valid Unicode. Raise UsageError if it is too long."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"A text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}.")
    return " ".join(text.encode(errors="replace").decode().split())


def _require_fitting_options(change: Change, field: str) -> None:
    """Raise UsageError if the change lacks an option that its field needs, or has one that it does not take."""
    position = (change.table, change.row, change.col)
    if (None in position) if field == "cell" else (position != (None, None, None)):
        raise UsageError("A cell, and only a cell, is named by its table, row and col.")
    if change.certainty and field not in ("mode", "cause"):
        raise UsageError("Only a mode or a cause has a certainty.")
    if change.quote and field not in get_args(FactKind):
        raise UsageError("Only a fact has a quote.")


def _cell_fields(change: Change, files: VersionFiles) -> dict[str, Any]:
    """Return the text, labels and position of the cell that the change names, or raise UsageError if there is none."""
    table, row, col = _find_table(change.table or "", files.read(Table)), change.row or 0, change.col or 0
    for cell in files.read(Cell):
        if (
            cell.table_id == table.table_id
            and 0 <= row - cell.row < cell.row_span
            and 0 <= col - cell.col < cell.col_span
        ):
            position = cell.model_dump(include={"row", "col", "row_label", "col_label"})
            return {"original": cell.text, "table_ordinal": table.ordinal, **position}
    raise UsageError(
        f"There is no cell at row {row}, column {col}: the table has rows 0 to {table.row_count - 1} "
        f"and columns 0 to {table.col_count - 1}."
    )


def _find_table(name: str, tables: list[Table]) -> Table:
    """Return the one table with this table_id, label or number, or raise UsageError.

    A bare number is the one in the table's label, or the table's ordinal in a document whose tables have no labels.
    """
    is_labelled = any(table.label for table in tables)
    number = re.sub(r"^tab(?:le)?", "", id_key(name))
    matches = [table for table in tables if table.table_id == name] or [
        table
        for table in tables
        if number == (re.sub(r"^tab(?:le)?", "", id_key(table.label or "?")) if is_labelled else str(table.ordinal))
    ]
    if len(matches) != 1:
        choices = ", ".join(f"{table.table_id} ({table.label or table.locator})" for table in (matches or tables)[:20])
        raise UsageError(
            f"{'Several tables are' if matches else 'No table is'} called {name!r}. Choose from: {choices or 'none'}."
        )
    return matches[0]


def _fact_fields(change: Change, field: str, value: str, files: VersionFiles) -> dict[str, Any]:
    """Return a fact correction's `original`, `value`, `certainty` and `quote`. `field` is the kind of fact.

    A known term for a mode becomes that mode's name. Raise UsageError if the quote is not in the document.
    """
    if change.quote and not locate_quote(_clean_text(change.quote), files.read(Chunk)):
        raise UsageError("The document does not have those words; copy the quote from it.")
    facts = [fact for fact in (files.read(Fact) if files.has(Fact) else []) if fact.kind == field]
    if field == "mode":
        value = (
            load_vocabulary(files.workspace.settings.vocabulary_file).mode_of_term.get(value.lower()) or value.lower()
        )
        extracted = [
            f"{fact.value} ({fact.certainty})"
            for fact in facts
            if fact.value == value or fact.certainty in FOUND_CERTAINTIES
        ]
    else:
        extracted = [fact.value for fact in facts]
    certainty = change.certainty or ("confirmed" if field in ("mode", "cause") else None)
    return {
        "original": "; ".join(extracted) or None,
        "value": value,
        "certainty": certainty,
        "quote": change.quote and _clean_text(change.quote),
    }
