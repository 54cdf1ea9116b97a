"""The library as Python users see it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from rag_query.analysis import analyse
from rag_query.answering.flow import answer_question
from rag_query.answers import Agent, Answer, Context
from rag_query.cases.case import case_named, cases_of
from rag_query.cases.comparison import Comparison, compare
from rag_query.cases.precedents import LIMIT, Precedents, precedents_for, precedents_like
from rag_query.cases.timeline import Timeline, timeline_of
from rag_query.correction_notes import sql_notes
from rag_query.filters import Filters, filtered, named_documents
from rag_query.lineage import Lineage, lineage_of
from rag_query.retrieval.hybrid import CONTEXTS, retrieve
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.catalog.sql import SqlResult, run_sql
from rag_store.errors import IndexUnavailable, UsageError
from rag_store.index import Index, open_index
from rag_store.records import Correction, Document, Passage, PlacedFact, PlacedFigure, PlacedTable, versions_of
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import Evaluation, kept

T = TypeVar("T")


class Library:
    """Reads a workspace. Each call sees the latest commit, and keyword arguments override settings."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self.workspace = Workspace.open(home, **settings)
        self._index: Index | None = None
        self._kit: Toolkit | None = None
        self._guard = Lock()

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = self._kit = None

    def ask(
        self,
        question: str,
        filters: Filters | None = None,
        *,
        agent: Agent | None = None,
        explain: bool = False,
        scope: Sequence[str] = (),
    ) -> Answer:
        """`agent` overrides the router. Given the previous answer's `scope`, a follow-up stays on its cases."""
        return self._answering(
            lambda kit: answer_question(question, filters or Filters(), agent, kit, explain=explain, scope=scope)
        )

    def precedents(
        self, text: str | None = None, filters: Filters | None = None, *, like: str | None = None, limit: int = LIMIT
    ) -> Precedents:
        """The cases that are like the failure in `text`, or `like` a case of the library."""
        if (text is None) == (like is None):
            raise UsageError("Give either a description of the failure or a case that it is like.")
        kit = self._answering_kit()
        cases = cases_of(filtered(filters or Filters(), kit.catalog))
        if like is not None:
            return precedents_like(case_named(like, kit.catalog), cases, kit, limit)
        return precedents_for(text or "", cases, kit, limit)

    def compare(self, cases: Sequence[str], questions: Sequence[str] = ()) -> Comparison:
        """A case is named by its id, by one of its documents or by a description."""
        catalog = self._answering_kit().catalog
        named = {case.key: case for case in (case_named(name, catalog) for name in cases)}
        return compare(
            list(named.values()), questions, catalog, lambda text, case: self.ask(text, Filters(doc_ids=case.doc_ids))
        )

    def timeline(self, case: str) -> Timeline:
        catalog = self._answering_kit().catalog
        named = case_named(case, catalog)
        return timeline_of(named.name, named.documents, catalog)

    def facts(self, doc: str | None = None) -> list[PlacedFact]:
        catalog = self._current_kit().catalog
        return catalog.facts(_versions(catalog, doc))

    def corrections(self, doc: str | None = None) -> list[Correction]:
        catalog = self._current_kit().catalog
        doc_ids = {one.doc_id for one in named_documents(doc, catalog.documents)} if doc else None
        return [one for one in catalog.corrections if doc_ids is None or one.doc_id in doc_ids]

    def search(self, query: str, filters: Filters | None = None, limit: int = CONTEXTS) -> list[Context]:
        found = self._answering(lambda kit: retrieve(analyse(query, filters or Filters(), kit.catalog), kit))
        return [Context.of(one.passage, one.score) for one in found[:limit]]

    def lineage(self, doc: str, cell: tuple[int, int] | None = None) -> Lineage:
        """`doc` may also be a chunk_id, or a table_id with the row and column of a `cell`."""
        return lineage_of(doc, self._current_kit().catalog, cell)

    def documents(self) -> list[Document]:
        return self._current_kit().catalog.documents

    def chunks(self, doc: str | None = None) -> list[Passage]:
        catalog = self._current_kit().catalog
        return catalog.chunks(_versions(catalog, doc))

    def tables(self, doc: str | None = None) -> list[PlacedTable]:
        catalog = self._current_kit().catalog
        return catalog.tables(_versions(catalog, doc))

    def figures(self, doc: str | None = None) -> list[PlacedFigure]:
        catalog = self._current_kit().catalog
        return catalog.figures(_versions(catalog, doc))

    def evaluations(self) -> list[Evaluation]:
        """Oldest first."""
        return kept(self.workspace)

    def sql(self, query: str) -> SqlResult:
        return replace(run_sql(self.workspace, query), notes=sql_notes(query, self.snapshot()))

    def snapshot(self) -> Catalog:
        """The latest commit, which stays the same for whoever holds it."""
        return self._current_kit().catalog

    def warm_up(self) -> None:
        """Loads the index and the models now, which the first question would otherwise wait for."""
        self.search("bearing")
        self._answering_kit().reader.read("What failed?", ["The bearing failed."])

    def _current_kit(self) -> Toolkit:
        """A replaced catalog is not closed here: another thread may be answering from it."""
        with self._guard:
            if self._kit is None or not self._kit.catalog.is_current:
                self._kit = Toolkit(self.workspace, Catalog(self.workspace), self._open_index)
            return self._kit

    def _open_index(self) -> Index:
        with self._guard:
            self._index = self._index or open_index(self.workspace)
            return self._index

    def _answering(self, work: Callable[[Toolkit], T]) -> T:
        kit = self._answering_kit()
        try:
            return work(kit)
        except IndexUnavailable:
            if kit.catalog.is_current:
                raise
        return self._answering(work)  # a removal has taken the older commit's entries out of the index

    def _answering_kit(self) -> Toolkit:
        if not (kit := self._current_kit()).catalog.live:
            raise EmptyWorkspace(self.workspace)
        return kit


def _versions(catalog: Catalog, doc: str | None) -> list[str]:
    documents = named_documents(doc, catalog.documents) if doc else catalog.documents
    return versions_of(documents)
