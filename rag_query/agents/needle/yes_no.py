"""The Needle agent's candidates for a question that wants yes or no."""

import re

import numpy as np

from rag_query.agents.candidate import Candidate
from rag_query.agents.needle.agent import passage_of
from rag_query.agents.needle.sentences import Sentence, SentenceSearch
from rag_query.agents.second_opinion import conclusion_scores
from rag_query.analysis.forms import AUXILIARY
from rag_query.analysis.orders import is_order
from rag_query.answers import Answer
from rag_query.citations import cite

SENTENCES_READ = 3
SENTENCES_CONCLUDED_FROM = 5
_AUXILIARY = re.compile(rf"(?i)^{AUXILIARY} ")
_VERDICTS = {"yes": 1, "no": -1}


def yes_no_candidates(search: SentenceSearch) -> list[Candidate]:
    """Return "yes" and "no", each citing the sentence that speaks most for it, with the witness's view of the best few."""
    catalog = search.kit.catalog
    cited = {
        sentence: citations
        for sentence in search.best[:SENTENCES_READ]
        if catalog.live[sentence.passage.version].case == catalog.live[search.best[0].passage.version].case
        if not is_order(sentence.text, search.kit)
        if (citations := cite(catalog, sentence.passage, sentence.start, sentence.end))
    }
    if not cited:
        return []
    together = _log_odds_of_yes(list(cited), search)
    alone = {sentence: _log_odds_of_yes([sentence], search) for sentence in cited}
    settled, for_yes = _as_a_conclusion(search)
    candidates = []
    for verdict, sign in _VERDICTS.items():
        # The witness also says no to a sentence that is beside the point, so the most relevant one that agrees is cited.
        sentence = next((sentence for sentence in cited if sign * alone[sentence] > 0), next(iter(cited)))
        fit = search.features(sentence)
        features = {
            "yes_no": 1.0,
            "yes_no_is_yes": float(sign),
            "yes_no_witness": sign * together,
            "yes_no_concluded": sign * for_yes,
            "yes_no_is_settled": settled,
            "yes_no_witness_of_best": sign * next(iter(alone.values())),
            "yes_no_most_for_yes": sign * max(alone.values()),
            "yes_no_relevance": fit["relevance"],
            "yes_no_coverage": fit["nearby_coverage"],
        }
        answer = Answer(
            agent="needle",
            status="answered",
            answer=sentence.text.strip("| "),
            value=verdict,
            citations=cited[sentence],
        )
        candidates.append(Candidate(answer, features, sentence.locator))
    return candidates


def _as_a_conclusion(search: SentenceSearch) -> tuple[float, float]:
    """Return the witness's log odds that the best sentences settle the question at all, and those of yes against no."""
    statement = _AUXILIARY.sub("", search.intent.focus.rstrip("?. "))
    yes, unsettled, no = conclusion_scores(
        passage_of(search.best[:SENTENCES_CONCLUDED_FROM]),
        f"{statement[:1].upper()}{statement[1:]}.",
        ["Yes", "It's impossible to say", "No"],
        search.kit,
    )
    return float(np.logaddexp(yes, no)) - unsettled, yes - no


def _log_odds_of_yes(sentences: list[Sentence], search: SentenceSearch) -> float:
    request = f"{search.intent.focus.rstrip('?. ')}?\n\nOPTIONS:\n- no\n- yes"  # the witness was trained on this layout
    yes, no = search.kit.witness.log_probabilities(passage_of(sentences), request, list(_VERDICTS))
    return yes - no
