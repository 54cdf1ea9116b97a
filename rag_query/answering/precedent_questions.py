"""Questions that ask which cases found something, answered as precedents."""

import re

from rag_query.analysis import Query
from rag_query.answers import Answer, Citation
from rag_query.cases.case import Case, case_or_none, cases_of
from rag_query.cases.precedents import Precedent, Precedents, modes_meant, precedents_for, precedents_like
from rag_query.citations import marks
from rag_query.toolkit import Toolkit
from rag_store.language.negation import RULING_OUT
from rag_store.language.text import stems
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import FOUND

_CASES = r"(?:cases|failures|incidents|accidents|investigations|reports)"
ASKS_FOR_PRECEDENTS = re.compile(
    rf"(?i)^(?:in )?(?:which|what|how many|list|show(?: me)?|find|are there(?: any)?|any)(?: of)?(?: all)?(?: the| our)?"
    rf"(?: other| earlier| previous| past| similar)? {_CASES}\b(?! (?:of|in) (?:the|this) (?:report|case))"
    r"|^(?:have|did) we (?:ever )?(?:seen?|had|have)\b|\bprecedents?\b"
)
_LIKE_THIS_ONE = re.compile(
    r"(?i)\b(?:like|similar to|resembl\w+) (?P<other>.+?)[?.]?$|\b(?:this|that|it) before\b|\bsimilar\b"
)
_ASKING = frozenset(
    stems(
        "which list show find any cases failures incidents accidents investigations reports involve involved concern "
        "had seen ever before precedents caused due failed fail suffered earlier previous past similar found confirmed"
    )
)


def answer_precedents(query: Query, discussed: list[Case], kit: Toolkit) -> Answer | None:
    """None unless the question names a mode, a part or a case to be like, and little else that facts could not test."""
    model = _case_to_be_like(query.question, discussed, kit)
    rest = RULING_OUT.sub(" ", ASKS_FOR_PRECEDENTS.sub(" ", query.question))
    if model and not modes_meant(rest, load_vocabulary(kit.workspace.settings.vocabulary_file)):
        result = precedents_like(model, cases_of(kit.catalog.live.values()), kit)
    else:
        result = precedents_for(f"{rest} failure", cases_of(query.allowed), kit)
        names_only_parts = result.parts and set(stems(rest)) - _ASKING <= set(stems(" ".join(result.parts)))
        if not result.modes and not names_only_parts:
            return None
    return _worded(result, query.question, is_any_part=bool(model) or not result.parts)


def _case_to_be_like(question: str, discussed: list[Case], kit: Toolkit) -> Case | None:
    if not (like := _LIKE_THIS_ONE.search(question)):
        return None
    named = case_or_none(like["other"], kit.catalog) if like["other"] else None
    return named or next(iter(discussed), None)


def _worded(result: Precedents, question: str, *, is_any_part: bool) -> Answer:
    fitting = [one for one in result.cases if one.certainty in FOUND or not result.modes]
    if RULING_OUT.search(question):
        verb, matching, apart = "ruled out", result.ruled_out, {}
    else:
        verb, matching = "found", [one for one in fitting if is_any_part or one.has_the_part]
        others = [one for one in fitting if result.modes and one not in matching]
        apart = {"Of another part": others, "Ruled out in": result.ruled_out}
    subject = next(iter(result.modes + result.parts), "like it")
    citations: list[Citation] = []
    lines = [f"{len(matching)} of the {result.searched} case(s) searched {verb}: {subject}."]
    lines += [_line(one, citations) for one in matching]
    for heading, cases in apart.items():
        if cases:
            lines += [f"{heading}:", *(_line(one, citations) for one in cases)]
    notes = [note for cases in (matching, *apart.values()) for one in cases for note in one.notes] + result.notes
    if mentions := [one.case for one in result.cases if one not in fitting]:
        notes.append(f"Only mentioned in: {', '.join(mentions)}.")
    # Mentions rank last, so once they appear no finding has been cut off.
    if is_cut := result.matching > len(result.cases) and not mentions:
        notes.append(f"Only the best {len(result.cases)} are shown; see `faultbook precedents --limit`.")
    is_a_count = question.lower().startswith("how many") and not is_cut
    value = str(len(matching)) if is_a_count else ", ".join(one.case for one in matching)
    return Answer(
        agent="summary",
        status="answered" if matching else "not_found",
        answer="\n".join(lines),
        value=value if matching else None,
        citations=citations,
        notes=notes,
    )


def _line(one: Precedent, citations: list[Citation]) -> str:
    name = f"{one.case} ({one.file})" if one.case != one.file else one.file
    return f"{name}: {f'{one.component}. ' if one.component else ''}{one.finding}.{marks(citations, one.citations)}"
