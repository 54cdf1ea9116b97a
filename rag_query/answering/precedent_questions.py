"""Answers questions that ask which cases found something, by searching for precedents."""

import re

from rag_query.analysis import Intent
from rag_query.answers import Answer, Citation
from rag_query.cases.case import Case, case_or_none, cases_of
from rag_query.cases.precedents import LIMIT, Precedent, Precedents, precedents_for, precedents_like
from rag_query.cases.record import unreviewed_notes
from rag_query.cases.resemblance import modes_meant
from rag_query.citations import add_citations
from rag_query.toolkit import Toolkit
from rag_store.language.negation import RULING_OUT
from rag_store.language.text import counted, stems
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import FOUND_CERTAINTIES

_CASES = r"(?:cases|failures|incidents|accidents|investigations|reports)"
_OPENING = re.compile(
    rf"(?i)^(?:in )?(?:which|what|how many|list|show(?: me)?|find|are there(?: any)?|any)(?: of)?(?: all)?(?: the| our)?"
    rf"(?: other| earlier| previous| past| similar)? {_CASES}\b(?! (?:of|in) (?:the|this) (?:report|case))"
    r"|^(?:have|did) we (?:ever )?(?:seen?|had|have)\b|\bprecedents?\b"
)
_LIKE_THIS_ONE = re.compile(
    r"(?i)\b(?:like|similar to|resembl\w+) (?P<other>.+?)[?.]?$|\b(?:this|that|it) before\b|\bsimilar\b"
)
_QUESTION_STEMS = frozenset(
    stems(
        "which list show find any cases failures incidents accidents investigations reports involve involved concern "
        "had seen ever before precedents caused due failed fail suffered earlier previous past similar found confirmed"
    )
)


def answer_precedents(intent: Intent, discussed: list[Case], kit: Toolkit) -> Answer | None:
    """Return an answer that lists the matching cases.

    Return None unless the question names a failure mode, a case to resemble, or parts and nothing else that the case
    facts could not test.
    """
    reference_case = _reference_case(intent.question, discussed, kit)
    subject = RULING_OUT.sub(" ", _OPENING.sub(" ", intent.question))
    if reference_case and not modes_meant(subject, load_vocabulary(kit.workspace.settings.vocabulary_file)):
        result = precedents_like(reference_case, cases_of(kit.catalog.live.values()), kit, limit=None)
    else:
        result = precedents_for(f"{subject} failure", cases_of(intent.scope.allowed), kit, limit=None)
        names_only_parts = result.parts and set(stems(subject)) - _QUESTION_STEMS <= set(stems(" ".join(result.parts)))
        if not result.modes and not names_only_parts:
            return None
    return _precedents_answer(result, intent.question, is_any_part=bool(reference_case) or not result.parts)


def _reference_case(question: str, discussed: list[Case], kit: Toolkit) -> Case | None:
    """Return the case that precedents should resemble: the one named, else the first under discussion, else None."""
    if not (match := _LIKE_THIS_ONE.search(question)):
        return None
    named_case = case_or_none(match["other"], kit.catalog) if match["other"] else None
    return named_case or next(iter(discussed), None)


def _precedents_answer(result: Precedents, question: str, *, is_any_part: bool) -> Answer:
    """Return the precedents as an answer, with those of another part and those ruled out under their own headings."""
    naming = [precedent for precedent in result.cases if precedent.mode in result.modes or not result.modes]
    fitting = [precedent for precedent in naming if precedent.certainty in FOUND_CERTAINTIES or not result.modes]
    if RULING_OUT.search(question):
        verb, matching, other_groups = "ruled out", result.ruled_out, {}
    else:
        verb, matching = "found", [precedent for precedent in fitting if is_any_part or precedent.has_the_part]
        others = [precedent for precedent in fitting if result.modes and not is_any_part and not precedent.has_the_part]
        other_groups = {"Of another part": others, "Ruled out in": result.ruled_out}
    subject = next(iter(result.modes + result.parts), "like it")
    citations: list[Citation] = []
    lines = [f"{len(matching)} of the {counted(result.searched, 'case')} searched {verb}: {subject}."]
    lines += [_precedent_line(precedent, citations) for precedent in matching[:LIMIT]]
    for heading, cases in other_groups.items():
        if cases:
            lines += [f"{heading}:", *(_precedent_line(precedent, citations) for precedent in cases[:LIMIT])]
    notes = [
        note for cases in (matching, *other_groups.values()) for precedent in cases for note in precedent.notes
    ] + result.notes
    if mentions := [
        precedent.case for precedent in naming if result.modes and precedent.certainty not in FOUND_CERTAINTIES
    ]:
        more = f", and {len(mentions) - LIMIT} more" if len(mentions) > LIMIT else ""
        notes.append(f"Only mentioned in: {', '.join(mentions[:LIMIT])}{more}.")
    if len(matching) > LIMIT:
        notes.append(f"Only the best {LIMIT} are shown.")
    notes += unreviewed_notes([precedent.review for precedent in matching])
    is_a_count = question.lower().startswith("how many")
    value = str(len(matching)) if is_a_count else ", ".join(precedent.case for precedent in matching)
    return Answer(
        agent="summary",
        status="answered" if matching else "not_found",
        answer="\n".join(lines),
        value=value if matching else None,
        citations=citations,
        notes=notes,
    )


def _precedent_line(match: Precedent, citations: list[Citation]) -> str:
    """Return the precedent's line of the answer, and append its citations to `citations`."""
    name = f"{match.case} ({match.file})" if match.case != match.file else match.file
    return f"{name}: {f'{match.component}. ' if match.component else ''}{match.finding}.{add_citations(citations, match.citations)}"
