"""Mending a question's typing mistakes against the library's own words."""

import re
from string import ascii_lowercase

from tokenizers import Tokenizer

from rag_store.catalog.reader import Catalog
from rag_store.language.text import stem

MAX_WORDS = 4  # a question with more unknown words than this is in another language, or about something else
_LONG_WORD = re.compile(r"(?<![\w./-])[A-Za-z]{5,24}(?![\w/-]|\.\w)")  # a short word is one edit from many others


def respellings(question: str, catalog: Catalog, tokenizer: Tokenizer) -> dict[str, str]:
    """Return, for each word that neither the library nor the tokenizer knows, the library's word one edit away."""
    rare = {word for word in _LONG_WORD.findall(question) if not _is_common(word.lower(), tokenizer)}
    known = {term.term for term in catalog.terms({stem(word.lower()) for word in rare})} if rare else set()
    unknown = sorted(word for word in rare if stem(word.lower()) not in known)
    mended = {word: _nearest_word(word.lower(), catalog) for word in unknown[:MAX_WORDS]}
    return {word: nearest for word, nearest in mended.items() if nearest}


def respell(question: str, spellings: dict[str, str]) -> str:
    """Return the question with the spellings put in."""
    return _LONG_WORD.sub(lambda word: spellings.get(word[0], word[0]), question)


def _is_common(word: str, tokenizer: Tokenizer) -> bool:
    """Return whether the word or its stem is a whole word of the tokenizer's vocabulary."""
    return any(tokenizer.token_to_id(form) is not None for form in (word, word.removesuffix("s"), stem(word)))


def _nearest_word(word: str, catalog: Catalog) -> str | None:
    """Return the word one edit away that the library uses most, or None if it uses none."""
    stems = {edit: stem(edit) for edit in _edits(word)}
    uses = catalog.terms(set(stems.values()))
    known = {use.term for use in uses}
    # A stem is shared by strings that are no word, so the text itself decides.
    return (
        catalog.commonest_word([edit for edit in stems if stems[edit] in known], {use.version for use in uses})
        if uses
        else None
    )


def _edits(word: str) -> set[str]:
    """Return every string that one dropped, added, changed or swapped letter makes. The first letter stays."""
    splits = [(word[:cut], word[cut:]) for cut in range(1, len(word) + 1)]
    return {
        *(head + tail[1:] for head, tail in splits),
        *(head + tail[1] + tail[0] + tail[2:] for head, tail in splits if len(tail) > 1),
        *(head + letter + rest for head, tail in splits for letter in ascii_lowercase for rest in (tail, tail[1:])),
    }
