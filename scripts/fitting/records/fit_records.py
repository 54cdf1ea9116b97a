"""Fits all models of a report's record to the labelled sets given as arguments, and prints figures on documents left out.

Each model is fitted to what the ones before it give for documents that they have not seen.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
from classifiers import as_matrix, fit_classes, fit_roles, fit_stances, roles_of
from labels import Label, is_named, is_one_of, is_title, labels_in, marks, print_totals

sys.path.append(str(Path(__file__).parents[1] / "answers"))
from choice import Choice, fit_weights
from labelled import with_cache

from rag_assets.pipeline import facts
from rag_assets.pipeline.facts.advice import recommendation_candidates
from rag_assets.pipeline.facts.causes import reasons_in
from rag_assets.pipeline.facts.extraction import facts_of
from rag_assets.pipeline.facts.fitted import NONE, Candidate, Weights, judge
from rag_assets.pipeline.facts.front import kind_example, title_candidates
from rag_assets.pipeline.facts.modes import implied_modes, namings_by_mode
from rag_assets.pipeline.facts.names import QUESTIONS, addressee_candidates, name_candidates
from rag_assets.pipeline.facts.report import Models, Report
from rag_assets.pipeline.facts.verdict import Verdict, find_verdict, plain_examples, shortlist, with_meaning
from rag_query import Library
from rag_store.records import FAILURE_KINDS, DocumentKind
from rag_store.settings import Settings
from rag_store.workspace.versions import VersionFiles

FOLDS, PENALTY, KIND_INVERSE_PENALTY = 5, 3.0, 0.08
PRECISIONS = {"shown": 0.8, "confirmed": 0.96}  # the share of right values that each threshold keeps
LOWEST_THRESHOLD = 0.35
PENALTIES = {"title": 0.5, "mode": 1.0}  # these have more examples for each weight
ALL = -1  # the fold that leaves no document out


@dataclass(frozen=True)
class Labelled:
    report: Report
    label: Label
    source: str
    fold: int


Options = list[tuple[Candidate, bool]]  # each with whether it is right


def load(folders: list[Path]) -> list[Labelled]:
    models, documents = Models(Settings()), []
    for name in ("embedder", "reader", "witness", "nli"):
        user = getattr(models, name)
        user.model = with_cache(user.model, name, folders[0] / "outputs.sqlite")
    for folder in folders:
        labels, library = labels_in(folder), Library(folder / "home")
        for document in sorted(library.snapshot().live.values(), key=lambda document: labels[document.file].kind):
            report = Report.of(VersionFiles(library.workspace, document.version), models)
            documents.append(Labelled(report, labels[document.file], folder.name, len(documents) % FOLDS))
    return documents


def fit_verdicts(documents: list[Labelled], weights: dict[int, Weights]) -> None:
    """Fit the shortlist to all sentences, and the roles to those that it picks."""
    plain = [plain_examples(document.report) for document in documents]
    roles = np.array(
        [roles_of(sentence, one.label, one.report.models) for one in documents for sentence in one.report.sentences]
    )
    folds = np.repeat([document.fold for document in documents], list(map(len, plain)))
    matrix = as_matrix([example for examples in plain for example in examples])
    for fold, of_fold in weights.items():
        of_fold.matrices["shortlist"] = fit_roles(matrix[folds != fold], roles[folds != fold])
    rows, examples, first = [], [], 0
    for document, own in zip(documents, plain, strict=True):
        places = shortlist(np.array([example.scores(weights[document.fold].matrices["shortlist"]) for example in own]))
        examples += [with_meaning(own[place], place, document.report) for place in places]
        rows += [first + place for place in places]
        first += len(own)
    matrix, roles, folds = as_matrix(examples), roles[rows], folds[rows]
    for fold, of_fold in weights.items():
        of_fold.matrices["roles"] = fit_roles(matrix[folds != fold], roles[folds != fold])


def options_of(verdict: Verdict, label: Label, weights: Weights) -> Iterator[tuple[str, Options]]:
    """Yield each choice that an arbiter has to make for a document, with the arbiter's name."""
    report = verdict.report
    titles = title_candidates(report)
    is_exact = [is_title(one.value, label, 1.0) for one in titles]
    yield (
        "title",
        [
            (one, exact if any(is_exact) else is_title(one.value, label))
            for one, exact in zip(titles, is_exact, strict=True)
        ],
    )
    if label.kind not in FAILURE_KINDS:
        return
    for kind in QUESTIONS:
        yield kind, [(one, is_named(one.value, getattr(label, kind))) for one in name_candidates(kind, verdict)]
    by_mode = namings_by_mode(verdict, weights)
    asserted = [naming.candidate for namings in by_mode.values() for naming in namings if naming.is_asserted]
    for mode in by_mode:
        yield "mode", [(one, mode in label.true_modes) for one in asserted if one.value == mode]
    yield "main_mode", [(one, one.value in [mode.name for mode in label.modes[:1]]) for one in asserted]
    yield "implied_mode", [(one, one.value in label.true_modes) for one in implied_modes(verdict)]
    for reason in reasons_in(verdict, weights):
        yield "cause", [(reason.candidate, is_one_of(reason.sentence.text, label.cause_quotes))]
    for candidate in recommendation_candidates(verdict):
        yield "recommendation", [(candidate, is_one_of(candidate.value, [one.quote for one in label.recommendations]))]
    for recommendation in label.recommendations:
        for sentence in [one for one in report.sentences if is_one_of(one.text, [recommendation.quote])][:1]:
            candidates = addressee_candidates(sentence, report.models)
            yield "addressee", [(one, is_named(one.value, [recommendation.addressee or ""])) for one in candidates]


def fit_arbiter(name: str, choices: list[tuple[Options, Labelled]], weights: dict[int, Weights]) -> None:
    """Fit one arbiter, and its thresholds for short and for long reports."""
    fitting = []
    for options, document in choices:
        rights = [right for _, right in options]
        fitting.append(Choice([*(one.features for one, _ in options), NONE], [*rights, not any(rights)], document.fold))
    for fold, of_fold in weights.items():
        others = [choice for choice in fitting if choice.fold != fold]
        of_fold.arbiters[name] = fit_weights(others, PENALTIES.get(name, PENALTY))
    by_size = defaultdict(list)
    for options, document in choices:
        best, confidence = judge([one for one, _ in options], weights[document.fold].arbiters[name])
        by_size[document.report.size].append((confidence, next(right for one, right in options if one is best)))
    for (size, judged), (use, precision) in product(by_size.items(), PRECISIONS.items()):
        for of_fold in weights.values():
            of_fold.thresholds[f"{name} {use} {size}"] = threshold(judged, precision)


def threshold(judged: list[tuple[float, bool]], precision: float) -> float:
    """Return the lowest confidence from which the given share of the values is right."""
    confidences, rights = zip(*sorted(judged, reverse=True), strict=True)
    precisions = np.cumsum(rights) / np.arange(1, len(rights) + 1)
    return round(max(LOWEST_THRESHOLD, confidences[np.flatnonzero(precisions >= precision).max(initial=0)]), 3)


def fit(documents: list[Labelled]) -> dict[int, Weights]:
    """Return the weights for each fold, fitted without its documents."""
    stances = fit_stances(documents[0].report.models)
    weights = {fold: Weights({"stance": stances}) for fold in (ALL, *{document.fold for document in documents})}
    fit_verdicts(documents, weights)
    verdicts = [find_verdict(document.report, weights[document.fold]) for document in documents]
    matrix, folds = as_matrix([*map(kind_example, verdicts)]), np.array([document.fold for document in documents])
    kinds = np.array([get_args(DocumentKind).index(document.label.kind) for document in documents])
    for fold, of_fold in weights.items():
        of_fold.matrices["kind"] = fit_classes(
            matrix[folds != fold], kinds[folds != fold], KIND_INVERSE_PENALTY, "balanced"
        )
    choices = defaultdict(list)
    for document, verdict in zip(documents, verdicts, strict=True):
        for name, options in options_of(verdict, document.label, weights[document.fold]):
            choices[name] += [(options, document)] * bool(options)
    for name, of_arbiter in choices.items():
        fit_arbiter(name, of_arbiter, weights)
    return weights


def write(weights: Weights) -> None:
    folder = Path(facts.__file__).parent
    np.savez_compressed(
        folder / "weights.npz",
        **{name: matrix.round(3).astype(np.float16) for name, matrix in weights.matrices.items()},
    )
    rounded = {
        name: {feature: round(weight, 3) for feature, weight in own.items()} for name, own in weights.arbiters.items()
    }
    (folder / "arbiters.json").write_text(
        json.dumps({"arbiters": rounded, "thresholds": weights.thresholds}) + "\n", "utf-8"
    )


def main(folders: list[Path]) -> None:
    documents = load(folders)
    weights = fit(documents)
    write(weights[ALL])
    for folder in folders:
        print(f"{folder.name}, each document left out:")
        own = [document for document in documents if document.source == folder.name]
        print_totals(
            marks(one.label, facts_of(one.report, weights[one.fold]), one.report.profile.stated) for one in own
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
