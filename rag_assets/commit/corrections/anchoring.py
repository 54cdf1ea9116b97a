"""Keeping people's work with its document, and telling which corrections stand."""

from collections import defaultdict
from typing import get_args

from rag_store.records import CaseField, Correction, Document
from rag_store.workspace.ledger import A, Ledger


def anchored(ledger: Ledger, kind: type[A], before: list[Document], documents: list[Document]) -> list[A]:
    """Return the ledger's records of one kind, after updating them from their documents as those are now.

    A record follows its file's bytes only to a document that did not have them `before`: that is a rename, whereas one
    that had them all along is another client's copy.
    """
    by_id = {document.doc_id: document for document in documents if document.version}
    known = {(document.doc_id, document.sha256) for document in before if document.version}
    arrived = {
        document.sha256: document for document in by_id.values() if (document.doc_id, document.sha256) not in known
    }

    def anchor(record: A) -> A:
        document = by_id.get(record.doc_id)
        if document is None or document.sha256 != record.last_sha256:
            document = arrived.get(record.last_sha256, document)
        if document is None:
            return record
        sha256 = document.sha256 or record.last_sha256
        moved = record.model_copy(update={"doc_id": document.doc_id, "file": document.file, "last_sha256": sha256})
        return record if moved == record else ledger.update(moved)

    return [anchor(record) for record in ledger.all(kind)]


def standing(corrections: list[Correction]) -> list[Correction]:
    """Return those of the corrections, given oldest first, that are neither undone nor replaced by one that stands."""
    replaced: set[int] = set()
    for correction in reversed(corrections):
        if not correction.undone or correction.correction in replaced:
            replaced.update(correction.replaces)
    return [correction for correction in corrections if not correction.undone and correction.correction not in replaced]


def corrected_fields(corrections: list[Correction]) -> dict[str, dict[str, object]]:
    """Return {doc_id: {field: value}} for the corrected case fields. An empty one gives None, which clears it."""
    fields: dict[str, dict[str, object]] = defaultdict(dict)
    for correction in corrections:
        if correction.field in get_args(CaseField):
            fields[correction.doc_id][correction.field] = correction.value or None
    return fields
