"""Looking up one cell by reading it as a sentence, which finds it where the question's words are not the labels'."""

from collections.abc import Collection
from dataclasses import dataclass
from math import log

from rag_query.agents.candidate import Candidate
from rag_query.agents.second_opinion import LOWEST_MARGIN, as_question, witness_features
from rag_query.agents.table.answer import answer_of, name_of
from rag_query.agents.table.shortlist import ReadTable, word_vectors
from rag_query.agents.table.statements import Match, Statement, best_matches
from rag_query.agents.table.wording import Question, is_number, lacks_a_modifier, word_key
from rag_query.agents.table.written import InvalidPlan, WrittenPlan, plan_of
from rag_query.analysis.operations import parse_operations
from rag_query.analysis.qualifiers import is_other_order, is_other_position, qualifiers_in
from rag_query.answers import Answer
from rag_query.toolkit import Toolkit
from rag_store.language.text import search_terms, words

RERANKED = 16
READ = 4
MIN_WORDS_TO_NARROW = 4  # a shorter cell is given whole


@dataclass(frozen=True)
class _Offer:
    """A cell's value, or the part of it that the reader marked, with the reranker's score and the reader's margin."""

    match: Match
    value: str
    relevance: float
    margin: float


def lookup_candidates(
    question: Question, names: Collection[str], tables: list[ReadTable], kit: Toolkit
) -> list[Candidate]:
    """Return the cells that best answer the question as they stand, with the features that docs/plans.md describes.

    `names` are the search terms that only say which report is meant. No label need have those.
    """
    places = [
        place
        for place, word in enumerate(question.words)
        if question.content[place] and not any(term in names for term in search_terms(word))
    ]
    asked = [question.words[place] for place in places]
    statements = [statement for table in tables for statement in table.statements]
    matches = best_matches(asked, statements, word_vectors(kit.catalog), RERANKED) if asked else []
    if not (
        matches := [
            match for match in matches if _may_answer(match, question, places) and not _has_a_twin(match, matches)
        ]
    ):
        return []
    relevances = kit.reranker.score(
        question.text, [(match.statement.heading, match.statement.text) for match in matches]
    )
    # The reranker hardly tells one row's number from another's, which the words do, so both have a say.
    ranked = sorted(zip(matches, relevances, strict=True), key=lambda pair: -pair[0].score - pair[1] / 5)[:READ]
    offers = _read(question, ranked, kit)
    passage = " ".join(
        dict.fromkeys(text for match, _ in ranked for text in (f"{match.statement.heading}.", match.statement.text))
    )
    opinions = witness_features(passage, question.text, [offer.value for offer in offers], kit)
    candidates = []
    for offer, opinion in zip(offers, opinions, strict=True):
        if answer := _answer(offer.match.statement, offer.value, kit):
            features = _features(offer, question, places, matches, max(relevances)) | opinion
            named = {"cell": 1.0} | {f"cell.{name}": float(amount) for name, amount in features.items()}
            candidates.append(Candidate(answer, named, name_of(offer.match.statement.table)))
    return candidates


def _may_answer(match: Match, question: Question, places: list[int]) -> bool:
    """Return whether the labels have every operator and bound of the question, and are not about the other side.

    `places` are those of the question's words that were matched.
    """
    operations, statement = question.operations, match.statement
    labelled = {operator.name for operator in parse_operations(statement.opening).operators}  # "Max" for "largest"
    spans = [operator.span for operator in operations.operators if operator.binding and operator.name not in labelled]
    spans += [*operations.exclusions, *(condition.span for condition in operations.conditions if condition.is_certain)]
    lacking = sum(1 << place for place, share in zip(places, match.spelled, strict=True) if not share)
    return not any(question.mask(span) & lacking for span in spans) and not is_other_position(
        qualifiers_in(question.text), qualifiers_in(statement.opening)
    )


def _has_a_twin(match: Match, matches: list[Match]) -> bool:
    """Return whether another table of the report gives another value under the same labels, and fits as well.

    The witness would only take one by its place, where the plans lead to asking which table is meant.
    """
    own = match.statement
    return any(
        (other.statement.opening, other.score, other.statement.table.version)
        == (own.opening, match.score, own.table.version)
        and other.statement.table is not own.table
        and other.statement.value != own.value
        for other in matches
    )


def _read(question: Question, ranked: list[tuple[Match, float]], kit: Toolkit) -> list[_Offer]:
    """Return each statement's value and, if it is long, the part of it that the reader marks."""
    offers = []
    for reading in kit.reader.read(as_question(question.text), [match.statement.text for match, _ in ranked]):
        match, relevance = ranked[reading.passage]
        statement = match.statement
        for start, end, margin in reading.best_spans(1, len(statement.opening)):
            offers.append(_Offer(match, statement.value, relevance, margin))
            part = statement.text[start:end].strip(" ,;.")
            if len(statement.value.split()) >= MIN_WORDS_TO_NARROW and words(part) not in ([], words(statement.value)):
                offers.append(_Offer(match, part, relevance, margin))
    return offers


def _answer(statement: Statement, value: str, kit: Toolkit) -> Answer | None:
    """Return the cell as an answer with its SQL, or None if the catalog or the page does not bear it out."""
    table, cell = statement.table, statement.cell
    written = WrittenPlan(source=1, of=f"c{cell.col}", among=[f"r{cell.row}"], operation="value")
    try:
        plan, result = plan_of(written, table, kit.workspace.settings.date_order)
    except InvalidPlan:
        return None
    answer = answer_of(plan, result, {table.table_id: table}, kit.catalog)
    return answer and answer.model_copy(update={"value": value})


def _features(
    offer: _Offer, question: Question, places: list[int], matches: list[Match], best_relevance: float
) -> dict[str, float]:
    match, statement, asked = offer.match, offer.match.statement, [question.words[place] for place in places]
    lead = match.score - max((other.score for other in matches if other.statement.value != statement.value), default=0)
    hints = {operator.name for operator in question.operations.operators}
    stated = qualifiers_in(f"{statement.heading} {statement.opening}")
    return {
        "relevance": offer.relevance / 5,
        "relevance_below_best": (offer.relevance - best_relevance) / 5,
        "margin": max(LOWEST_MARGIN, offer.margin) / 5,
        "coverage": match.spelled.mean(),
        "coverage_by_meaning": match.meant.mean(),
        "words_lacking": log(1 + (match.spelled == 0).sum()),
        "lacks_a_modifier": lacks_a_modifier(places, match.spelled.tolist()),
        "subject_named": match.subject_named,
        "quantity_named": match.quantity_named,
        "lead": min(1.0, max(0.0, lead)),
        "lag": min(0.0, lead),
        "is_form": statement.table.kind == "form",
        "unused_numbers": sum(
            is_number(word_key(word)) and not share for word, share in zip(asked, match.spelled, strict=True)
        ),
        "other_order": is_other_order(qualifiers_in(question.text), stated),
        "hints_at_extreme": "extreme" in hints,
        "hints_at_arithmetic": not hints.isdisjoint(["difference", "sum", "ratio"]),
        "is_part": offer.value != statement.value,
        "log_words": log(len(offer.value.split())),
        "echoes_question": sum(word in asked for word in words(offer.value)) / max(1, len(words(offer.value))),
    }
