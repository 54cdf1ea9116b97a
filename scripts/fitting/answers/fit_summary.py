"""Fits the models that score a summary's sentences: one to shortlist them, and one that also sees their meaning."""

from statistics import fmean

from choice import Choice, fit_weights, weights_without_each_fold
from labelled import Labelled, labelled_from_arguments, write_weights

from rag_query.agents.summary.agent import WORD_BUDGET, select
from rag_query.agents.summary.sentences import SummarySentence, sentences_of, shortlisted
from rag_query.analysis import parse_question
from rag_query.evaluation.marking import mentions
from rag_query.retrieval.hybrid import retrieve

PENALTY = 3.0


def choices_of(labelled: Labelled, sentences: list[SummarySentence]) -> list[Choice]:
    """Return a choice for each key fact, in which the sentences that state it on an evidence page are right."""
    pages = {place.page for place in labelled.question.evidence}
    options = [sentence.features for sentence in sentences]
    stating = [
        [sentence.statement.span.page in pages and states(sentence.statement.text, fact) for sentence in sentences]
        for fact in labelled.question.key_facts
    ]
    return [Choice(options, is_right, labelled.fold) for is_right in stating if any(is_right)]


def states(text: str, spellings: list[str]) -> bool:
    return any(mentions(text, spelling) for spelling in spellings)


def main() -> None:
    examples = []
    for labelled in labelled_from_arguments(__doc__):
        if labelled.question.key_facts and labelled.document:
            intent = parse_question(labelled.question.question, labelled.filters, labelled.kit)
            examples.append(
                (
                    labelled,
                    intent,
                    sentences_of(labelled.document, intent, retrieve(intent, labelled.kit), labelled.kit),
                )
            )
    choices = [choice for labelled, _, sentences in examples for choice in choices_of(labelled, sentences)]
    write_weights("summary_shortlist", fit_weights(choices, PENALTY))
    first = weights_without_each_fold(choices, PENALTY)
    shortlists = [
        (labelled, shortlisted(sentences, first[labelled.fold], intent, labelled.kit))
        for labelled, intent, sentences in examples
    ]
    choices = [choice for labelled, sentences in shortlists for choice in choices_of(labelled, sentences)]
    write_weights("summary", fit_weights(choices, PENALTY))
    second, shares = weights_without_each_fold(choices, PENALTY), []
    for labelled, sentences in shortlists:
        text = " ".join(sentence.statement.text for sentence in select(sentences, second[labelled.fold], WORD_BUDGET))
        shares.append(fmean(states(text, fact) for fact in labelled.question.key_facts))
    print(f"Summaries of documents left out have {fmean(shares):.3f} of the key facts, over {len(shares)} questions.")


if __name__ == "__main__":
    main()
