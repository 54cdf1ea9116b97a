"""Drawing a report's record from its candidates. A field whose best candidate is doubtful stays empty."""

import re
from collections.abc import Iterator
from math import exp
from typing import Any, get_args

from rag_assets.pipeline.facts.advice import number_of, recommendation_candidates, with_its_list
from rag_assets.pipeline.facts.causes import cause_in, qualifier_of, reasons_in
from rag_assets.pipeline.facts.fitted import Weights, judge, load_weights
from rag_assets.pipeline.facts.front import kind_example, title_candidates
from rag_assets.pipeline.facts.life import life_amount
from rag_assets.pipeline.facts.modes import Naming, implied_modes, namings_by_mode
from rag_assets.pipeline.facts.names import QUESTIONS, addressee_candidates, name_candidates
from rag_assets.pipeline.facts.report import Report, Sentence, quote_of
from rag_assets.pipeline.facts.verdict import Verdict, find_verdict
from rag_query.linear import softmax, weighted_sum
from rag_store.language.negation import denies_causing
from rag_store.language.text import stems
from rag_store.records import FAILURE_KINDS, Certainty, DocumentKind, Fact, FactKind

MIN_CONFIDENCE = 0.5
MOST = {"cause": 3, "contributing_cause": 6, "recommendation": 40}
SAME_STATEMENT = 0.8  # a summary repeats the conclusions with about this share of their words
ANOTHER_INCIDENT = "another incident"
_ONE_KIND = re.compile(
    r"(?i) ((?:caused by|by|due to) (?:(?!\b(?:was|were)\b)[^.;]){3,80})(?:[.;].*| (?:was|were) .*)?"
)


def facts_of(report: Report, weights: Weights | None = None) -> list[Fact]:
    """Return the report's facts. A document that tells of no failure has only its kind, its title and mentions."""
    weights = weights or load_weights()
    verdict = find_verdict(report, weights)
    facts = [_kind(verdict, weights), *_title(report, weights)]
    if facts[0].value in FAILURE_KINDS:
        causes = list(_causes(verdict, weights))
        facts += [*_names(verdict, weights), *_modes(verdict, weights), *causes]
        facts += [*_contributing_causes(verdict, causes), *_recommendations(verdict, weights)]
    return numbered(with_mentions(facts, report))


def numbered(facts: list[Fact]) -> list[Fact]:
    """Return the facts kind by kind, with their ordinals set."""
    ordered = sorted(facts, key=lambda fact: get_args(FactKind).index(fact.kind))
    return [fact.model_copy(update={"ordinal": ordinal}) for ordinal, fact in enumerate(ordered)]


def with_mentions(facts: list[Fact], report: Report) -> list[Fact]:
    """Return the facts, followed by a mention of each further mode that the report names."""
    by_mode = {fact.value: fact for fact in facts if fact.kind == "mode"}
    for sentence in sorted(report.sentences, key=lambda sentence: sentence.is_of_another):
        for mode in {
            mention.mode: None for mention in report.models.vocabulary.mentions(sentence.text)
        }.keys() - by_mode.keys():
            qualifier = ANOTHER_INCIDENT if sentence.is_of_another else None
            by_mode[mode] = fact_from(sentence, "mode", mode, None, certainty="mentioned", qualifier=qualifier)
    return [*facts, *(fact for _, fact in sorted(by_mode.items()) if fact not in facts)]


def fact_from(
    sentence: Sentence, kind: FactKind, value: str, confidence: float | None, end: int | None = None, **fields: Any
) -> Fact:
    """Return a fact that quotes a sentence, or from there to `end`."""
    # An item of a list of dismissed modes would say the opposite without the words that open the list.
    start = sentence.lead_start if fields.get("certainty") == "ruled_out" else sentence.start
    number, unit = life_amount(value) if kind == "service_life" else (None, None)
    return Fact(
        version=sentence.chunk.version,
        ordinal=0,
        kind=kind,
        value=value[:1].upper() + value[1:] if kind in ("component", "asset") else value,
        confidence=confidence and round(confidence, 2),
        number=number,
        unit=unit,
        quote=quote_of(sentence, start, end or sentence.end),
        page=sentence.span.page,
        locator=sentence.span.locator,
        chunk_id=sentence.chunk.chunk_id,
        start=start,
        end=end or sentence.end,
        **fields,
    )


def _kind(verdict: Verdict, weights: Weights) -> Fact:
    """Return the likeliest kind, after deciding first whether the document tells of a failure at all."""
    scores = kind_example(verdict).scores(weights.matrices["kind"])
    chances = dict(zip(get_args(DocumentKind), softmax(list(scores)), strict=True))
    is_failure = sum(chances[kind] for kind in FAILURE_KINDS) >= 1 / 2
    kind = max((kind for kind in chances if (kind in FAILURE_KINDS) == is_failure), key=chances.__getitem__)
    return Fact(version=verdict.report.version, ordinal=0, kind="kind", value=kind, confidence=round(chances[kind], 2))


def _title(report: Report, weights: Weights) -> Iterator[Fact]:
    if best := judge(title_candidates(report), weights.arbiters["title"]):
        yield Fact(version=report.version, ordinal=0, kind="title", value=best[0].value, confidence=round(best[1], 2))


def _names(verdict: Verdict, weights: Weights) -> Iterator[Fact]:
    for kind in QUESTIONS:
        best = judge(name_candidates(kind, verdict), weights.arbiters[kind])
        if best and best[0].sentence and best[1] >= weights.least(kind, "shown", verdict.report):
            yield fact_from(best[0].sentence, kind, best[0].value, best[1])


def _certainty(stances: dict[Certainty, float], confidence: float, least: float) -> Certainty:
    """Return "confirmed" only if the report is sure, and the arbiter is sure enough of having read it right."""
    is_sure = stances["confirmed"] >= stances["likely"] and confidence >= least
    return "confirmed" if is_sure else "likely"


def _modes(verdict: Verdict, weights: Weights) -> list[Fact]:
    """Return the modes that the report finds, the main one first, and then those that it rules out."""
    found, ruled_out, arbiter = [], [], weights.arbiters["mode"]
    for mode, namings in namings_by_mode(verdict, weights).items():
        asserting = [naming for naming in namings if naming.is_asserted]
        best = judge([naming.candidate for naming in asserting], arbiter)
        denial = max(namings, key=lambda naming: naming.stances["ruled_out"])
        if best and best[1] >= MIN_CONFIDENCE:
            main, naming = max(
                ((weighted_sum(weights.arbiters["main_mode"], one.candidate.features), one) for one in asserting),
                key=lambda pair: pair[0],
            )
            certainty = _certainty(naming.stances, best[1], weights.least("mode", "confirmed", verdict.report))
            found.append((main, fact_from(naming.sentence, "mode", mode, best[1], certainty=certainty)))
        elif denial.stances["ruled_out"] >= MIN_CONFIDENCE and not namings[0].is_asserted:
            ruled_out.append(_ruled_out(denial))
    ranked, least = (
        [fact for _, fact in sorted(found, key=lambda pair: -pair[0])],
        weights.least("mode", "confirmed", verdict.report),
    )
    # Damage that is described on the way is easily taken for a second finding.
    facts = ranked[:1] + [fact for fact in ranked[1:] if (fact.confidence or 0) >= least]
    return (facts or list(_implied_mode(verdict, ruled_out, weights))) + ruled_out


def _implied_mode(verdict: Verdict, ruled_out: list[Fact], weights: Weights) -> Iterator[Fact]:
    """Yield the mode that the verdict describes without naming it, if any. The name is ours, so it is only likely."""
    candidates = [one for one in implied_modes(verdict) if all(one.value != fact.value for fact in ruled_out)]
    best = judge(candidates, weights.arbiters["implied_mode"])
    if best and best[0].sentence and best[1] >= weights.least("implied_mode", "shown", verdict.report):
        yield fact_from(best[0].sentence, "mode", best[0].value, best[1], certainty="likely")


def _ruled_out(naming: Naming) -> Fact:
    """Return a mode as ruled out. To rule out "cracking by hydrogen" is not to rule out all cracking."""
    one_kind = _ONE_KIND.fullmatch(naming.mention.sentence[naming.mention.end :])
    qualifier = f"only that {one_kind[1]}" if one_kind else None
    return fact_from(
        naming.sentence,
        "mode",
        naming.mention.mode,
        naming.stances["ruled_out"],
        certainty="ruled_out",
        qualifier=qualifier,
    )


def _causes(verdict: Verdict, weights: Weights) -> Iterator[Fact]:
    """Yield the best statement of the cause, and then any other that is as sure by itself and of another kind."""
    reasons, arbiter = reasons_in(verdict, weights), weights.arbiters["cause"]
    judged = [(reason, best[1]) for reason in reasons if (best := judge([reason.candidate], arbiter))]
    said: list[str] = []
    qualifiers: set[str | None] = set()
    for reason, confidence in sorted(judged, key=lambda pair: -pair[1]):
        qualifier = qualifier_of(reason.sentence)
        is_new = not said or (qualifier not in (None, *qualifiers) and not _repeats(reason.candidate.value, said))
        if confidence >= weights.least("cause", "shown", verdict.report) and is_new and len(said) < MOST["cause"]:
            text, end = with_its_list(reason.sentence, verdict.report.sentences)
            said.append(cause_in(text))
            qualifiers.add(qualifier)
            certainty = _certainty(reason.stances, confidence, weights.least("cause", "confirmed", verdict.report))
            yield fact_from(
                reason.sentence, "cause", said[-1], confidence, end, certainty=certainty, qualifier=qualifier
            )


def _contributing_causes(verdict: Verdict, causes: list[Fact]) -> Iterator[Fact]:
    best = verdict.best("contributing_cause", MOST["contributing_cause"])
    judged = [(sentence, 1 / (1 + exp(-score))) for _, sentence, score in best if not denies_causing(sentence.text)]
    for sentence, text, end, confidence in _listed(judged, verdict.report, [fact.quote or "" for fact in causes]):
        yield fact_from(sentence, "contributing_cause", cause_in(text), confidence, end)


def _recommendations(verdict: Verdict, weights: Weights) -> Iterator[Fact]:
    judged = [
        (candidate.sentence, best[1])
        for candidate in recommendation_candidates(verdict)
        if candidate.sentence and (best := judge([candidate], weights.arbiters["recommendation"]))
    ]
    for sentence, text, end, confidence in _listed(judged, verdict.report, [])[: MOST["recommendation"]]:
        to = judge(addressee_candidates(sentence, verdict.report.models), weights.arbiters["addressee"])
        addressee = to[0].value if to and to[1] >= weights.least("addressee", "shown", verdict.report) else None
        label = number_of(sentence, end)
        yield fact_from(sentence, "recommendation", text, confidence, end, label=label, addressee=addressee)


def _listed(
    judged: list[tuple[Sentence, float]], report: Report, said: list[str]
) -> list[tuple[Sentence, str, int, float]]:
    """Return (sentence, text, end, confidence) of each probable sentence that repeats no surer one, in the report's order."""
    kept = []
    for sentence, confidence in sorted(judged, key=lambda pair: -pair[1]):
        text, end = with_its_list(sentence, report.sentences)
        if confidence >= MIN_CONFIDENCE and not _repeats(text, said):
            said.append(text)
            kept.append((sentence, text, end, confidence))
    return sorted(kept, key=lambda entry: (entry[0].chunk.ordinal, entry[0].start))


def _repeats(text: str, said: list[str]) -> bool:
    terms = set(stems(text))
    return any(len(terms & set(stems(other))) >= SAME_STATEMENT * len(terms) for other in said)
