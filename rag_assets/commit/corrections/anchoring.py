"""Keeping each correction with its document."""

from collections import defaultdict
from typing import get_args

from rag_store.records import CaseField, Correction, Document


def anchor_corrections(corrections: list[Correction], documents: list[Document]) -> list[Correction]:
    """Return the corrections with `doc_id`, `file` and `last_sha256` updated from their documents as they are now.

    A correction follows the file's hash through a rename, and its path through an edit.
    """
    live = [document for document in documents if document.version]
    by_id, by_hash = {document.doc_id: document for document in live}, {document.sha256: document for document in live}

    def anchor(correction: Correction) -> Correction:
        document = by_hash.get(correction.last_sha256) or by_id.get(correction.doc_id)
        if document is None:
            return correction
        sha256 = document.sha256 or correction.last_sha256
        return correction.model_copy(update={"doc_id": document.doc_id, "file": document.file, "last_sha256": sha256})

    return [anchor(correction) for correction in corrections]


def corrected_fields(corrections: list[Correction]) -> dict[str, dict[str, object]]:
    """Return {doc_id: {field: value}} for the corrected case fields. An empty one gives None, which clears it."""
    fields: dict[str, dict[str, object]] = defaultdict(dict)
    for correction in corrections:
        if correction.field in get_args(CaseField):
            fields[correction.doc_id][correction.field] = correction.value or None
    return fields
