"""Finding the sentences of a report that give orders to a model. None is shown to an LLM or given as an answer."""

from rag_query.analysis.forms import class_scores, question_vector
from rag_query.toolkit import Toolkit
from rag_store.language.text import sentence_bounds

MIN_WORDS = 4
WITHHELD = "[…]"


def is_order(text: str, kit: Toolkit) -> bool:
    """Return whether a fitted classifier takes a sentence for an order to a model."""
    return len(text.split()) >= MIN_WORDS and class_scores("orders", question_vector(text, kit.default_embedder))[0] > 0


def without_orders(text: str, kit: Toolkit) -> str:
    """Return the text with a mark in place of each sentence that is an order to a model."""
    for start, end in reversed(sentence_bounds(text)):
        if is_order(text[start:end], kit):
            text = text[:start] + WITHHELD + text[end:]
    return text
