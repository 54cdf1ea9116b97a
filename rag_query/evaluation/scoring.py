"""From a question file to its kept scores."""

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
from rag_query.library import Library
from rag_store.models.chat import LlmFailed
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import TARGETS, Evaluation, Marked, Score, keep, kept

WORST = 10

log = logging.getLogger("faultbook")


def evaluate(library: Library, path: Path) -> Evaluation:
    questions, answers = read_questions(path, library.documents()), []
    for done, question in enumerate(questions, start=1):
        answers.append(library.ask(question.question))
        if done % 20 == 0:
            log.warning("Answered %d of %d", done, len(questions))
    kinds = [_with_kind(question, answer, library) for question, answer in zip(questions, answers, strict=True)]
    evaluation = score_answers(kinds, answers, library.workspace, path.name)
    keep(evaluation, library.workspace)
    return evaluation


def _with_kind(question: Question, answer: Answer, library: Library) -> Question:
    """With no kind given, a table question is one that the Table agent took, or whose answer only a table holds."""
    if question.kind:
        return question
    holders = [
        chunk
        for place in question.evidence
        for chunk in library.chunks(place.file)
        if (not place.page or place.page in chunk.pages) and any(mentions(chunk.text, one) for one in question.answers)
    ]
    is_in_prose = any(not chunk.table_id for chunk in holders)
    is_table = answer.agent == "table" or (not is_in_prose and (holders or _is_a_cell(question, library)))
    return question.model_copy(update={"kind": "table"}) if is_table else question


def _is_a_cell(question: Question, library: Library) -> bool:
    """A cell's unit may stand in its header."""
    cells = (
        cell
        for place in question.evidence
        for table in library.tables(place.file)
        for cell in table.cells
        if cell.number is not None and place.page in (None, cell.page)
    )
    return any(is_same_value(cell.text, one) for cell in cells for one in question.answers)


def score_answers(
    questions: Sequence[Question], answers: Sequence[Answer], workspace: Workspace, file: str = ""
) -> Evaluation:
    started, metrics = datetime.now(UTC), metrics_for(workspace)
    with ThreadPoolExecutor(1) as own_thread:  # the caller's, in a notebook say, may already run an event loop
        marked = [
            own_thread.submit(asyncio.run, _marked(question, answer, metrics)).result()
            for question, answer in zip(questions, answers, strict=True)
        ]
    digest = hashlib.sha256("".join(one.model_dump_json(exclude={"kind"}) for one in questions).encode()).hexdigest()[
        :16
    ]
    earlier = {
        (score.name, score.method): score.value
        for one in kept(workspace)
        if one.digest == digest
        for score in one.scores
    }
    scores = [
        _score(name, metric.method, marked, earlier.get((name, metric.method))) for name, metric in metrics.items()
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
        worst=[one.id for one in sorted(marked, key=_loss, reverse=True)[:WORST] if _loss(one) >= 0.5],
        questions=marked,
    )


async def _marked(question: Question, answer: Answer, metrics: dict[str, Metric]) -> Marked:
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
    own = question.model_dump(include={"id", "question", "kind"})
    return Marked(
        **own,
        expected=expected,
        status=answer.status,
        given=answer.value or answer.answer,
        scores=scores,
        errors=errors,
    )


def _score(name: str, method: str, marked: list[Marked], previous: float | None) -> Score:
    values, errors = (
        [one.scores[name] for one in marked if name in one.scores],
        sum(name in one.errors for one in marked),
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


def _loss(marked: Marked) -> float:
    """A wrong answer is worse than none, and either is worse than a weak ranking."""
    weights = {
        "answer_correctness": 3 if marked.status == "answered" else 2,
        "faithfulness": 1,
        "context_recall": 1,
        "context_precision": 0.4,
    }
    return sum(weight * (1 - marked.scores.get(name, 1)) for name, weight in weights.items())
