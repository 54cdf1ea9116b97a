import csv
import io
import re

import docx
import openpyxl
import pytest
from markdown_it import MarkdownIt
from support.helpers import invoke, json_lines

from rag_query.cases.export.formats import exporter_for
from rag_store.errors import UsageError

FORMULA = "=SUM(A1:A9) in the"


def ranked(cases):
    return [(precedent.case, precedent.certainty) for precedent in cases]


def test_precedents_put_findings_before_mentions_and_list_apart_those_that_ruled_it_out(lab):
    result = lab.precedents("fatigue")
    assert set(ranked(result.cases[:2])) == {("FA-2101", "confirmed"), ("FA-2102", "likely")}
    assert ranked(result.cases[2:]) == [("FA-2104", "mentioned")]
    assert (result.searched, ranked(result.ruled_out)) == (4, [("FA-2103", "ruled_out")])
    assert result.ruled_out[0].citations[0].quote == "There was no sign of fatigue on the raceways."


def test_the_part_that_is_asked_for_comes_first(lab):
    assert ranked(lab.precedents("fatigue cracks in a bracket").cases)[:2] == [
        ("FA-2102", "likely"),
        ("FA-2101", "confirmed"),
    ]


def test_precedents_like_a_case_leave_it_out(lab):
    result = lab.precedents(like="leeds-note")
    assert (result.searched, result.cases[0].case) == (3, "FA-2102")


@pytest.mark.parametrize(
    "text",
    ["Our conveyor gearbox tripped on high vibration", "Water got into the gearbox oil through a cracked breather"],
)
def test_a_description_without_a_modes_name_finds_its_case_and_says_why(demo, text):
    result = demo.precedents(text)
    assert (result.modes, result.cases[0].case) == ([], "GW-2304")
    assert " ".join(result.cases[0].citations[-1].quote.split()) in result.cases[0].why[-1]


def test_a_mode_that_is_denied_is_not_searched_for(lab):
    result = lab.precedents("mixer shaft snapped, no corrosion")
    assert (result.modes, result.cases[0].case) == ([], "FA-2101")


def test_a_failure_unlike_any_has_no_precedent(lab):
    assert lab.precedents("cavitation").cases == lab.precedents("a late invoice").cases == []


def test_a_comparison_cites_every_filled_cell(lab):
    comparison = lab.compare(["fa 2101", "the Derby pump"], ["What was the end play of the shaft?"])
    grid = [[[finding.text for finding in cell] for cell in case.cells.values()] for case in comparison.cases]
    assert grid == [
        [
            ["Mixer shaft"],
            ["Fatigue fracture (confirmed)"],
            ["Root cause: A sharp keyway corner"],
            ["8,200 hours"],
            ["Machine the keyway with a radius of 1 mm.", "The owner should inspect the other shafts for cracks."],
            ["0.42 mm"],
        ],
        [
            ["Pump bearing"],
            ["Corrosion (confirmed)", "Fatigue fracture (ruled out)"],
            ["Root cause: Water in the grease"],
            [],
            [],
            [],
        ],
    ]
    for case in comparison.cases:
        assert {finding.citations[0].file for cell in case.cells.values() for finding in cell} == {case.file}


@pytest.mark.parametrize("name", ["FA-2109", "the Exeter turbine"])
def test_an_unknown_case_is_never_taken_for_a_neighbour(lab, name):
    with pytest.raises(UsageError, match="There is no case"):
        lab.compare(["FA-2101", name])


def texts_of(suffix, content):
    if suffix == "xlsx":
        cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet.rows for cell in row]
        assert [cell for cell in cells if cell.data_type == "f"] == []
        return [str(cell.value) for cell in cells]
    if suffix == "docx":
        document = docx.Document(io.BytesIO(content))
        return [
            part.text
            for part in (
                *document.paragraphs,
                *(cell for table in document.tables for row in table.rows for cell in row.cells),
            )
        ]
    if suffix == "csv":
        cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
        assert [cell for cell in cells if cell.startswith("=")] == []
        return cells
    html = MarkdownIt().enable("table").render(content.decode())
    assert html.count("<td>") == 14
    return [html]


@pytest.mark.parametrize("suffix", ["xlsx", "docx", "csv", "md"])
def test_an_export_has_the_cells_and_their_sources_as_text(lab, suffix):
    comparison = lab.compare(["FA-2101", "FA-2102"], ["=1+1"])
    text = "\n".join(texts_of(suffix, exporter_for(f"out.{suffix}")(comparison)))
    wanted = ["Mixer shaft", "not found", "leeds-shaft.md", "The mixer shaft failed by fatigue.", FORMULA, "=1+1"]
    assert [part for part in wanted if part not in text] == []


def test_a_follow_up_stays_on_its_case_until_another_is_named(lab):
    scope, turns = [], []
    for question in [
        "Why did the Leeds mixer shaft fail?",
        "What was its end play?",
        "What was the hydraulic pressure?",
        "What was the end play at Hull?",
        "What was the hydraulic pressure?",
        "What was the end play in FA-2101?",
    ]:
        answer = lab.ask(question, scope=scope)
        scope = answer.scope
        turns.append((*scope, answer.value))
    assert turns[1:] == [
        ("FA-2101", "0.42 mm"),
        ("FA-2101", None),
        ("FA-2102", "0.90 mm"),
        ("FA-2102", "180 bar"),
        ("FA-2101", "0.42 mm"),
    ]


def test_a_case_that_has_gone_is_not_replaced_by_the_library(lab):
    with pytest.raises(UsageError, match="no longer in the library"):
        lab.ask("What was its end play?", scope=["FA-1999"])


@pytest.mark.parametrize(
    ("question", "route", "part"),
    [
        ("Which cases involved fatigue?", "precedents", "FA-2101, FA-2102"),
        ("Which cases ruled out fatigue?", "precedents", "FA-2103"),
        ("Have we seen corrosion of a bearing before?", "precedents", "FA-2103"),
        ("Compare FA-2101 and the Derby pump", "a comparison", "FA-2103: Root cause: Water in the grease"),
        ("Timeline of FA-2101", "a timeline", "2020-12-29 (inferred)"),
    ],
)
def test_the_router_sends_questions_about_cases_to_them(lab, question, route, part):
    answer = lab.ask(question, explain=True, scope=["FA-2104"])
    assert (answer.status, answer.explain.route) == ("answered", [f"cases: {route}"])
    assert part == ", ".join(sorted(answer.value.split(", "))) if route == "precedents" else part in answer.answer


def test_precedents_past_those_that_are_shown_or_embedded_are_still_counted(lab, monkeypatch):
    monkeypatch.setattr("rag_query.cases.resemblance.MOST_EMBEDDED", 1)
    monkeypatch.setattr("rag_query.cases.precedents.LIMIT", 0)
    answer = lab.ask("How many cases involved fatigue?")
    assert (answer.value, answer.citations) == ("2", [])


def test_the_commands(lab_home, tmp_path):
    found = invoke("precedents", "fatigue", "--json", home=lab_home)
    assert [row["certainty"] for row in json_lines(found)][2:] == ["mentioned", "ruled_out"]
    assert "Searched 4 cases" in found.stderr
    arguments = ["compare", "FA-2101", "FA-2103", "--out", tmp_path / "out.docx"]
    assert [invoke(*arguments, home=lab_home).returncode for _ in range(2)] == [0, 2]
    assert "inferred: “The following day”" in invoke("timeline", "FA-2101", home=lab_home).stdout
    typed = "What failed in FA-2102?\nWhat was its end play?\n/clear\n\n"
    chat = invoke("chat", "--home", lab_home, home=lab_home, typed=typed)
    assert (chat.returncode, re.findall(r"(?m)^[\d.]+ mm$", chat.stdout)) == (0, ["0.90 mm"])
