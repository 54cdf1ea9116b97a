"""The Python interface for reading a workspace and asking questions of it."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from rag_query.agents.needle.sentences import SentenceSearch
from rag_query.analysis import parse_question
from rag_query.answering.flow import answer_question
from rag_query.answering.inquiry import Request
from rag_query.answers import Agent, Answer, Citation, Context
from rag_query.cases.brief import Brief, brief_of
from rag_query.cases.case import case_named, whole_cases
from rag_query.cases.comparison import Comparison, compare
from rag_query.cases.precedents import LIMIT, Precedents, precedents_for, precedents_like
from rag_query.cases.record import CaseRecord, document_records, records_of, review_queue
from rag_query.cases.register import Register, register_of
from rag_query.cases.timeline import Timeline, timeline_of
from rag_query.citations import cite_exactly
from rag_query.correction_notes import sql_notes
from rag_query.filters import Filters, filter_documents, named_documents
from rag_query.lineage import Lineage, lineage_of
from rag_query.progress import OnStep
from rag_query.retrieval.hybrid import CONTEXTS, retrieve
from rag_query.shelf import Shelf
from rag_query.toolkit import Toolkit
from rag_store.case_records import CaseSummary, Progress
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.catalog.sql import SqlResult, select
from rag_store.errors import IndexUnavailable, NotAllowed, UsageError
from rag_store.models.runtime import load_ahead
from rag_store.records import Correction, Document, Passage, PlacedFact, PlacedFigure, PlacedTable, versions_of
from rag_store.team_records import EVERYTHING, Action, Feedback, Grants, Person
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import person_named
from rag_store.workspace.audit import audit_now
from rag_store.workspace.evaluations import Evaluation, load_evaluations
from rag_store.workspace.feedback import load_feedback

T = TypeVar("T")


class Library:
    """A reader of the workspace at `home`. Each call sees the latest commit. Keyword arguments override settings."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        self.workspace = Workspace.open(home, **settings)
        self.person: Person | None = None
        self.grants = EVERYTHING
        self._shelf = Shelf(self.workspace)

    def opened_for(self, user: str | Person) -> "Library":
        """Return this library as one person may see it. It holds only their clients' documents, and audits their questions.

        The two share their index and models, so this is quick. It keeps the role and grants that the person has now.
        """
        person = person_named(user, self.workspace) if isinstance(user, str) else user
        opened = self.limited_to(person.grants)
        opened.person = person
        return opened

    def limited_to(self, grants: Grants) -> "Library":
        """Return this library with only the documents that the grants admit. Raise NotAllowed if they admit more."""
        if not self.grants.covers(grants):
            raise NotAllowed("A library cannot be opened again with wider grants.")
        limited = copy(self)
        limited.grants = grants
        return limited

    def audit(self, action: Action, subject: str, doc_ids: Iterable[str] = ()) -> None:
        """Add to the audit trail what the library's person did. A library that is nobody's adds nothing."""
        if self.person:
            audit_now(self.workspace, self.person.name, action, subject, doc_ids)

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the search index and drop the loaded catalog and models. A later call loads them again."""
        self._shelf.close()

    def ask(
        self,
        question: str,
        filters: Filters | None = None,
        *,
        agent: Agent | None = None,
        explain: bool = False,
        scope: Sequence[str] = (),
        previous: str | None = None,
        min_confidence: float | None = None,
        on_step: OnStep | None = None,
    ) -> Answer:
        """Return the answer to a question, with citations, from the documents that pass the filters.

        `agent` overrides the router, and `explain` adds a trace of how the answer came about. Given the previous
        answer's `scope`, a follow-up question stays on its cases. Given that answer's `focus` as `previous`, a fragment
        such as "And the lowest?" is completed from it. `min_confidence` overrides the setting of that name. With an
        LLM, `on_step` is called with a few words as each step begins.
        """
        threshold = self.workspace.settings.min_confidence if min_confidence is None else min_confidence
        if not 0 <= threshold <= 1:
            raise UsageError(f"min_confidence is a probability from 0 to 1, and cannot be {threshold}.")
        request = Request(question, filters or Filters(), agent, threshold, explain, scope, previous)
        answer = self._run_with_retry(lambda kit: answer_question(request, kit, on_step))
        self.audit("asked", question, (place.doc_id for place in answer.citations or answer.closest))
        return answer

    def precedents(
        self, text: str | None = None, filters: Filters | None = None, *, like: str | None = None, limit: int = LIMIT
    ) -> Precedents:
        """Return the cases that resemble the failure described in `text`, or the case named by `like`, best first.

        Give exactly one of `text` and `like`.
        """
        if (text is None) == (like is None):
            raise UsageError("Give either a description of the failure or a case that it is like.")

        def search(kit: Toolkit) -> Precedents:
            cases = whole_cases(filter_documents(filters or Filters(), kit.catalog), kit.catalog)
            if like is not None:
                return precedents_like(case_named(like, kit.catalog), cases, kit, limit)
            return precedents_for(text or "", cases, kit, limit)

        self.audit("asked", f"precedents: {text or like}")
        return self._run_with_retry(search)

    def compare(self, cases: Sequence[str], questions: Sequence[str] = ()) -> Comparison:
        """Return a grid of the cases against their facts and their answers to the questions.

        A case is named by its id, by one of its documents or by a description.
        """
        catalog = self._nonempty_kit().catalog
        cases_by_key = {case.key: case for case in (case_named(name, catalog) for name in cases)}
        return compare(
            list(cases_by_key.values()),
            questions,
            catalog,
            lambda text, case: self.ask(text, Filters(doc_ids=case.doc_ids)),
        )

    def timeline(self, case: str) -> Timeline:
        """Return the dated events of a case, in order. Name it by its id, one of its documents or a description."""
        kit = self._nonempty_kit()
        named_case = case_named(case, kit.catalog)
        return timeline_of(named_case.name, named_case.documents, kit)

    def facts(self, doc: str | None = None) -> list[PlacedFact]:
        """Return the case facts, such as failure mode and cause, of the named document or of all documents."""
        catalog = self._current_kit().catalog
        return catalog.facts(_versions(catalog, doc))

    def records(self, doc: str | None = None) -> list[CaseRecord]:
        """Return, for the named document or for each, its case's record under the document's own file, kind and title."""
        catalog = self._current_kit().catalog
        return document_records([catalog.live[version] for version in _versions(catalog, doc)], catalog)

    def record(self, case: str) -> CaseRecord:
        """Return the record of a case. Name it by its id, one of its documents or a description."""
        catalog = self._nonempty_kit().catalog
        return records_of([case_named(case, catalog)], catalog)[0]

    def review_queue(self) -> list[CaseSummary]:
        """Return the records that nobody has approved as they now stand, the least sure first."""
        return review_queue(self._current_kit().catalog)

    def brief(self, case: str) -> Brief:
        """Return what happened in a case, its cause, key measurements, a figure, recommendations and precedents."""
        return self._run_with_retry(lambda kit: brief_of(case_named(case, kit.catalog), kit))

    def recommendations(
        self, filters: Filters | None = None, *, status: Progress | None = None, owner: str | None = None
    ) -> Register:
        """Return the register of the recommendations of the cases that pass the filters, with those that recur grouped."""
        kit = self._nonempty_kit()
        return register_of(
            whole_cases(filter_documents(filters or Filters(), kit.catalog), kit.catalog), kit, status, owner
        )

    def corrections(self, doc: str | None = None, *, history: bool = False) -> list[Correction]:
        """Return users' corrections to the named document or to all. With `history`, also the replaced and undone."""
        catalog = self._current_kit().catalog
        doc_ids = {document.doc_id for document in named_documents(doc, catalog.documents)} if doc else None
        listed = sorted([*catalog.corrections, *catalog.past_corrections * history], key=lambda entry: entry.correction)
        return [correction for correction in listed if doc_ids is None or correction.doc_id in doc_ids]

    def search(self, query: str, filters: Filters | None = None, limit: int = CONTEXTS) -> list[Context]:
        """Return up to `limit` passages that match the query, best first, without answering it."""
        retrieved = self._run_with_retry(lambda kit: retrieve(parse_question(query, filters or Filters(), kit), kit))
        self.audit("asked", f"search: {query}", (scored.passage.doc_id for scored in retrieved[:limit]))
        return [Context.of(scored.passage, scored.score) for scored in retrieved[:limit]]

    def sentences(self, query: str, filters: Filters | None = None, limit: int = CONTEXTS) -> list[Citation]:
        """Return up to `limit` single sentences that match the query, best first, as citations."""

        def search(kit: Toolkit) -> list[Citation]:
            intent = parse_question(query, filters or Filters(), kit)
            best = SentenceSearch(intent, retrieve(intent, kit), kit).best[:limit]
            return [cited for one in best for cited in cite_exactly(kit.catalog, one.passage, one.start, one.end)[:1]]

        return self._run_with_retry(search)

    def lineage(self, doc: str, cell: tuple[int, int] | None = None) -> Lineage:
        """Return where a document came from and how it was processed.

        `doc` may also be a chunk_id, or a table_id with the row and column of a `cell`.
        """
        return lineage_of(doc, self._current_kit().catalog, cell)

    def documents(self) -> list[Document]:
        """Return every document in the catalog, whatever its status."""
        return self._current_kit().catalog.documents

    def chunks(self, doc: str | None = None) -> list[Passage]:
        """Return the chunks of the named document, or of all documents."""
        catalog = self._current_kit().catalog
        return catalog.chunks(_versions(catalog, doc))

    def tables(self, doc: str | None = None) -> list[PlacedTable]:
        """Return the tables, with their cells, of the named document or of all documents."""
        catalog = self._current_kit().catalog
        return catalog.tables(_versions(catalog, doc))

    def figures(self, doc: str | None = None) -> list[PlacedFigure]:
        """Return the figures of the named document, or of all documents."""
        catalog = self._current_kit().catalog
        return catalog.figures(_versions(catalog, doc))

    def evaluations(self) -> list[Evaluation]:
        """Return the stored evaluations, oldest first. They quote every client's reports, so a wall hides them all."""
        return load_evaluations(self.workspace) if self.grants.all_clients else []

    def feedback(self) -> list[Feedback]:
        """Return the reports of wrong answers, oldest first.

        Behind a wall, those are left out whose author saw more, or whose answer cited what is now hidden.
        """
        grants, reports = self.grants, load_feedback(self.workspace)
        if grants.all_clients or not reports:
            return reports
        shown = {document.doc_id for document in self.documents()}
        return [report for report in reports if grants.covers(report.grants) and shown.issuperset(report.doc_ids)]

    def sql(self, query: str) -> SqlResult:
        """Run a read-only SQL query on the catalog, and return its rows with notes on corrections that affect them."""
        catalog = self.snapshot()
        self.audit("asked", f"SQL: {query}")
        return replace(select(catalog, query), notes=sql_notes(query, catalog))

    def snapshot(self) -> Catalog:
        """Return the catalog of the latest commit. Later commits do not change the returned catalog."""
        return self._current_kit().catalog

    def warm_up(self) -> None:
        """Load the index and the models now, so that the first question does not wait for them."""
        self.search("bearing")
        kit = self._nonempty_kit()
        kit.reader.read("What failed?", ["The bearing failed."])
        kit.witness.log_probabilities("The bearing failed.", "What failed?", ["The bearing"])

    def load_ahead(self) -> None:
        """Begin to load the models that a question needs, so that this overlaps with opening the index."""
        settings = self.workspace.settings
        load_ahead(
            [("reranker", settings.reranker), ("reader", settings.reader), ("witness", settings.witness)], settings
        )

    def _current_kit(self) -> Toolkit:
        return self._shelf.toolkit(self.grants)

    def _run_with_retry(self, work: Callable[[Toolkit], T]) -> T:
        """Return `work(toolkit)`, run again on the latest commit if the index no longer fits an older one."""
        kit = self._nonempty_kit()
        try:
            return work(kit)
        except IndexUnavailable:
            if kit.catalog.is_current:
                raise
        return self._run_with_retry(work)  # a removal has taken the older commit's entries out of the index

    def _nonempty_kit(self) -> Toolkit:
        """Return the toolkit for the latest commit. Raise EmptyWorkspace if it has no live document."""
        if not (kit := self._current_kit()).catalog.live:
            raise EmptyWorkspace(self.workspace)
        return kit


def _versions(catalog: Catalog, doc: str | None) -> list[str]:
    """Return the live versions of the named document, or of all documents."""
    documents = named_documents(doc, catalog.documents) if doc else catalog.documents
    return versions_of(documents)
