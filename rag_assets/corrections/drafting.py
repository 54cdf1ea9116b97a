"""Turning a user's requested change into the correction that is stored."""

import re
from typing import Any, cast, get_args

from pydantic import BaseModel, ConfigDict, Field

from rag_assets.commit.corrections.facts import OF_ONE_DOCUMENT, locate_quote
from rag_assets.corrections.signing import clean_text, signed
from rag_assets.pipeline.metadata.cases import with_cases
from rag_query.cases.case import Case, whole_cases
from rag_query.cases.findings import LIST_KINDS, facts_by_case, representative_facts
from rag_query.filters import named_documents, one_document
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.dates import parse_single_date
from rag_store.language.identifiers import id_key
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import (
    FOUND_CERTAINTIES,
    CaseField,
    Cell,
    Certainty,
    Correction,
    Document,
    DocumentKind,
    Fact,
    FactKind,
    PlacedFact,
    Table,
    versions_of,
)
from rag_store.workspace.versions import VersionFiles

FIELDS = (*get_args(CaseField), *get_args(FactKind), "cell")
_SHORT_NAMES = {
    "case": "case_id",
    "client": "client_id",
    "date": "incident_date",
    "life": "service_life",
    "contributing": "contributing_cause",
}


class Change(BaseModel):
    """A user's request to correct one case field, fact or table cell of a document's case."""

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
    item: str | None = Field(
        default=None, description="For one fact of several: its present value, or its place among them, from 1."
    )
    add: bool = Field(default=False, description="For a fact: keep the others of its kind.")


def draft_correction(change: Change, catalog: Catalog) -> Correction:
    """Return the change as a correction that has no number yet. Raise UsageError if the change is not valid."""
    field = change.field.lower().replace("-", "_")
    if (field := _SHORT_NAMES.get(field, field)) not in FIELDS:
        raise UsageError(f"{change.field!r} cannot be corrected; choose one of {', '.join(FIELDS)}.")
    document = answering_document(change.doc, catalog)
    _require_fitting_options(change, field)
    [case], value = whole_cases([document], catalog), clean_text(change.value)
    if field == "cell":
        details = _cell_fields(change, VersionFiles(catalog.workspace, document.version or ""))
    elif field in get_args(CaseField):
        members = with_cases([document, *(case.documents if field != "case_id" else ())])
        original = next(filter(None, (getattr(member, field) for member in members)), None)
        details = {"original": original and str(original)}
        if value and field == "incident_date":
            value = str(parse_single_date(value, "The date", catalog.workspace.settings.date_order))
    else:
        document, details = _fact_fields(change, cast(FactKind, field), value, document, case, catalog)
    draft = Correction(
        correction=0,
        sha256=document.sha256 or "",
        field=field,
        note=clean_text(change.note or "") or None,
        **signed(document, change.author),
        **{"value": value, **details},
    )
    if draft.replaces:  # a user's own item is edited, which leaves the others
        return draft
    bearing = {document.doc_id} if field in OF_ONE_DOCUMENT else case.doc_ids
    earlier = [other for other in catalog.corrections if other.doc_id in bearing and _is_replaced(other, draft)]
    return draft.model_copy(update={"replaces": [other.correction for other in earlier]})


def answering_document(name: str, catalog: Catalog) -> Document:
    """Return the named document or, for a duplicate, its original. Raise UsageError if it has no version."""
    [document] = named_documents(one_document(name, catalog.documents).doc_id, catalog.documents)
    if not document.version:
        raise UsageError(f"{document.file} could not be read, and so cannot be corrected.")
    return document


def _is_replaced(old: Correction, new: Correction) -> bool:
    """Return whether a new correction of a case is about the same thing as an old one."""
    if (old.field, old.table_ordinal, old.row, old.col) != (new.field, new.table_ordinal, new.row, new.col):
        return False
    if new.item is not None or new.adds:
        return old.adds and old.value == new.value
    are_findings = all(correction.certainty in FOUND_CERTAINTIES or not correction.value for correction in (old, new))
    return new.field != "mode" or are_findings or old.value == new.value


def _require_fitting_options(change: Change, field: str) -> None:
    """Raise UsageError if the change lacks an option that its field needs, or has one that it does not take."""
    position = (change.table, change.row, change.col)
    if (None in position) if field == "cell" else (position != (None, None, None)):
        raise UsageError("A cell, and only a cell, is named by its table, row and col.")
    if change.certainty and field not in ("mode", "cause"):
        raise UsageError("Only a mode or a cause has a certainty.")
    if change.quote and field not in get_args(FactKind):
        raise UsageError("Only a fact has a quote.")
    if (change.item is not None and field not in get_args(FactKind)) or (change.add and field not in LIST_KINDS):
        raise UsageError(f"Only a fact has items, and one can be added only to: {', '.join(LIST_KINDS)}.")
    if change.add and change.item is not None:
        raise UsageError("Either add a fact or name the item to change.")
    if (change.add or field == "title") and not change.value.strip():
        raise UsageError("Give a value.")
    if field == "kind" and change.value.strip() not in get_args(DocumentKind):
        raise UsageError(f"The kind is one of {', '.join(get_args(DocumentKind))}.")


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


def _fact_fields(
    change: Change, kind: FactKind, value: str, document: Document, case: Case, catalog: Catalog
) -> tuple[Document, dict[str, Any]]:
    """Return the document that a fact's correction belongs to, and the correction's own fields.

    A known term for a mode becomes that mode's name. Raise UsageError if the item or the quote is not to be found.
    """
    facts = facts_by_case([case], catalog)[case.key]
    shown = representative_facts(
        [fact for fact in facts if kind not in OF_ONE_DOCUMENT or fact.doc_id == document.doc_id], kind
    )
    item = None if change.item is None else _find_item(change.item, shown)
    if beside := item or (shown[0] if change.add and shown and kind != "mode" else None):
        document = catalog.live[beside.version]
    quote = clean_text(change.quote or "") or None
    if quote:
        # A list is shown from one document, so a fact that joins it can quote no other.
        sources = (
            [document]
            if kind in OF_ONE_DOCUMENT or (beside and len(shown) + change.add > 1)
            else [document, *case.documents]
        )
        quoted = next(
            (source for source in sources if locate_quote(quote, list(catalog.chunks(versions_of([source]))))), None
        )
        if quoted is None:
            raise UsageError(f"{document.file} does not have those words; copy the quote from it.")
        document = quoted
    if kind == "mode":
        value = (
            load_vocabulary(catalog.workspace.settings.vocabulary_file).mode_of_term.get(value.lower()) or value.lower()
        )
    certainty = change.certainty or (item and item.certainty) or ("confirmed" if kind in ("mode", "cause") else None)
    fields: dict[str, Any] = {"value": value, "certainty": certainty, "quote": quote, "adds": change.add}
    if earlier := next((other for other in catalog.corrections if item and other.correction == item.correction), None):
        fields |= earlier.model_dump(include={"original", "item", "adds"})
        fields |= {"replaces": [earlier.correction], "first_value": earlier.first_value or earlier.value}
    elif item:
        fields |= {"original": item.value, "item": item.value}
    else:
        fields["original"] = None if change.add else _extracted(kind, value, document, catalog)
    return document, fields


def _find_item(name: str, facts: list[PlacedFact]) -> PlacedFact:
    """Return the fact with this value, or else at this place from 1. Raise UsageError if there is none."""
    by_name = {str(place): fact for place, fact in enumerate(facts, start=1)} | {fact.value: fact for fact in facts}
    if name not in by_name:
        raise UsageError(f"There is no item {name!r} among the {len(facts)}; somebody may have changed it meanwhile.")
    return by_name[name]


def _extracted(kind: FactKind, value: str, document: Document, catalog: Catalog) -> str | None:
    """Return, as text, the document's own facts that a correction of their whole kind takes the place of."""
    files = VersionFiles(catalog.workspace, document.version or "", document.read_by)
    facts = [fact for fact in (files.read(Fact) if files.has(Fact) else []) if fact.kind == kind]
    if kind != "mode":
        return "; ".join(fact.value for fact in facts) or None
    replaced = [fact for fact in facts if fact.value == value or fact.certainty in FOUND_CERTAINTIES]
    return "; ".join(f"{fact.value} ({fact.certainty})" for fact in replaced) or None
