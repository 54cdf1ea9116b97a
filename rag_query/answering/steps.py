"""Answering a question through simpler ones: a few steps, or the same question put to each case."""

import re
from collections.abc import Callable
from dataclasses import replace

from rag_query.answering.decision import not_found
from rag_query.answering.inquiry import Inquiry, Request
from rag_query.answers import Answer
from rag_query.cases.case import Case, cases_of
from rag_query.filters import filter_documents
from rag_query.llm.conclusion import Finding, conclude
from rag_query.llm.understanding import Approach
from rag_store.errors import UsageError
from rag_store.language.text import counted

MAX_CASES = 20  # each costs a search and a call
_EARLIER_STEP = re.compile(r"#(\d)\b")


def answer_in_steps(approach: Approach, inquiry: Inquiry, ask: Callable[[Request], Answer]) -> Answer | None:
    """Return the conclusion from the approach's simpler questions, which `ask` answers.

    Return None if the steps lead to none, so that the question can still be tried whole.
    """
    findings = _take_steps(approach.steps, inquiry, ask)
    cases = _cases_to_examine(inquiry) if approach.each_case else []
    for case in cases[:MAX_CASES] if approach.each_case else []:
        if inquiry.llm:
            question = _filled_in(approach.each_case or "", findings)
            inquiry.progress.announce(f"{case.name}: {question}")
            held = replace(inquiry.request.filters, doc_ids=case.doc_ids)
            findings.append(
                Finding(case.name, _attempt(replace(inquiry.request, question=question, filters=held, scope=()), ask))
            )
    inquiry.progress.route += [f"step: {found.label} {found.answer.value or found.answer.status}" for found in findings]
    is_answered = any(finding.answer.status == "answered" for finding in findings)
    answer = conclude(inquiry.intent, findings, inquiry.llm, inquiry.kit) if inquiry.llm and is_answered else None
    if not cases or not inquiry.llm:
        return answer
    answer = answer or not_found("summary", "No case that was examined settles this.")
    return answer.model_copy(
        update={"notes": [_count_note(findings[len(approach.steps) :], len(cases)), *answer.notes]}
    )


def _take_steps(steps: tuple[str, ...], inquiry: Inquiry, ask: Callable[[Request], Answer]) -> list[Finding]:
    """Return each step's answer. A step keeps the question's filters, and its cases unless it names another."""
    scope = inquiry.intent.scope
    findings: list[Finding] = []
    cases = scope.likely_cases if scope.is_named or scope.is_described else ()
    for number, step in enumerate(steps, start=1):
        question = _filled_in(step, findings)
        inquiry.progress.announce(f"Step {number} of {len(steps)}: {question}")
        findings.append(Finding(question, _attempt(replace(inquiry.request, question=question, scope=cases), ask)))
    return findings


def _attempt(request: Request, ask: Callable[[Request], Answer]) -> Answer:
    """Return the answer to a question of the LLM's. That it is empty or too long is no fault of the user's."""
    try:
        return ask(replace(request, previous=None))
    except UsageError as error:
        return not_found("needle", str(error))


def _filled_in(question: str, findings: list[Finding]) -> str:
    """Return the question with the value of each earlier step that it refers to, as #1."""
    values = {str(number): finding.answer.value for number, finding in enumerate(findings, start=1)}
    return _EARLIER_STEP.sub(lambda mark: values.get(mark[1]) or mark[0], question)


def _cases_to_examine(inquiry: Inquiry) -> list[Case]:
    """Return the cases that the question allows, those with the best passages first.

    One that it names alone is the yardstick for the rest, as in "Which cases ran longer than BF-2211?"
    """
    cases = cases_of(inquiry.intent.scope.allowed)
    if len(cases) == 1:
        cases = cases_of(filter_documents(inquiry.request.filters, inquiry.kit.catalog))
    ranked = [scored.passage.doc_id for scored in inquiry.retrieved]
    return sorted(
        cases,
        key=lambda case: next((rank for rank, doc_id in enumerate(ranked) if doc_id in case.doc_ids), len(ranked)),
    )


def _count_note(findings: list[Finding], in_scope: int) -> str:
    """Return how many cases were examined, and which of them gave no answer."""
    silent = [finding.label for finding in findings if finding.answer.status != "answered"]
    return (
        f"Examined: {len(findings)} of {counted(in_scope, 'case')}."
        + " Add a filter to reach the rest." * (len(findings) < in_scope)
        + f" Nothing was found in: {', '.join(silent)}." * bool(silent)
    )
