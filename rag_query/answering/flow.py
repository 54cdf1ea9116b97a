"""Takes one question from its text to its answer."""

from dataclasses import replace

from rag_query.analysis import Intent, parse_question
from rag_query.answering.decision import not_found
from rag_query.answering.inquiry import Inquiry, Request
from rag_query.answering.router import route, route_to_cases
from rag_query.answering.steps import answer_in_steps
from rag_query.answering.unread import unread_notes
from rag_query.answers import Answer, Context, Trace
from rag_query.cases.case import Case, whole_cases
from rag_query.correction_notes import with_corrections
from rag_query.filters import Filters, describe_filters
from rag_query.llm.consultant import Consultant, consultant_for
from rag_query.llm.understanding import Approach, understand
from rag_query.progress import OnStep, Progress
from rag_query.retrieval.hybrid import CONTEXTS, evidence_first, retrieve
from rag_query.toolkit import Toolkit

MAX_CASES_DISCUSSED = 10


def answer_question(request: Request, kit: Toolkit, on_step: OnStep | None = None) -> Answer:
    """Return the answer to a question: parse it, retrieve passages, route it to the agents and apply corrections."""
    progress = Progress(on_step)
    with progress.timed("analysis"):
        intent = parse_question(request.question, request.filters, kit, request.scope, request.previous)
        consultant = None if intent.scope.refusal else consultant_for(kit, progress)
        approach = _approach_to(intent, request, consultant, kit)
    with progress.timed("retrieval"):
        inquiry = _inquiry(request, approach.intent, kit, progress, consultant)
    with progress.timed("agents"):
        answer = _answer(inquiry, approach)
    with progress.timed("contexts"):
        ordered = evidence_first(answer, inquiry.retrieved, inquiry.intent, kit)
        contexts = [Context.of(scored.passage, scored.score) for scored in ordered[:CONTEXTS]]
    intent = inquiry.intent
    cases = _cases_of_answer(answer, intent, kit)
    changes_subject = intent.form != "precedents" and not approach.each_case and 0 < len(cases) <= MAX_CASES_DISCUSSED
    notes = [*answer.notes, *_notes(answer, intent, request.filters, cases, kit), *progress.notes]
    return answer.model_copy(
        update={
            "question": request.question,
            "focus": intent.focus,
            "cases": [case.name for case in cases] or answer.cases,
            "contexts": contexts,
            "notes": list(dict.fromkeys(notes)),
            "seconds": round(sum(progress.timings.values()), 3),
            "scope": [case.key for case in cases] if changes_subject else list(request.scope),
            "explain": _trace(inquiry) if request.explain else None,
        }
    )


def _approach_to(intent: Intent, request: Request, consultant: Consultant | None, kit: Toolkit) -> Approach:
    """Return the intent as the LLM completes it, if there is one that passed the exam. The scope stays as it was parsed."""
    if request.agent or not consultant or not consultant.grade.has_passed:
        return Approach(intent)
    approach = understand(intent, request.previous, consultant)
    if not approach.standalone:
        return approach
    restated = parse_question(approach.standalone, request.filters, kit, request.scope)
    return replace(approach, intent=replace(restated, scope=intent.scope, forms=approach.intent.forms))


def _inquiry(
    request: Request, intent: Intent, kit: Toolkit, progress: Progress, consultant: Consultant | None
) -> Inquiry:
    if consultant:
        progress.announce("Searching the reports")
    return Inquiry(request, intent, [] if intent.scope.refusal else retrieve(intent, kit), kit, progress, consultant)


def _answer(inquiry: Inquiry, approach: Approach) -> Answer:
    """Return the answer of the first way that gives one: a refusal, the cases' records, steps, or the agents."""
    intent, agent = inquiry.intent, inquiry.request.agent
    if intent.scope.refusal:
        return not_found(agent or "needle", intent.scope.refusal)
    answer = None if agent else route_to_cases(inquiry)
    if not answer and (approach.steps or approach.each_case):
        answer = answer_in_steps(approach, inquiry, lambda step: _answer_step(step, inquiry))
    return with_corrections(answer or route(inquiry), inquiry.kit.catalog, is_by_metadata=intent.scope.is_named)


def _answer_step(step: Request, whole: Inquiry) -> Answer:
    """Return the answer to one of the simpler questions that the LLM made of a question. Each asks for a fact."""
    intent = parse_question(step.question, step.filters, whole.kit, step.scope)
    intent = replace(intent, forms={"yes_no" if intent.form == "yes_no" else "fact": 1.0})
    inquiry = _inquiry(step, intent, whole.kit, whole.progress, whole.consultant)
    answer = _answer(inquiry, Approach(intent))
    return answer.model_copy(update={"cases": [case.name for case in _cases_of_answer(answer, intent, whole.kit)]})


def _trace(inquiry: Inquiry) -> Trace:
    scope, progress = inquiry.intent.scope, inquiry.progress
    is_narrowed = len(scope.answering) < len(inquiry.kit.catalog.live)
    return Trace(
        focus=inquiry.intent.focus,
        searched=len(scope.allowed),
        likely=[document.file for document in scope.answering] if is_narrowed else [],
        firm=scope.is_firm,
        exact_terms=list(inquiry.intent.exact_terms),
        follow_ups=progress.follow_ups,
        scores={scored.passage.chunk_id: round(scored.score, 2) for scored in inquiry.retrieved},
        route=progress.route,
        timings=progress.timings,
        llm=inquiry.consultant.llm.usage if inquiry.consultant else None,
    )


def _cases_of_answer(answer: Answer, intent: Intent, kit: Toolkit) -> list[Case]:
    """Return the cases that the answer cites or, failing that, those that the question was held to."""
    scope, cited = intent.scope, {citation.doc_id for citation in answer.citations}
    is_held = (scope.is_firm or scope.is_named) and not scope.refusal and answer.status != "ambiguous"
    documents = [document for document in kit.catalog.live.values() if document.doc_id in cited]
    return whole_cases(documents or (scope.answering if is_held else []), kit.catalog)


def _notes(answer: Answer, intent: Intent, filters: Filters, cases: list[Case], kit: Toolkit) -> list[str]:
    """Return notes on the words that were respelt and, where nothing was found, on what was not searched or read."""
    notes = [f"Read “{typed}” as “{meant}”." for typed, meant in intent.respellings.items()]
    if answer.status != "not_found" or intent.scope.refusal:
        return notes
    if limits := describe_filters(filters):
        notes.append(f"Only reports that pass the filters were searched ({limits}). Drop one to search more widely.")
    elif intent.scope.is_named and 0 < len(cases) <= MAX_CASES_DISCUSSED:
        names = ", ".join(case.name for case in cases)
        notes.append(f"Only {names} was searched. Name another case, or leave this one out, to search more widely.")
    searched = [document for case in cases for document in case.documents] or intent.scope.answering
    is_narrow = len(searched) <= MAX_CASES_DISCUSSED or 0 < len(cases) <= MAX_CASES_DISCUSSED
    return notes + (unread_notes(searched, kit.catalog) if is_narrow else [])
