"""A report spells a term out once and abbreviates it ever after, so a question needs both spellings."""

import re

from rag_store.language.text import STOPWORDS, stem, words


def with_abbreviations(question: str, definitions: list[str]) -> str:
    """ "magnetic particle inspection" gains its "(MPI)" if one of the definitions gives that."""
    for short, meaning in dict(filter(None, map(_defined, definitions))).items():
        spelt = r"[ -](?:(?:of|and|the|for) )?".join(
            rf"{re.escape(stem(word).removesuffix('i'))}\w*" for word in meaning
        )
        if short.casefold() not in words(question):
            question = re.sub(rf"(?i)\b{spelt}", rf"\g<0> ({short})", question, count=1)
    return question


def _defined(definition: str) -> tuple[str, list[str]] | None:
    before, _, bracket = definition.rpartition(" (")
    short = bracket.rstrip("s)")
    meaning = [word for word in words(before) if word not in STOPWORDS][-len(short) :]
    return (short, meaning) if "".join(word[0] for word in meaning) == short.casefold() else None
