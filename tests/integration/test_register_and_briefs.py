import io
import shutil

import docx
import openpyxl
import pymupdf
import pytest
from markdown_it import MarkdownIt
from support.helpers import invoke, json_lines
from support.office_rules import check_package, check_word_tables

from faultbook import Change, Library, approve, correct, track
from rag_query.cases.export.formats import brief_exporter_for, exporter_for
from rag_store.errors import UsageError


@pytest.fixture
def library(lab_home, home):
    with Library(shutil.copytree(lab_home, home)) as library:
        yield library


def test_recommendations_that_recur_come_first_as_a_group(lab):
    rows = lab.recommendations().recommendations
    assert sorted((row.group, row.recurs, row.name) for row in rows) == [
        (1, 2, "FA-2101"),
        (1, 2, "FA-2102"),
        (2, 1, "FA-2101"),
    ]
    assert [row.citations[0].quote for row in rows] == [row.text for row in rows]


def test_a_status_stays_with_its_recommendation_through_an_edit_until_that_is_taken_away(library, home):
    row = library.recommendations().recommendations[-1]
    track(row.recommendation_id, home, status="in_progress", owner="Workshop")
    track(row.recommendation_id, home, status="done")
    correct(Change(doc=row.file, field="recommendation", item=row.text, value="Use a radius of 2 mm."), home)
    [done] = library.recommendations(status="done", owner="workshop").recommendations
    assert (done.text, done.recommendation_id) == ("Use a radius of 2 mm.", row.recommendation_id)
    assert library.sql("SELECT owner FROM recommendations WHERE status = 'done'").rows == [("Workshop",)]
    correct(Change(doc=row.file, field="recommendation", item=done.text, value=""), home)
    assert "whose status was done" in library.recommendations().notes[0]
    with pytest.raises(UsageError, match="There is no recommendation"):
        track(row.recommendation_id, home, status="open")


def test_the_command_sets_a_status_and_exports_users_text_as_text(library, home, tmp_path):
    first = json_lines(invoke("recommendations", "--json", home=home))[0]
    assert (
        invoke("recommendations", "--set", first["recommendation_id"], "--owner", "=1+1\x07", home=home).returncode == 0
    )
    assert invoke("recommendations", "--out", tmp_path / "register.xlsx", home=home).returncode == 0
    check_package((tmp_path / "register.xlsx").read_bytes())
    header, row, *_ = openpyxl.load_workbook(tmp_path / "register.xlsx").active.rows
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (cells["Owner"].value, cells["Owner"].data_type, cells["Record"].value) == ("=1+1", "s", "unreviewed")


def text_of(suffix, content):
    if suffix == "pdf":
        with pymupdf.open(stream=content) as pdf:
            assert pdf.page_count <= 2
            return " ".join(word[4] for page in pdf for word in page.get_text("words", flags=0))
    if suffix == "docx":
        check_package(content)
        return " ".join(paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs)
    return MarkdownIt().render(content.decode()).replace("&lt;", "<").replace("&gt;", ">")


@pytest.mark.parametrize("suffix", ["pdf", "docx", "md"])
def test_a_brief_has_the_findings_their_sources_and_the_state_of_review(library, home, suffix):
    correct(Change(doc="hull-bracket", field="operator", value="<b>load</b>"), home)
    approve("FA-2102", home, author="R. Lab")
    text = text_of(suffix, brief_exporter_for(f"brief.{suffix}")(library.brief("FA-2102")))
    wanted = ["approved by R. Lab", "<b>load</b>", "180 bar", "FA-2101 (unreviewed)", "hull-bracket.md: [1]"]
    assert [part for part in wanted if part not in text] == []


def test_the_brief_of_a_full_report_has_a_figure_and_fits_two_pages(demo_home, tmp_path):
    assert invoke("brief", "BF-2211", "--out", tmp_path / "brief.pdf", home=demo_home).returncode == 0
    with pymupdf.open(tmp_path / "brief.pdf") as pdf:
        assert (pdf.page_count <= 2, sum(len(page.get_image_info()) for page in pdf)) == (True, 1)
    [brief] = json_lines(invoke("brief", "BF-2211", "--json", home=demo_home))
    assert all(
        findings and all(finding["citations"] for finding in findings)
        for findings in list(brief["sections"].values())[:4]
    )


def test_a_wide_comparison_is_split_so_that_word_breaks_no_word(lab):
    comparison = lab.compare(["FA-2101", "FA-2103"])
    questions = [f"Circumferential measurement {number}?" for number in range(9)]
    rows = [
        case.model_copy(update={"cells": case.cells | {question: [] for question in questions}})
        for case in comparison.cases
    ]
    wide = comparison.model_copy(update={"columns": [*comparison.columns, *questions], "cases": rows})
    check_word_tables(content := exporter_for("wide.docx")(wide))
    check_package(content)
    check_package(exporter_for("wide.xlsx")(wide))
