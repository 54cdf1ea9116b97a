"""From a question to its best few table answers, each with the features by which the arbiter judges it."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from math import log

import numpy as np

from rag_query.agents.candidate import Candidate
from rag_query.agents.table.across import across_documents, joined
from rag_query.agents.table.answer import answer_of, name_of, used_places
from rag_query.agents.table.enumeration import asks_for_year
from rag_query.agents.table.lookup import lookup_candidates
from rag_query.agents.table.matching import Matcher, Vocabulary
from rag_query.agents.table.plans import TEXTUAL
from rag_query.agents.table.ranker import Ranked, load_ranker, value_key
from rag_query.agents.table.sheets import Source
from rag_query.agents.table.shortlist import ReadTable, fetch, labelled_tables, shortlist, word_vectors
from rag_query.agents.table.wording import Question, label_words, lacks_a_modifier, read_question, word_key
from rag_query.analysis import Intent
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.language.text import search_terms
from rag_store.records import PlacedTable, versions_of

MOST_CANDIDATES = 4
MOST_TABLES_ACROSS = 2000
CAPPED = "Only the {:,} tables with most of the question's words were compared. A filter narrows the search."
LEAST_PROBABILITY = 0.02  # for any candidate but the first


def table_candidates(intent: Intent, retrieved: list[Scored], kit: Toolkit) -> list[Candidate]:
    """Return the values of the best plans over the most promising tables, and the best cells read as sentences."""
    question, catalog = read_question(intent.focus, intent.operations), kit.catalog
    if not any(question.content) or (intent.scope.sections and "Table" not in intent.scope.sections):
        return []
    documents = intent.scope.allowed if intent.spans_cases else intent.scope.answering
    versions = versions_of(documents)
    relevances: dict[str, float] = {}
    for scored in retrieved:
        if scored.passage.table_id and scored.passage.version in versions:
            relevances.setdefault(scored.passage.table_id, scored.relevance)
    fetched = fetch(question, list(relevances), versions, catalog)
    fetched = [table for table in fetched if table.table.table_id in (intent.scope.table_ids or [table.table.table_id])]
    read = shortlist(question, fetched, next(iter(relevances), None))
    labelled = _names_in_labels(read, intent)
    question = read_question(intent.focus_with_names) if labelled else question
    planned = _planned(question, read, relevances, versions, intent, catalog)
    if intent.spans_cases:
        return planned
    return planned + lookup_candidates(question, intent.scope.naming_terms - labelled, fetched, kit)


def _planned(
    question: Question,
    read: list[ReadTable],
    relevances: dict[str, float],
    versions: list[str],
    intent: Intent,
    catalog: Catalog,
) -> list[Candidate]:
    """Return up to four distinct values that plans give, most probable first. `relevances` are by table_id."""
    tables = {table.table.table_id: table.table for table in read}
    values = list(_within_documents(question, read, catalog))
    is_wide, notes = intent.spans_cases, list[str]()
    if is_wide or (
        intent.scope.is_named and len({document.case_id or document.doc_id for document in intent.scope.answering}) > 1
    ):
        wide = catalog.tables_by_id(labelled_tables(question, versions, catalog, MOST_TABLES_ACROSS))
        tables |= {table.table_id: table for table in wide}
        notes += [CAPPED.format(len(wide))] if len(wide) == MOST_TABLES_ACROSS else []
        across = _across_documents(question, wide, intent, catalog)
        values = across if is_wide and across and across[0].probability > across[0].null else values + across
    values = [value for value in values if not _is_a_neighbour(value, read)]
    values.sort(key=lambda value: -value.probability)
    distinct = {value_key(value.plan, value.result): value for value in reversed(values)}
    best = [value for value in values if distinct[value_key(value.plan, value.result)] is value]
    best = best[:1] + [value for value in best[1 : 2 * MOST_CANDIDATES] if value.probability >= LEAST_PROBABILITY]
    answer_to = partial(answer_of, catalog=catalog, searched=len(versions), wants_year=asks_for_year(question.text))
    answers = ((value, answer) for value in best if (answer := answer_to(value.plan, value.result, tables)))
    return [
        Candidate(
            answer.model_copy(update={"notes": answer.notes + notes * (value.plan.selection.sheet.view == "across")}),
            _features(value, _of_same_case(value, values, tables, catalog), relevances.get(table_id), is_wide),
            name_of(tables[table_id]),
        )
        for value, answer in islice(answers, MOST_CANDIDATES)
        if (table_id := answer.citations[0].table_id)
    ]


def _names_in_labels(read: list[ReadTable], intent: Intent) -> set[str]:
    """Return the terms that were taken to name the report, but are also a row's or a column's label, and may pick it."""
    names = intent.scope.naming_terms.intersection(search_terms(intent.focus_with_names))
    grids = [table.table for table in read if names and table.table.kind == "grid"]
    labels = (cell.text for grid in grids for cell in grid.cells if cell.role in ("label", "header"))
    return {term for label in labels if names.issuperset(terms := search_terms(label)) for term in terms}


def _within_documents(question: Question, read: list[ReadTable], catalog: Catalog) -> Iterator[Ranked]:
    """Yield each table's values, and those that need a join of two."""
    vectors = word_vectors(catalog)
    matched = [
        (table.table.version, table.prepared[0], Matcher(question, table.prepared[1], vectors))
        for table in read
        if table.prepared
    ]
    for _, source, matcher in matched:
        yield from load_ranker().rank(source, matcher)
    sources = (joined(first[1:], second[1:]) for first, second in combinations(matched, 2) if first[0] == second[0])
    for value in _rank(question, next(filter(None, sources), None), catalog):
        columns = [column for column, _ in used_places(value.plan)] + [
            test.column for test in value.plan.selection.filters
        ]
        if len({column.filled[0].cell.table_id for column in columns if column.filled}) > 1:
            yield value


def _across_documents(question: Question, tables: list[PlacedTable], intent: Intent, catalog: Catalog) -> list[Ranked]:
    cases = {document.version: document.case_id or document.file for document in intent.scope.allowed}
    return _rank(question, across_documents(question, tables, cases), catalog)


def _rank(question: Question, source: Source | None, catalog: Catalog) -> list[Ranked]:
    vectors = word_vectors(catalog)
    return load_ranker().rank(source, Matcher(question, Vocabulary(source, vectors), vectors)) if source else []


def _is_a_neighbour(value: Ranked, read: list[ReadTable]) -> bool:
    """Return whether the ranker doubts the value's table, and a word that its plan lacks heads a column of another.

    The question is then about that other table, which does not have the row.
    """
    if value.null <= 1 / 2:
        return False
    question = value.matcher.question
    spelled = np.maximum(value.cover[: len(question.words)], value.matcher.in_caption)
    lacking = {
        word_key(word)
        for word, is_content, share in zip(question.words, question.content, spelled, strict=True)
        if is_content and not share
    }
    own = {entry.cell.table_id for column in value.plan.selection.sheet.columns for entry in column.filled[:1]}
    others = [table.table for table in read if table.table.table_id not in own]
    headers = [{word_key(word) for word in label_words(name)} for table in others for name in table.column_names]
    asked = set(map(word_key, question.words))
    return any(header & lacking and len(header & asked) > 1 for header in headers)


def _of_same_case(
    value: Ranked, values: list[Ranked], tables: dict[str, PlacedTable], catalog: Catalog
) -> list[Ranked]:
    """Return the values from the same case as this one. Choosing between cases is the arbiter's work."""

    def case_of(ranked: Ranked) -> str | None:
        cells = (entry.cell for column in ranked.plan.selection.sheet.columns for entry in column.filled)
        return next(
            (catalog.live[tables[cell.table_id].version].case for cell in cells if cell.table_id in tables), None
        )

    case = case_of(value)
    return [other for other in values if other.matcher is value.matcher or case_of(other) == case]


def _features(value: Ranked, values: list[Ranked], relevance: float | None, is_wide: bool) -> dict[str, float]:
    """Return the features that docs/plans.md describes."""
    matcher, plan = value.matcher, value.plan
    question, size = matcher.question, len(matcher.question.words)
    wanted = np.array(
        [is_content and not question.operator_mask >> place & 1 for place, is_content in enumerate(question.content)]
    )
    spelled = np.maximum(value.cover[:size], matcher.in_caption)
    key = value_key(plan, value.result)
    rivals = [other for other in values if value_key(other.plan, other.result) != key]
    odds = [other.probability / max(other.null, 1e-12) for other in (value, *rivals)]
    features = {
        "probability": value.probability,
        "log_probability": log(max(1e-3, value.probability)),
        "logit": value.logit,
        "no_answer": value.null,
        "share_of_tables": odds[0] / max(1e-12, sum(odds)),
        "rival_here": max((other.probability for other in rivals if other.matcher is matcher), default=0),
        "rival_table": max((other.probability for other in rivals if other.matcher is not matcher), default=0),
        "coverage": spelled[wanted].sum() / max(1, wanted.sum()),
        "coverage_by_meaning": np.maximum(spelled, value.cover[size:])[wanted].sum() / max(1, wanted.sum()),
        "unused_numbers": sum(
            question.number_mask >> place & 1 and not spelled[place] for place in np.flatnonzero(wanted).tolist()
        ),
        "lacks_a_modifier": lacks_a_modifier(np.flatnonzero(wanted).tolist(), spelled[wanted].tolist()),
        "is_count": plan.operation in ("count", "distinct"),
        "is_retrieved": relevance is not None,
        "relevance": relevance or 0,
        "is_computed": plan.operation not in TEXTUAL or plan.pick is not None,
        "misses_cases": is_wide and plan.selection.sheet.view != "across",
    }
    return {name: float(feature) for name, feature in features.items()}
