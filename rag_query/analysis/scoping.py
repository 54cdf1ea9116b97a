"""Working out which documents a question is about, from its filters, ids, dates and words, and the conversation."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from rag_query.analysis.described import SharedTerm, case_probabilities, shared_terms
from rag_query.analysis.focus import SOURCE_NOUNS, without_naming
from rag_query.analysis.intent import Scope
from rag_query.analysis.named import find_named
from rag_query.filters import Filters, describe_filters, filter_documents
from rag_store.catalog.reader import Catalog
from rag_store.language.identifiers import id_key
from rag_store.language.text import search_terms, words
from rag_store.records import LiveDocument

MIN_NAME_CHUNKS = 2  # a capitalised word that is on the title page and in fewer chunks may be only a form's label
_JOINING = frozenset(["and", "or", "than", "versus", "vs"])

ProminentIn = Mapping[str, set[str]]  # by term, the keys of the cases in which it is prominent


@dataclass(frozen=True)
class Scoping:
    """A question's scope, and the question without the words that set it.

    `only_names` says that the question does nothing but name a case, as a reply to "Which case?" does.
    """

    scope: Scope
    focus: str
    focus_with_names: str
    exact_ids: list[str]
    only_names: bool


def find_scope(question: str, filters: Filters, catalog: Catalog, discussed: Collection[str] = ()) -> Scoping:
    """Return the question's scope. It stays on the `discussed` cases, given by key, unless it names another."""
    filtered = filter_documents(filters, catalog)
    named = find_named(question, filtered, catalog)
    allowed = list({document.doc_id: document for document in named.documents}.values()) or filtered
    rest = without_naming(question, named.spans)
    shared = shared_terms(rest, allowed, catalog)
    current = [document for document in allowed if document.case in discussed]
    # A date may fit several cases, of which the user has picked one. Several ids ask for all of their cases.
    if current and len(named.spans) < 2 and not _names_another_case(shared, allowed, discussed):
        allowed, shared = current, [match for match in shared if match.document.case in discussed]
    # Cases that are named by their ids are all meant, whatever other words they have.
    probability = case_probabilities(shared if len(named.spans) < 2 else [], allowed)
    best = max(probability, key=probability.__getitem__, default=None)
    prominent_in = _prominent_in(shared)
    if len(joined := _cases_joined(rest, shared, prominent_in, best) if best else set()) > 1:
        probability = {case: (case in joined) / len(joined) for case in probability}
    capitalised = {term for word in rest.split()[1:] if word[0].isupper() for term in search_terms(word)}
    prominent = [
        match
        for match in shared
        if match.document.case == best
        and (_is_prominent(match) or (match.is_name and match.place == "field" and match.term in capitalised))
    ]
    is_sure = best is not None and probability[best] > 1 / 2 and not named.spans
    # Where a filter leaves one case, a word of its title is more likely what is asked about than a name for it.
    has_choice = len(probability) > 1 or len(allowed) == len(catalog.live)
    names = {match.term for match in prominent if is_sure and has_choice and _tells_the_case(match, prominent_in)}
    if not joined - {best} and (in_title := {match.term for match in prominent if match.place == "title"} & names):
        # A case that never uses the name in this one's title is not meant, whatever other words it has.
        using = {match.document.case for match in shared if match.term in in_title}
        total = sum(probability[case] for case in using)
        probability = {case: chance * (case in using) / total for case, chance in probability.items()}
    title_terms = {match.term for match in prominent if is_sure}
    # An id on the title page may as well be a part or a material, so it is never cut out of the question.
    removable = {match.term for match in prominent if match.term.isalpha() or match.place != "front"} & names
    focus = without_naming(question, named.spans, removable, title_terms)
    unnamed = "".join(" " if any(a <= at < b for a, b in named.spans) else c for at, c in enumerate(question))
    scope = Scope(
        allowed=allowed,
        probability=probability,
        is_named=len(allowed) < len(catalog.live),
        is_described=bool(title_terms - SOURCE_NOUNS) or len(joined) > 1,
        naming_terms=frozenset(
            {*search_terms(question)} - {*search_terms(focus)} | names - {*map(id_key, named.exact_ids)}
        ),
        sections=(filters.section,) if filters.section else (),
        refusal=named.refusal
        if filtered
        else f"No report passes the filters ({describe_filters(filters)}). Drop one to search more widely.",
    )
    only_names = bool(named.spans or title_terms) and set(search_terms(unnamed)) <= title_terms | SOURCE_NOUNS | {"one"}
    return Scoping(scope, focus, rest, named.exact_ids, only_names)


def _cases_joined(question: str, shared: list[SharedTerm], prominent_in: ProminentIn, best: str) -> set[str]:
    """Return the best case and, if the question joins several things, each case that it calls by a name of its own."""
    if _JOINING.isdisjoint(words(question)):
        return {best}
    names = [match for match in shared if _is_prominent(match) and _tells_the_case(match, prominent_in)]
    of_best = {match.term for match in shared if match.document.case == best}
    others = {match.document.case for match in names if match.place == "title" and match.term not in of_best}
    return {best} | others if any(match.document.case == best for match in names) else {best}


def _is_prominent(match: SharedTerm) -> bool:
    """Return whether the term is in the document's title, or is a name that its title page introduces."""
    is_introduced = match.is_name and match.place != "body"
    return match.place == "title" or (is_introduced and (match.chunks >= MIN_NAME_CHUNKS or not match.term.isalpha()))


def _prominent_in(shared: list[SharedTerm]) -> ProminentIn:
    cases = defaultdict(set)
    for match in filter(_is_prominent, shared):
        cases[match.term].add(match.document.case)
    return cases


def _tells_the_case(match: SharedTerm, prominent_in: ProminentIn) -> bool:
    """Return whether the term is a name that no other case has as prominently."""
    return match.is_name and prominent_in.get(match.term, set()) <= {match.document.case}


def _names_another_case(shared: list[SharedTerm], allowed: list[LiveDocument], discussed: Collection[str]) -> bool:
    """Return whether the question has a word of another case's title, or its name, that the discussed cases lack.

    A word in another report's body is not enough: this case may simply not give the value.
    """
    here = {match.term for match in shared if match.document.case in discussed}
    titled_here = {match.term for match in shared if match.document.case in discussed and _is_prominent(match)}
    probability = case_probabilities([match for match in shared if _is_prominent(match)], allowed)
    best = max(probability, key=probability.__getitem__)
    there = [
        match
        for match in shared
        if match.document.case == best and _is_prominent(match) and match.term not in titled_here
    ]
    is_named = any(match.is_name for match in there) or (
        len(there) > 1 and any(match.term not in here for match in there)
    )
    return best not in discussed and is_named
