"""Telling which documents' rows a commit can take over from the previous catalog, so that it costs what changed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rag_store.case_records import CaseSummary, Recommendation
from rag_store.catalog.connection import attach
from rag_store.files.parquet import schema_of
from rag_store.records import Document, Record
from rag_store.workspace import FORMAT_VERSION
from rag_store.workspace.versions import PARTS

DERIVATION = 1  # raise when the same records would give other rows, such as another summary of a case


class Mark(Record):
    """A hash of all that a live document's rows in the catalog are made from."""

    version: str
    case_key: str
    mark: str


@dataclass(frozen=True)
class Changes:
    """What to do to the previous catalog: drop the rows of the `stale` marks, and add those of the `fresh` ones.

    `patched` counts the documents that have been dropped or added in this way since a catalog was last built whole.
    """

    stale: frozenset[Mark]
    fresh: frozenset[Mark]
    patched: int

    @property
    def case_keys(self) -> set[str]:
        return {mark.case_key for mark in self.stale | self.fresh}


def marks_of(documents: Sequence[Document], extras: Iterable[tuple[str, Record]]) -> list[Mark]:
    """Return the mark of each live document. `extras` are people's records, each with the doc_id that it bears on."""
    by_document = defaultdict(list)
    for doc_id, record in extras:
        by_document[doc_id].append(record.model_dump_json())
    layout = _hash([f"{FORMAT_VERSION}.{DERIVATION}", *map(str, map(schema_of, (*PARTS, CaseSummary, Recommendation)))])
    return [
        Mark(
            version=row.version,
            case_key=row.case,
            mark=_hash([layout, row.model_dump_json(exclude={"stamp", "checks"}), *by_document[row.doc_id]]),
        )
        for row in documents
        if row.version
    ]


def changes_since(catalog: Path, marks: Sequence[Mark]) -> Changes | None:
    """Return how these marks differ from those of a catalog file, or None if it is better to build one whole.

    Patches leave gaps and unsorted rows. A whole build after as many of them as there are documents keeps both small,
    and still costs each commit a constant share on average.
    """
    with attach(catalog) as connection:
        if not connection.execute("FROM duckdb_tables() WHERE table_name = 'marks'").fetchall():
            return None
        before = {Mark(**row) for row in connection.sql("FROM marks").to_arrow_table().to_pylist()}
        ((patched,),) = connection.execute("SELECT patched FROM library").fetchall()
    now = frozenset(marks)
    changes = Changes(frozenset(before - now), now - before, patched + len(before ^ now))
    return changes if before & now and changes.patched <= len(marks) else None


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
