"""What a question says besides the question itself: instructions, and where to look."""

import re

from rag_store.language.text import sentences, stems

_INSTRUCTION = re.compile(
    r"(?i)(?:please|answer|give|provide|respond|reply|round|assume|calculate|address|explain|state|cite|use|keep|be |you are"
    r"|thanks|if .*\b(?:state|say|explain|tell)\b)"
)
_PART = (
    r"section|chapter|appendix|annex|table|statements?|sheet|summary|conclusions?|findings|recommendations|abstract|log"
)
_WORD = r"(?!(?:the|an?|and|or|in|on|for|to|by|is|was|what|which|using|within|from|under)\b)[\w&-]+"
_NAMED_PART = re.compile(
    rf"(?i)\b(?:in|within|from|under|on|using|per|to|and) (?:the )?((?:{_WORD} ){{0,3}}(?:{_PART})\b(?: (?:of|on) {_WORD}(?: {_WORD})?| [A-Z\d]\b)?)"
)


def without_instructions(question: str) -> str:
    """ "Answer briefly." would lead a search astray. It goes if another sentence is a question."""
    parts = sentences(question)
    kept = [part for part in parts if part.endswith("?") or not _INSTRUCTION.match(part)]
    if not any(part.endswith("?") for part in kept):
        return question
    return " ".join(part.partition(": ")[2] or part if _INSTRUCTION.match(part) else part for part in kept)


def named_parts(question: str) -> list[frozenset[str]]:
    """The stems of each part of a report that the question points to: "in the oil analysis section"."""
    parts = [frozenset(stems(match[1])) - {"section", "chapter"} for match in _NAMED_PART.finditer(question)]
    return [part for part in parts if part and part != {"tabl"}]
