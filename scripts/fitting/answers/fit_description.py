"""Fits the model that tells which document a question describes."""

from statistics import fmean

from choice import Choice, fit_weights, weights_without_each_fold
from labelled import Labelled, labelled_from_arguments, write_weights

from rag_query.analysis.described import description_features, shared_terms
from rag_query.analysis.named import find_named
from rag_query.linear import weighted_sum

PENALTY = 1.0


def choice_of(labelled: Labelled) -> Choice | None:
    """Return the choice among the library's documents, or None if an id, a date or a filter makes it already."""
    catalog, question = labelled.kit.catalog, labelled.question.question
    documents = list(catalog.live.values())
    if not labelled.document or labelled.filters.doc or find_named(question, documents, catalog).documents:
        return None
    features = description_features(shared_terms(question, documents, catalog))
    return Choice(
        [features.get(document.doc_id, {}) for document in documents],
        [document.case == labelled.document.case for document in documents],
        labelled.fold,
    )


def main() -> None:
    choices = list(filter(None, map(choice_of, labelled_from_arguments(__doc__))))
    weights = weights_without_each_fold(choices, PENALTY)
    first = [
        max(
            zip(choice.options, choice.is_right, strict=True),
            key=lambda pair: weighted_sum(weights[choice.fold], pair[0]),
        )[1]
        for choice in choices
    ]
    print(f"The right case comes first for {fmean(first):.3f} of {len(choices)} questions on documents left out.")
    write_weights("description", fit_weights(choices, PENALTY))


if __name__ == "__main__":
    main()
