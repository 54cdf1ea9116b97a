"""Keeping people's work with its document, and telling which corrections stand."""

from collections import defaultdict
from collections.abc import Mapping
from typing import get_args

from rag_store.records import CaseField, Correction, Document
from rag_store.workspace.ledger import A, Ledger


class Anchors:
    """Finds the document that a record of the ledger belongs to now.

    A record follows its file's bytes only to a document that did not have them `before`: that is a rename, whereas one
    that had them all along is another client's copy. `renames` are the new doc_ids of files that were also revised.
    With `walls`, a record that has lost its document follows no bytes, since any client may bring the same.
    """

    def __init__(
        self, before: list[Document], documents: list[Document], renames: Mapping[str, str], *, walls: bool
    ) -> None:
        known = {(document.doc_id, document.sha256) for document in before if document.version}
        live = {document.doc_id: document for document in documents if document.version}
        self._may_move = {document.doc_id for document in before} if walls and before else None
        self._by_id = {old: live[new] for old, new in renames.items() if new in live} | live
        self._arrived = {row.sha256: row for row in live.values() if (row.doc_id, row.sha256) not in known}

    def update(self, ledger: Ledger, kind: type[A]) -> list[A]:
        """Return the ledger's records of one kind, after updating them from their documents as those are now."""
        moved = [(record, self._moved(record)) for record in ledger.all(kind)]
        return [old if new == old else ledger.update(new) for old, new in moved]

    def _moved(self, record: A) -> A:
        document = self._by_id.get(record.doc_id)
        may_move = self._may_move is None or record.doc_id in self._may_move
        if may_move and (document is None or document.sha256 != record.last_sha256):
            document = self._arrived.get(record.last_sha256, document)
        return attached_to(record, document) if document else record


def attached_to(record: A, document: Document) -> A:
    """Return the record as one of this document."""
    sha256 = document.sha256 or record.last_sha256
    return record.model_copy(update={"doc_id": document.doc_id, "file": document.file, "last_sha256": sha256})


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
