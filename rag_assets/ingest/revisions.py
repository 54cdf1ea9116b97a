"""Recognising a file that was renamed and revised at once, by how much of a vanished document's text it has."""

import heapq
import zlib
from collections.abc import Iterable
from contextlib import suppress

from rag_store.errors import Damaged
from rag_store.language.case_keys import merge_case_fields
from rag_store.language.identifiers import id_key
from rag_store.language.text import words
from rag_store.records import Document, SourcePage
from rag_store.team_records import client_key
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

RUN_WORDS = 3
SKETCH_SIZE = 400
# The share of their runs of words that two texts must have in common. Different reports on one form share much, so it
# takes more where no case id bears it out.
MIN_SHARE_IN_ONE_CASE, MIN_SHARE = 0.5, 0.8


class Vanished:
    """The documents whose files have gone during a batch, each of which a new file may turn out to be."""

    def __init__(self, workspace: Workspace, documents: Iterable[Document] = ()) -> None:
        self._workspace = workspace
        self.documents = {document.doc_id: document for document in documents}
        self._sketches: dict[str | None, set[int]] = {}

    def claim(self, new: Document) -> Document | None:
        """Return the one vanished document that the newly read one is a revision of, and forget it. Else return None."""
        with suppress(Damaged, ValueError):  # its text is lost, or there is none or several
            [old] = [old for old in self.documents.values() if self._is_revision(old, new)]
            return self.documents.pop(old.doc_id)
        return None

    def _is_revision(self, old: Document, new: Document) -> bool:
        clients = [(old.given_client, new.given_client), (old.stated.client_id, new.stated.client_id)]
        if any(first and second and client_key(first) != client_key(second) for first, second in clients):
            return False
        old_case, new_case = (id_key(document.stated.case_id or "") for document in (old, new))
        if old_case and new_case and old_case != new_case:
            return False
        needed = MIN_SHARE_IN_ONE_CASE if old_case and new_case else MIN_SHARE
        return shared_part(self._sketch(old), self._sketch(new)) >= needed

    def _sketch(self, document: Document) -> set[int]:
        if document.version not in self._sketches:
            pages = VersionFiles(self._workspace, document.version or "").read(SourcePage)
            self._sketches[document.version] = sketch_of(" ".join(page.text for page in pages))
        return self._sketches[document.version]


def as_revision_of(new: Document, old: Document) -> Document:
    """Return the new document with the flags that the old one had."""
    return new.model_copy(update={"flagged": merge_case_fields(new.flagged, old.flagged)})


def sketch_of(text: str) -> set[int]:
    """Return the smallest hashes of the text's runs of words, which are a sample that any two texts draw alike."""
    tokens = words(text)
    runs = (" ".join(tokens[start : start + RUN_WORDS]) for start in range(len(tokens) - RUN_WORDS + 1))
    return set(heapq.nsmallest(SKETCH_SIZE, {zlib.crc32(run.encode()) for run in runs}))


def shared_part(first: set[int], second: set[int]) -> float:
    """Return the share of two texts' runs of words that both have, going by their sketches."""
    sample = sorted(first | second)[:SKETCH_SIZE]
    return len((first & second).intersection(sample)) / max(1, len(sample))
