"""Answers the questions of a file, scores the answers and stores the evaluation."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from math import isnan
from pathlib import Path

from rag_query.answers import Answer
from rag_query.evaluation.marking import is_same_value, mentions
from rag_query.evaluation.metrics import Metric, metrics_for
from rag_query.evaluation.questions import Question, read_questions
from rag_query.evaluation.reported import accepted_feedback, as_question, ask_again
from rag_query.library import Library
from rag_store.models.chat import LlmFailed
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import (
    TARGETS,
    Evaluation,
    Score,
    ScoredQuestion,
    load_evaluations,
    save_evaluation,
)

WORST = 10

log = logging.getLogger("faultbook")


def evaluate(library: Library, path: Path | None = None) -> Evaluation:
    """Ask the library each question in the file, or else each accepted report's. Store and return the evaluation."""
    if path:
        questions = read_questions(path, library.documents())
        asked = (library.ask(question.question) for question in questions)
    else:
        reports = accepted_feedback(library)
        questions, asked = list(map(as_question, reports)), (ask_again(report, library) for report in reports)
    answers = []
    for done, answer in enumerate(asked, start=1):
        answers.append(answer)
        if done % 20 == 0:
            log.warning("Answered %d of %d", done, len(questions))
    classified = [_with_kind(question, answer, library) for question, answer in zip(questions, answers, strict=True)]
    evaluation = score_answers(classified, answers, library.workspace, path.name if path else "Accepted feedback")
    save_evaluation(evaluation, library.workspace)
    return evaluation


def _with_kind(question: Question, answer: Answer, library: Library) -> Question:
    """Return the question, marked as a table question if it has no kind and turns out to be one.

    A table question is one that the Table agent took, or whose answer only a table holds.
    """
    if question.kind:
        return question
    answer_chunks = [
        chunk
        for place in question.evidence
        for chunk in library.chunks(place.file)
        if (not place.page or place.page in chunk.pages)
        and any(mentions(chunk.text, expected) for expected in question.answers)
    ]
    is_in_prose = any(not chunk.table_id for chunk in answer_chunks)
    is_table = answer.agent == "table" or (not is_in_prose and (answer_chunks or _is_a_cell(question, library)))
    return question.model_copy(update={"kind": "table"}) if is_table else question


def _is_a_cell(question: Question, library: Library) -> bool:
    """Return whether an expected answer equals a numeric cell in the files and pages that `question.evidence` names.

    Values are compared rather than texts, since a cell's unit may be in its header.
    """
    cells = (
        cell
        for place in question.evidence
        for table in library.tables(place.file)
        for cell in table.cells
        if cell.number is not None and place.page in (None, cell.page)
    )
    return any(is_same_value(cell.text, expected) for cell in cells for expected in question.answers)


def score_answers(
    questions: Sequence[Question], answers: Sequence[Answer], workspace: Workspace, file: str = ""
) -> Evaluation:
    """Score each answer against the question at its position, and return the evaluation without storing it.

    It includes the previous scores for the same questions. `file` is the question file's name, and is only recorded.
    """
    started, metrics = datetime.now(UTC), metrics_for(workspace)
    with ThreadPoolExecutor(1) as executor:  # the caller's thread may already run an event loop, as in a notebook
        marked = [
            executor.submit(asyncio.run, _mark_answer(question, answer, metrics)).result()
            for question, answer in zip(questions, answers, strict=True)
        ]
    digest = hashlib.sha256(
        "".join(question.model_dump_json(exclude={"kind"}) for question in questions).encode()
    ).hexdigest()[:16]
    previous_scores = {
        (score.name, score.method): score.value
        for evaluation in load_evaluations(workspace)
        if evaluation.digest == digest
        for score in evaluation.scores
    }
    scores = [
        _overall_score(name, metric.method, marked, previous_scores.get((name, metric.method)))
        for name, metric in metrics.items()
    ]
    gates = [score for score in scores if score.target and (score.count or score.errors)]
    return Evaluation(
        started=started,
        file=file,
        digest=digest,
        llm_model=workspace.settings.llm_model,
        judge_model=workspace.settings.judge_model,
        passed=bool(gates) and all(score.verdict == "met" for score in gates),
        scores=scores,
        worst=[result.id for result in sorted(marked, key=_loss, reverse=True)[:WORST] if _loss(result) >= 0.5],
        questions=marked,
    )


async def _mark_answer(question: Question, answer: Answer, metrics: dict[str, Metric]) -> ScoredQuestion:
    """Return one answer's score on each metric that applies, and an error for each on which the judge failed."""
    scores, errors = {}, {}
    for name, metric in metrics.items():
        try:
            score = await metric.score(question, answer)
        except LlmFailed as error:
            errors[name] = f"the judge failed: {error}"
            continue
        if score is not None and isnan(score):
            errors[name] = "the judge gave no verdict"
        elif score is not None:
            scores[name] = round(score, 4)
    expected = "not found" if question.kind == "unanswerable" else question.expected
    question_fields = question.model_dump(include={"id", "question", "kind"})
    return ScoredQuestion(
        **question_fields,
        expected=expected,
        status=answer.status,
        given=answer.value or answer.answer,
        scores=scores,
        errors=errors,
    )


def _overall_score(name: str, method: str, marked: list[ScoredQuestion], previous: float | None) -> Score:
    """Return the mean of the metric `name` over the marked questions, with a verdict on whether it meets its target.

    A judge's error is left out of the mean, but counts as 0 for the verdict. `method` (how the metric is measured) and
    `previous` (its earlier mean) are only recorded.
    """
    values, errors = (
        [result.scores[name] for result in marked if name in result.scores],
        sum(name in result.errors for result in marked),
    )
    target = TARGETS.get(name)
    is_met = bool(values and target and round(sum(values) / (len(values) + errors), 4) >= target)
    return Score(
        name=name,
        method=method,
        value=round(sum(values) / len(values), 4) if values else None,
        count=len(values),
        errors=errors,
        target=target,
        verdict="not measured" if not values else "measured" if not target else "met" if is_met else "below",
        previous=previous,
    )


def _loss(marked: ScoredQuestion) -> float:
    """Return how badly a question did. A wrong answer is worse than none, and either is worse than a weak ranking."""
    weights = {
        "answer_correctness": 3 if marked.status == "answered" else 2,
        "faithfulness": 1,
        "context_recall": 1,
        "context_precision": 0.4,
    }
    return sum(weight * (1 - marked.scores.get(name, 1)) for name, weight in weights.items())
