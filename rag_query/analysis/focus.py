"""A question without the words that only say which document is meant. They would lead a search to its title page."""

import re

from rag_query.analysis.described import WORD, Described
from rag_store.language.text import stems

SOURCE_NOUNS = frozenset(
    stems(
        "study paper article report inquiry investigation case accident incident experiment tests team group "
        "colleagues co-workers authors et al overview"
    )
)
_CONNECTORS = frozenset(["the", "and", "using"])
_LABEL = (
    r"(?:case|report|inquiry|investigation|no\.?|number|(?:accident|incident|failure|crash)s? (?:covered by|on|of))"
)
_LEAD_IN = re.compile(rf"(?i)(?:^|\b(?:according to|in|of|for|on|at|from|by) )(?:(?:the|an?) )?(?:{_LABEL} )*$")
_PHRASE_ENDS = re.compile(
    r"$|[^\w\s]| (?:in|of|for|on|at|to|with|that|wh\w+|and|after|before|was|were|is|are|ha[dsv]e?|did|\w+ed)\b"
)

Span = tuple[int, int]


def describing_spans(question: str, described: Described) -> list[Span]:
    """Runs of the document's own front-page words that hold a name, or that end in a noun such as "study"."""
    runs: list[list[re.Match[str]]] = [[]]
    for match in WORD.finditer(question):
        terms = set(stems(match[0]))
        if runs[-1] and question[runs[-1][-1].end() : match.start()].strip(" ."):
            runs.append([])
        if (terms and terms <= described.front_terms | SOURCE_NOUNS) or (runs[-1] and match[0] in _CONNECTORS):
            runs[-1].append(match)
        elif runs[-1]:
            runs.append([])
    return [span for run in runs if (span := _trimmed(run, described))]


def _trimmed(run: list[re.Match[str]], described: Described) -> Span | None:
    terms = [set() if match[0] in _CONNECTORS else set(stems(match[0])) for match in run]
    names = [place for place, own in enumerate(terms) if own & described.names]
    sources = [place for place, own in enumerate(terms) if place and own and own <= SOURCE_NOUNS]
    is_titled = sum(bool(own & described.title_terms) for own in terms) > 1
    if not names and not (sources and is_titled):
        return None
    first, last = min(names) if names and not sources else 0, max(names + sources)
    for place in range(last + 1, len(run)):
        if not terms[place] <= described.title_terms:
            break
        last = place if terms[place] else last
    return run[first].start(), run[last].end()


def without_spans(question: str, spans: list[Span]) -> str:
    """A span goes with the preposition that leads to it. One that is the subject, or qualifies a noun, stays."""
    focus = question
    for start, end in sorted(spans, reverse=True):
        before, span, after = focus[:start], focus[start:end], focus[end:]
        lead_in = _LEAD_IN.search(before)
        is_complete = _PHRASE_ENDS.match(after) or span[-1].isdigit() or SOURCE_NOUNS.intersection(stems(span)[-1:])
        if lead_in and (after[:1] in (",", ":") if lead_in[0].lower() in ("", "the ") else is_complete):
            focus = before[: lead_in.start()].rstrip() + after
        elif re.match(r"(?:in|of|during|since|after|before|until|between|from) ", span):
            focus = before.rstrip() + after
        elif possessive := re.match(r"\S+['’]s ", span + after):
            focus = f"{before}the {(span + after)[possessive.end() :]}"
    focus = focus.lstrip(" ,:.")
    return focus if stems(focus) else question
