"""Fits how much an LLM's opinion counts, with the arbiter's other weights held. Set FAULTBOOK_LLM_MODEL to a strong one."""

from concurrent.futures import ThreadPoolExecutor

from choice import fit_weights, weights_without_each_fold
from fit_arbiter import Example, example_from, print_figures
from labelled import Labelled, labelled_from_arguments, write_weights

from rag_query.analysis import parse_question
from rag_query.answering.arbiter import arbiter_features, with_opinion
from rag_query.answering.facts import consult, gather_candidates
from rag_query.linear import load_weights, weighted_sum
from rag_query.llm.consultant import consultant_for
from rag_query.progress import Progress
from rag_query.retrieval.hybrid import retrieve

PENALTY = 1.0
SIDE_BY_SIDE = 128
HELD = "without_llm"
BOUNDS = {HELD: (1, 1), "agrees": (0, None), "proposes": (0, None), "denies": (None, 0), "differs": (None, 0)}


def example_of(labelled: Labelled) -> Example:
    kit = labelled.kit
    intent, llm = parse_question(labelled.question.question, labelled.filters, kit), consultant_for(kit, Progress())
    assert llm, "no LLM is set, or it failed"
    retrieved = [] if intent.scope.refusal else retrieve(intent, kit)
    candidates = gather_candidates(intent, retrieved, kit) if retrieved else []
    rows = arbiter_features(candidates, intent, kit.catalog)
    if retrieved and (opinion := consult(candidates, rows, intent, retrieved, llm, kit)):
        candidates, rows = with_opinion(candidates, rows, opinion, llm.grade)
    options = [
        {name: amount for name, amount in row.items() if name.startswith("llm.")}
        | {HELD: weighted_sum(load_weights("arbiter"), row)}
        for row in rows
    ]
    return example_from(labelled, candidates, options)


if __name__ == "__main__":
    questions = [labelled for labelled in labelled_from_arguments(__doc__) if labelled.question.kind != "summary"]
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        examples = list(pool.map(example_of, questions))
    choices = [example.choice for example in examples]
    print_figures("all", examples, weights_without_each_fold(choices, PENALTY, BOUNDS))
    write_weights("llm", {name: value for name, value in fit_weights(choices, PENALTY, BOUNDS).items() if name != HELD})
