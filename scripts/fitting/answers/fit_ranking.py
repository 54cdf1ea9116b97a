"""Fits the model that orders retrieved passages. Fit the description model first."""

from statistics import fmean

from choice import Choice, fit_weights, weights_without_each_fold
from labelled import Labelled, labelled_from_arguments, write_weights

from rag_query.analysis import parse_question
from rag_query.answers import Context
from rag_query.evaluation.marking import is_evidence, mentions
from rag_query.linear import weighted_sum
from rag_query.retrieval.hybrid import retrieve

PENALTY = 1.0


def choice_of(labelled: Labelled) -> Choice:
    """Return the choice among the retrieved passages. On an evidence page, those that have the answer are the right ones."""
    question = labelled.question
    retrieved = retrieve(parse_question(question.question, labelled.filters, labelled.kit), labelled.kit)
    on_page = [is_evidence(Context.of(scored.passage, 0), question) for scored in retrieved]
    with_answer = [
        is_on_page
        and any(mentions(scored.passage.text, answer) for answer in question.answers if answer not in ("yes", "no"))
        for scored, is_on_page in zip(retrieved, on_page, strict=True)
    ]
    return Choice(
        [scored.features for scored in retrieved], with_answer if any(with_answer) else on_page, labelled.fold
    )


def main() -> None:
    everything = [choice_of(labelled) for labelled in labelled_from_arguments(__doc__) if labelled.question.evidence]
    choices = [choice for choice in everything if any(choice.is_right)]
    weights = weights_without_each_fold(choices, PENALTY)
    orders = [
        sorted(
            zip(choice.options, choice.is_right, strict=True),
            key=lambda pair: -weighted_sum(weights[choice.fold], pair[0]),
        )
        for choice in choices
    ]
    print(f"Evidence is retrieved for {len(choices)} of {len(everything)} questions. Of those, on documents left out:")
    for count in (1, 3, 8):
        print(
            f"  among the first {count}: {fmean(any(is_right for _, is_right in order[:count]) for order in orders):.3f}"
        )
    write_weights("ranking", fit_weights(choices, PENALTY))


if __name__ == "__main__":
    main()
