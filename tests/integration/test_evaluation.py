import json
import random

import pytest
from support.judging import judged
from support.processes import free_port

from faultbook.cli.demo import SAMPLE_QUESTIONS
from rag_query.evaluation.faithfulness import faithfulness
from rag_query.evaluation.questions import read_questions
from rag_query.evaluation.scoring import score_answers
from rag_store.errors import UsageError
from rag_store.models.nli import Nli
from rag_store.workspace.evaluations import TARGETS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def answered(demo):
    questions = read_questions(SAMPLE_QUESTIONS, demo.documents())
    return questions, [demo.ask(question.question) for question in questions]


def verdicts(evaluation):
    return {score.name: score.verdict for score in evaluation.scores if score.target}


def test_the_samples_meet_every_target(demo, answered):
    questions, _ = answered
    assert len(questions) >= 40
    assert 2 * sum(question.kind == "table" for question in questions) >= len(questions)
    assert verdicts(score_answers(*answered, demo.workspace)) == dict.fromkeys(TARGETS, "met")


@pytest.mark.parametrize(
    ("fields", "falling"),
    [
        (["status", "answer", "value", "citations", "sql"], ["faithfulness", "table_accuracy", "answer_correctness"]),
        (["contexts"], ["context_precision", "context_recall"]),
    ],
)
def test_shuffling_makes_the_metrics_fail(demo, answered, fields, falling):
    questions, answers = answered
    others = random.Random(1).sample(answers, len(answers))
    mixed = [
        own.model_copy(update={name: getattr(other, name) for name in fields})
        for own, other in zip(answers, others, strict=True)
    ]
    evaluation = score_answers(questions, mixed, demo.workspace)
    assert not evaluation.passed
    assert [
        score.name for score in evaluation.scores if score.name in falling and score.value >= (score.target or 0.5)
    ] == []


@pytest.mark.parametrize(
    ("claim", "score"),
    [
        ("The shaft voltage peaked at 38 V.", 1),
        ("The peak shaft voltage was 83 V.", 0),
        ("The shaft voltage was never measured.", 0),
        ("The peak shaft voltage was 38 V. Lightning struck the roof.", 0.5),
    ],
)
def test_faithfulness_goes_by_meaning(demo, claim, score):
    answer = demo.ask("What voltage was measured on the shaft?").model_copy(update={"answer": claim, "value": None})
    assert faithfulness(answer, Nli(demo.workspace.settings), demo.workspace) == score


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "question,answer,file,page\nWhy?,Wear,gear-wear-GW-2305.pdf,2", "line 2: There is no document"),
        ("a.csv", "question,answer,file,page\nWhy?,Wear,gear-wear-GW-2304.pdf,ii", "line 2: 'ii' is not a page"),
        ("a.csv", "question,answer\nWhy?,", "line 2: it has no answer"),
        ("a.csv", 'question,answer\nWhy?,"Wear\nWhen?,June\n', "quotation mark is not closed"),
        ("a.csv", "Why?,Wear", "no header row"),
        ("a.jsonl", json.dumps({"question": "Why?", "answers": "Wear"}), "line 1: answers"),
        ("a.jsonl", "\n{oops", "line 2"),
        ("a.jsonl", " ", "has no question"),
    ],
)
def test_a_faulty_file_is_refused_with_the_line_and_the_cause(demo, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=cause):
        read_questions(tmp_path / name, demo.documents())


def test_a_judge_that_is_away_measures_nothing_and_passes_nothing(demo, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    evaluation = judged(demo, "away")
    assert (evaluation.passed, verdicts(evaluation)) == (False, dict.fromkeys(TARGETS, "not measured"))
