import json
import random
import subprocess
import sys

import dagster as dg
import pytest
from helpers import SMALL_LLM, faultbook, json_lines
from processes import free_port

from faultbook.cli.demo import SAMPLE_QUESTIONS
from rag_query import Library
from rag_query.evaluation import metrics
from rag_query.evaluation.faithfulness import faithfulness
from rag_query.evaluation.marking import is_same_value
from rag_query.evaluation.questions import read_questions
from rag_query.evaluation.scoring import score_answers
from rag_store.errors import UsageError
from rag_store.models.nli import Nli
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import TARGETS

SHEET = (
    "Our questions\r\nQuestion;Expected answer;File;Page\r\n"
    "What voltage was measured on the shaft?;38 V|38 volts;bearing-fluting-BF-2211;p. 8\r\n;;;\r\n"
    "What was the dedendum wear on tooth 10?;0,999 mm;GEAR-WEAR-GW-2304.PDF;6-7\r\n"
    "What did the new gearbox cost?;Not found;;\r\n"
)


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
    assert [one.name for one in evaluation.scores if one.name in falling and one.value >= (one.target or 0.5)] == []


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
    ("given", "expected", "is_right"),
    [
        ("451 µm", "0.451 mm", True),
        ("319.17 µm", "319.2", True),
        ("up to 14 µm", "14 µm", True),
        ("3", "three", True),
        ("2022-08-22", "22 August 2022", True),
        ("electrical erosion", "The bearing failed by electrical erosion.", True),
        ("451 mm", "451 µm", False),
        ("12.39 mm", "12.38 mm", False),
        ("-5 °C", "5 °C", False),
        ("7, 10", "7", False),
        ("BRG-6316", "BRG-6319", False),
        ("Non-drive end", "Drive end", False),
    ],
)
def test_marking(given, expected, is_right):
    assert is_same_value(given, expected) == is_right


def test_the_command_keeps_its_scores_fails_below_a_target_and_reaches_no_network(demo_copy, tmp_path, monkeypatch):
    (tmp_path / "ours.csv").write_text(SHEET, encoding="utf-16")
    Nli(Workspace.open(demo_copy).settings)  # its first use downloads it
    monkeypatch.setenv("OPENAI_API_KEY", "left-in-the-environment")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    refusing_sockets = (
        "import os, sys; from rag_assets.cli.main import main\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(99)); main()"
    )
    command = [sys.executable, "-c", refusing_sockets, "eval", tmp_path / "ours.csv", "--home", demo_copy]
    first = subprocess.run(command, capture_output=True, text=True)
    assert (first.returncode, "tooth 10" in first.stdout.partition("worst")[2]) == (1, True), first.stderr

    second = faultbook("eval", tmp_path / "ours.csv", "--json", home=demo_copy)
    [result] = json_lines(second)
    assert {
        one["name"]: (one["value"], one["previous"])
        for one in result["scores"]
        if "acc" in one["name"] or "corr" in one["name"]
    } == {"table_accuracy": (0, 0), "answer_correctness": (0.6667, 0.6667)}
    assert (result["worst"], len(Library(demo_copy).evaluations())) == (["line 5"], 2)
    with dg.DagsterInstance.from_config(str(demo_copy)) as instance:
        run = instance.get_runs(limit=1)[0]
        events = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = [entry.dagster_event.event_specific_data for entry in events]
    passed = {check.check_name: check.passed for check in checks}
    assert passed == {one["name"]: one["verdict"] == "met" for one in result["scores"] if one["name"] in TARGETS}
    assert (passed["faithfulness"], passed["table_accuracy"]) == (True, False)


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


def judged(demo, answered, model, contexts):
    questions, answers = answered
    short = [one.model_copy(update={"text": one.text[:200]}) for one in answers[0].contexts[:contexts]]
    workspace = Workspace.open(demo.workspace.home, judge_model=model, llm_seconds=600)
    return score_answers(questions[:1], [answers[0].model_copy(update={"contexts": short})], workspace)


def test_a_judge_that_is_away_measures_nothing_and_passes_nothing(demo, answered, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    evaluation = judged(demo, answered, "away", 1)
    assert (evaluation.passed, verdicts(evaluation)) == (False, dict.fromkeys(TARGETS, "not measured"))


def test_a_real_judge_is_reached_for_every_metric(demo, answered, small_llm_url, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", small_llm_url)
    monkeypatch.setattr(metrics, "JUDGE_TOKENS", 24)
    [marked] = judged(demo, answered, SMALL_LLM, 1).questions
    assert len(marked.scores) + len(marked.errors) == 5
    assert [cause for cause in marked.errors.values() if "Error" in cause or "chat completion" in cause] == []
