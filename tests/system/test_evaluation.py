import subprocess
import sys

import dagster as dg
from support.helpers import invoke, json_lines

from rag_query import Library
from rag_store.models.nli import Nli
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import TARGETS

SHEET = (
    "Our questions\r\nQuestion;Expected answer;File;Page\r\n"
    "What voltage was measured on the shaft?;38 V|38 volts;bearing-fluting-BF-2211;p. 8\r\n;;;\r\n"
    "What was the dedendum wear on tooth 10?;0,999 mm;GEAR-WEAR-GW-2304.PDF;6-7\r\n"
    "What did the new gearbox cost?;Not found;;\r\n"
)


def test_the_command_keeps_its_scores_fails_below_a_target_and_reaches_no_network(demo_copy, tmp_path, monkeypatch):
    (tmp_path / "ours.csv").write_text(SHEET, encoding="utf-16")
    Nli(Workspace.open(demo_copy).settings)  # its first use downloads it
    monkeypatch.setenv("OPENAI_API_KEY", "left-in-the-environment")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    refusing_sockets = (
        "import os, sys; from faultbook.cli.main import main\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(99)); main()"
    )
    command = [sys.executable, "-c", refusing_sockets, "eval", tmp_path / "ours.csv", "--home", demo_copy]
    first = subprocess.run(command, capture_output=True, text=True)
    assert (first.returncode, "tooth 10" in first.stdout.partition("worst")[2]) == (1, True), first.stderr

    second = invoke("eval", tmp_path / "ours.csv", "--json", home=demo_copy)
    [result] = json_lines(second)
    assert {
        score["name"]: (score["value"], score["previous"])
        for score in result["scores"]
        if "acc" in score["name"] or "corr" in score["name"]
    } == {"table_accuracy": (0, 0), "answer_correctness": (0.6667, 0.6667)}
    assert (result["worst"], len(Library(demo_copy).evaluations())) == (["line 5"], 2)
    with dg.DagsterInstance.from_config(str(demo_copy)) as instance:
        run = instance.get_runs(limit=1)[0]
        events = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = [entry.dagster_event.event_specific_data for entry in events]
    passed = {check.check_name: check.passed for check in checks}
    assert passed == {
        score["name"]: score["verdict"] == "met" for score in result["scores"] if score["name"] in TARGETS
    }
    assert (passed["faithfulness"], passed["table_accuracy"]) == (True, False)
