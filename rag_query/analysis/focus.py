"""A question without the words that only say which document is meant. They would lead a search to its title page."""

import re
from collections.abc import Collection, Sequence

from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import STOPWORDS, stems, words

Span = tuple[int, int]
# What people call a report, or its subject as a whole.
SOURCE_NOUNS = frozenset(stems("study paper report inquiry investigation case accident incident failure file et al"))
_NAMED = "\ue000"  # stands in for an id, a date or a file name
_WORD = re.compile(rf"{_NAMED}|[^\W_]+(?:[-'’/.][^\W_]+)*")
_LEAD_IN = re.compile(
    r"(?i)(?:\b(?:according to|covered by|in|of|for|on|at|from|by|during|near|off) |^)(?:the |an? )?$"
)
_GOES_ON = re.compile(r"['’]s\b|.. (?:that|which|who)\b")  # a possessive, or a noun that a clause depends on
_PHRASE_ENDS = re.compile(r"$|\s*[^\w\s]| \w+ed\b")


def without_naming(
    question: str, spans: Sequence[Span], names: Collection[str] = (), title_terms: Collection[str] = ()
) -> str:
    """Return the question without the spans and the words whose search terms are `names`.

    A whole phrase such as "in the Hull conveyor report" goes if its other words are `title_terms`. Any other name in
    a whole sentence stays, since the sentence needs it: "Why did the Aurora sink?"
    """
    text = question
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + _NAMED + text[end:]
    is_keywords = (STOPWORDS.isdisjoint(words(question)[:1]) and not question[:1].isupper()) or STOPWORDS.isdisjoint(
        words(question)
    )
    for run in reversed(_runs(text, {*names, *title_terms})):
        naming = [word for word in run if word[0] == _NAMED or _terms(word[0]) <= set(names)]
        ends_in_source = len(run) > 1 and _terms(run[-1][0]) <= SOURCE_NOUNS and not _terms(run[-2][0]) <= SOURCE_NOUNS
        before, after = text[: run[0].start()], text[run[-1].end() :]
        lead_in = _LEAD_IN.search(before)
        is_complete = _PHRASE_ENDS.match(after) or after.split()[0].lower() in STOPWORDS or run[-1][0] == _NAMED
        is_adverbial = lead_in and (lead_in[0].lower() not in ("", "the ") or after[:1] in (",", ":") or is_keywords)
        is_complete = is_complete and not _GOES_ON.match(text, run[-1].end() - 2)
        if (
            lead_in
            and is_adverbial
            and is_complete
            and (run[-1] in naming or (not is_keywords and (naming or ends_in_source)))
        ):
            text = before[: lead_in.start()].rstrip() + after
        elif is_keywords:
            for word in reversed(naming):
                text = text[: word.start()] + text[word.end() :]
    text = re.sub(rf"(?i)(?:the )?{_NAMED}['’]s\b", "the", text).replace(_NAMED, " ")
    focus = re.sub(r" (?=[?,.](?: |$))", "", " ".join(text.split())).lstrip(" ,:.")
    return focus if stems(focus) else question


def _terms(word: str) -> set[str]:
    """Return the word's search terms. An id counts whole, and not by its pieces."""
    return set(map(id_key, find_ids(word))) or set(stems(word)) or {""}


def _runs(text: str, describing: set[str]) -> list[list[re.Match[str]]]:
    """Return each run of neighbouring words that name or describe the document. "and" or an initial may join two."""
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        if word[0] == _NAMED or _terms(word[0]) <= describing | SOURCE_NOUNS:
            if runs and re.fullmatch(r"\.? (?:and |[A-Za-z]\.? )?", text[runs[-1][-1].end() : word.start()]):
                runs[-1].append(word)
            else:
                runs.append([word])
    return runs
