"""Labelled case records, and marking a document's facts against them.

A labelled set is a folder with a workspace `home`, `records.jsonl` (a `Label` on each line) and `searches.jsonl` (a
description `text` of a failure, and the `file` that is its best precedent).
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date as Day
from pathlib import Path

from pydantic import BaseModel

from rag_store.language.identifiers import id_key
from rag_store.language.text import stems
from rag_store.records import FAILURE_KINDS, FOUND_CERTAINTIES, CaseFields, Fact

NAMES = ("asset", "model", "operator", "material", "component", "service_life")


class Quoted(BaseModel):
    """A mode, which has a `name`, or a recommendation."""

    quote: str
    name: str | None = None
    certainty: str | None = None
    number: str | int | None = None
    addressee: str | None = None


class Label(BaseModel):
    """A document's right record. A list of texts holds every accepted spelling, or every sentence that states the field."""

    file: str
    kind: str
    titles: list[str] = []
    case_ids: list[str] = []
    date: Day | None = None
    asset: list[str] = []
    model: list[str] = []
    operator: list[str] = []
    material: list[str] = []
    component: list[str] = []
    service_life: list[str] = []
    modes: list[Quoted] = []
    other_true_modes: list[str] = []  # secondary damage, and broader or narrower names for the main mode
    ruled_out: list[Quoted] = []
    cause_quotes: list[str] = []
    contributing_quotes: list[str] = []
    recommendations: list[Quoted] = []

    @property
    def true_modes(self) -> set[str | None]:
        return {*(mode.name for mode in self.modes), *self.other_true_modes}


def labels_in(folder: Path) -> dict[str, Label]:
    rows = map(json.loads, (folder / "records.jsonl").read_text("utf-8").splitlines())
    return {row["file"]: Label(**{name: value for name, value in row.items() if value is not None}) for row in rows}


def overlap(first: str, second: str) -> float:
    """Return the share of two texts' words that both have, from 0 to 1."""
    terms = set(stems(first)), set(stems(second))
    return 2 * len(terms[0] & terms[1]) / (len(terms[0]) + len(terms[1]) or 1)


def is_one_of(sentence: str, quotes: Iterable[str]) -> bool:
    """Return whether a sentence is one of the quotes, give or take where each was cut."""
    terms = set(stems(sentence))
    for quote in quotes:
        shorter = min(len(terms), len(set(stems(quote))))
        if overlap(sentence, quote) >= 0.8 or (shorter >= 5 and len(terms & set(stems(quote))) >= 0.9 * shorter):
            return True
    return False


def is_named(value: str, accepted: Iterable[str]) -> bool:
    """Return whether a value is an accepted name, with at most three words more."""
    terms = set(stems(value))
    return any(
        wanted and wanted <= terms and len(terms - wanted) <= 3 for wanted in (set(stems(name)) for name in accepted)
    )


def is_title(value: str, label: Label, least_overlap: float = 0.8) -> bool:
    return any(overlap(value, title) >= least_overlap for title in label.titles)


def marks(label: Label, facts: Sequence[Fact], stated: CaseFields) -> dict[str, list[bool]]:
    """Return, for each measure, whether each thing that it counts is right. An empty field is right if its label is."""
    of = defaultdict(list)
    for fact in facts:
        of[fact.kind if fact.certainty in (None, *FOUND_CERTAINTIES) else "other"].append(fact)
    marked = {
        "kind": [[fact.value for fact in of["kind"]] == [label.kind]],
        "failure or not": [all((fact.value in FAILURE_KINDS) == (label.kind in FAILURE_KINDS) for fact in of["kind"])],
        "title": [any(is_title(fact.value, label) for fact in of["title"])],
        "confirmed facts are true": [
            fact.value in label.true_modes
            if fact.kind == "mode"
            else is_one_of(fact.quote or "", label.cause_quotes + label.contributing_quotes)
            for fact in facts
            if fact.certainty == "confirmed"
        ],
    }
    if label.kind not in FAILURE_KINDS:
        return marked
    quotes = [recommendation.quote for recommendation in label.recommendations]
    marked |= {
        "case id": [id_key(stated.case_id or "") in [*map(id_key, label.case_ids or [""])]],
        "date": [stated.incident_date == label.date],
        "mode": [of["mode"][0].value in label.true_modes if of["mode"] else not label.modes],
        "cause": [is_one_of(of["cause"][0].quote or "", label.cause_quotes) if of["cause"] else not label.cause_quotes],
        "recommendations are right": [is_one_of(fact.quote or "", quotes) for fact in of["recommendation"]],
        "recommendations are found": [
            any(is_one_of(fact.quote or "", [quote]) for fact in of["recommendation"]) for quote in quotes
        ],
    }
    for name in NAMES:
        right = [is_named(fact.value, getattr(label, name)) for fact in of[name]]
        marked |= {name: right or [not getattr(label, name)], f"{name}, when given": right}
    return marked


def print_totals(marked: Iterable[dict[str, list[bool]]]) -> None:
    totals = defaultdict(list)
    for of_document in marked:
        for measure, rights in of_document.items():
            totals[measure] += rights
    for measure, rights in totals.items():
        print(f"  {measure}: {sum(rights)} of {len(rights)}, {sum(rights) / (len(rights) or 1):.2f}")
