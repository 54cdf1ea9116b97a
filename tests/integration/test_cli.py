import json

import pytest
from support.helpers import invoke, json_lines


def test_the_demo_shows_a_fact_a_calculation_a_refusal_and_a_precedent(demo_run):
    output = (demo_run / "printed.txt").read_text("utf-8")
    assert "3 added, 0 updated, 0 unchanged, 0 removed, 0 failed" in output
    fact, calculation, refusal, precedent = output.split("\n\nA ")[1:]
    assert ("5,870 hours" in fact, "avg(" in calculation.lower(), "BF-2211" in precedent) == (True, True, True)
    assert ["\n[1] " in shown for shown in (fact, calculation, refusal, precedent)] == [True, True, False, True]
    assert " serve --home " in precedent


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        (
            ["ask", "What voltage was measured on the shaft?"],
            "id question agent status answer value citations contexts sql seconds",
        ),
        (["search", "fluting"], "file doc_id pages text"),
        (["docs"], "file doc_id status reason pages case_id client_id incident_date checks"),
        (
            ["chunks", "lab-note-GW-2304.docx"],
            "file doc_id pages section_type text summary tokens keywords heading_path",
        ),
        (["tables"], "file doc_id table_id pages caption summary csv cells"),
        (["figures"], "file doc_id figure_id page caption mentions box png"),
        (["sql", "SELECT file, incident_date FROM documents"], "file incident_date"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_each_command_prints_text_or_json(demo_home, command, fields):
    records = json_lines(invoke(*command, "--json", home=demo_home))
    assert all(set(fields.split()) <= record.keys() for record in records)
    first = records[0]["citations"][0] if command[0] == "ask" else records[0]
    assert first["file"] in invoke(*command, home=demo_home).stdout


def test_a_batch_answers_each_good_line_and_names_each_bad_one(demo_home, tmp_path):
    lines = [
        json.dumps({"id": "a", "question": "What voltage was measured on the shaft?"}),
        "",
        "oops",
        json.dumps({"id": 7, "question": "What failed in XY-999?"}),
    ]
    (tmp_path / "questions.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    result = invoke("ask", "--batch", tmp_path / "questions.jsonl", "--json", home=demo_home)
    assert [(answer["id"], answer["status"]) for answer in json_lines(result)] == [("a", "answered"), (7, "not_found")]
    assert (result.returncode, "line 3: not JSON" in result.stderr) == (1, True)


def test_an_empty_workspace_says_how_to_fill_it(home):
    result = invoke("ask", "What failed?", home=home)
    assert (result.returncode, "faultbook ingest" in result.stderr, home.exists()) == (1, True, False)


@pytest.mark.parametrize(
    "command", [["ask"], ["ask", "Why?", "--from", "03/04/2021"], ["ingest", "nowhere"], ["chunks", "nothing.pdf"]]
)
def test_wrong_usage_exits_with_2(demo_home, command):
    result = invoke(*command, home=demo_home)
    assert (result.returncode, result.stdout, "Traceback" in result.stderr) == (2, "", False)


def test_a_command_that_is_suggested_works_on_the_same_workspace(tmp_path):
    result = invoke("docs", "--home", tmp_path / "my lab", home=tmp_path / "another")
    assert f"`faultbook ingest FOLDER --home '{tmp_path / 'my lab'}'`" in result.stderr
