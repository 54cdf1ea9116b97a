"""A question, analysed against the catalog."""

from dataclasses import dataclass

from rag_query.analysis.abbreviations import with_abbreviations
from rag_query.analysis.asides import named_parts, without_instructions
from rag_query.analysis.described import Described, find_described
from rag_query.analysis.focus import describing_spans, without_spans
from rag_query.analysis.named import find_named, with_their_cases
from rag_query.filters import Filters, filter_documents
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.identifiers import id_key
from rag_store.language.text import stems, words
from rag_store.records import LiveDocument

MAX_QUESTION_CHARACTERS = 2000
MOST_FOR_ABBREVIATIONS = 4  # documents; over a whole library, two letters mean many things


@dataclass(frozen=True)
class Query:
    """Only `allowed` documents are searched. The `likely` ones rank first, and if `firm` they alone may answer."""

    question: str
    focus: str
    allowed: list[LiveDocument]
    likely: list[LiveDocument]
    favourites: list[LiveDocument]  # of the likely ones, those that fit the description best
    firm: bool
    named: bool  # by an id, a date or a filter
    sections: tuple[str, ...]
    exact_ids: list[str]
    describing_terms: frozenset[str]
    background: dict[str, float]  # for words of the likely documents' title pages, how much they still say, 0 to 1
    parts: list[frozenset[str]]  # the stems of headings that the question points to
    refusal: str | None

    @property
    def exact_terms(self) -> list[str]:
        return [*map(id_key, self.exact_ids), *(word for word in words(self.focus) if "." in word)]

    @property
    def answering(self) -> list[LiveDocument]:
        return self.likely if self.firm else self.allowed


def checked_question(question: str) -> str:
    question = " ".join(question.encode(errors="replace").decode().split())
    if not words(question):
        raise UsageError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}.")
    return question


def analyse(question: str, filters: Filters, catalog: Catalog) -> Query:
    question, allowed = checked_question(question), filter_documents(filters, catalog)
    named = find_named(question, allowed, catalog)
    if named.documents:
        allowed = list({document.doc_id: document for document in named.documents}.values())
    rest = without_spans(question, named.spans)
    described = find_described(without_instructions(rest), allowed, catalog) if len(named.spans) < 2 else Described()
    spans = describing_spans(rest, described) if described.firm else []
    naming = [question[start:end] for start, end in named.spans] + [rest[start:end] for start, end in spans]
    describing = set(stems(" ".join(naming)))
    background = (
        dict.fromkeys(described.front_terms, 0.6) | dict.fromkeys(described.title_terms, 0.25) if described.firm else {}
    )
    few = described.documents or allowed
    definitions = catalog.abbreviations([one.version for one in few]) if len(few) <= MOST_FOR_ABBREVIATIONS else []
    return Query(
        question=question,
        focus=with_abbreviations(without_instructions(without_spans(rest, spans)), definitions),
        allowed=allowed,
        likely=with_their_cases(described.documents, allowed) or allowed,
        favourites=described.favourites or described.documents or allowed,
        firm=described.firm,
        named=len(allowed) < len(catalog.live),
        sections=(filters.section,) if filters.section else (),
        exact_ids=named.exact_ids,
        describing_terms=frozenset(describing),
        background=background | dict.fromkeys(describing | described.names, 0.1),
        parts=named_parts(question),
        refusal=named.refusal,
    )
