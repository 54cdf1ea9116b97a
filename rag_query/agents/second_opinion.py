"""Putting a question to the reader and the witness, as they were trained to be asked."""

import re
from math import exp

from rag_query.agents.candidate import same_value
from rag_query.linear import softmax
from rag_query.toolkit import Toolkit

LOWEST_MARGIN = -10.0
LOWEST_LOG_PROBABILITY = -12.0
_NO_ANSWER = "unanswerable"
_REQUEST = f'Please answer a question about this article. If the question is unanswerable, say "{_NO_ANSWER}".'
_ASKING = re.compile(
    r"(?i)\b(?:wh(?:at|ich|o[ms]?e?|en|ere|y)s?|how)\b|^(?:is|are|was|were|d(?:o|oes|id)|ha[sd]|have)\b"
)


def as_question(focus: str) -> str:
    """Return the focus as a whole question. The reader was trained on those, and finds nothing for bare keywords."""
    text = focus.rstrip("?. ")
    return f"{text[:1].upper()}{text[1:]}?" if _ASKING.search(text) else f"What is the {text.removeprefix('the ')}?"


def conclusion_scores(passage: str, claim: str, options: list[str], kit: Toolkit) -> list[float]:
    """Return the witness's log probability of each option, when it is asked whether the claim follows from the passage."""
    listed = "".join(f"\n- {option}" for option in options)
    request = f'Based on the paragraph above can we conclude that "{claim}"?\n\nOPTIONS:{listed}'
    return kit.witness.log_probabilities(passage, request, options)


def witness_features(passage: str, focus: str, values: list[str], kit: Toolkit) -> list[dict[str, float]]:
    """Return, for each value, how probable the witness finds it as the passage's answer, and that there is none."""
    *witnessed, no_answer = kit.witness.log_probabilities(
        passage, f"{_REQUEST} {as_question(focus)}", [*values, _NO_ANSWER]
    )
    shares, rows = softmax(witnessed), []
    for value, log_probability in zip(values, witnessed, strict=True):
        agreeing = [place for place, other in enumerate(values) if same_value(value, other)]
        rows.append(
            {
                "witness_log_probability": max(LOWEST_LOG_PROBABILITY, log_probability) / 5,
                "witness_probability": sum(exp(witnessed[place]) for place in agreeing),
                "witness_share": sum(shares[place] for place in agreeing),
                "witness_no_answer": exp(no_answer),
                "witness_log_no_answer": max(LOWEST_LOG_PROBABILITY, no_answer) / 5,
            }
        )
    return rows
