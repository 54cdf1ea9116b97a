"""Preparing an LLM's follow-up questions for the search."""

from collections.abc import Sequence

from rag_query.analysis import Intent
from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import stems

MAX_CHARACTERS = 300


def grounded(follow_ups: Sequence[str], passages: Sequence[str], intent: Intent) -> list[str]:
    """Return the follow-ups that share a word with the passages or the question, each with the question's exact ids."""
    known = set(stems(" ".join([*passages, intent.question])))
    kept = [text[:MAX_CHARACTERS] for text in dict.fromkeys(follow_ups) if known.intersection(stems(text))]
    return [
        " ".join(
            [text, *(exact_id for exact_id in intent.exact_ids if id_key(exact_id) not in map(id_key, find_ids(text)))]
        )
        for text in kept
    ]
