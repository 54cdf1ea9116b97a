"""Keeping each correction with its document."""

from collections import defaultdict
from typing import get_args

from rag_store.records import CaseField, Correction, Document


def anchored(corrections: list[Correction], documents: list[Document]) -> list[Correction]:
    """A correction follows the bytes through a rename, and the path through an edit."""
    live = [document for document in documents if document.version]
    by_id, by_bytes = {one.doc_id: one for one in live}, {one.sha256: one for one in live}

    def moved(correction: Correction) -> Correction:
        document = by_bytes.get(correction.last_sha256) or by_id.get(correction.doc_id)
        if document is None:
            return correction
        sha256 = document.sha256 or correction.last_sha256
        return correction.model_copy(update={"doc_id": document.doc_id, "file": document.file, "last_sha256": sha256})

    return [moved(correction) for correction in corrections]


def corrected_fields(corrections: list[Correction]) -> dict[str, dict[str, object]]:
    """By doc_id. An empty value takes a wrong one away."""
    fields: dict[str, dict[str, object]] = defaultdict(dict)
    for correction in corrections:
        if correction.field in get_args(CaseField):
            fields[correction.doc_id][correction.field] = correction.value or None
    return fields
