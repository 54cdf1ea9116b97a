import shutil

import pytest
from support.batches import direct_batches
from support.helpers import invoke, json_lines
from support.lab import write_archive

from rag_assets.corrections.drafting import Change
from rag_assets.corrections.editing import confirm, correct, undo
from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import UsageError

pytestmark = pytest.mark.slow

QUESTION = "What was the hardness at the core?"
CORE = {"doc": "leeds-shaft", "field": "cell", "table": "Table 1", "row": 3, "col": 1, "author": "R. Lab"}


@pytest.fixture
def library(folder, home):
    with direct_batches():
        ingest([write_archive(folder, ["leeds-shaft.md", "derby-pump.md"])], home)
        with Library(home) as library:
            yield library


def edit(folder, home, old, new):
    path = folder / "leeds-shaft.md"
    path.write_text(path.read_text().replace(old, new))
    ingest([folder], home)


def test_a_corrected_cell_outlives_a_rename_and_a_forced_rebuild(folder, home):
    assert invoke("ingest", write_archive(folder, ["leeds-shaft.md"]), home=home).returncode == 0
    cell = ["--table", 1, "--row", 3, "--col", 1]
    assert invoke("correct", "leeds-shaft", "cell", 259, *cell, "--author", "R. Lab", home=home).returncode == 0
    [before] = json_lines(invoke("docs", "--json", home=home))
    (folder / "leeds-shaft.md").rename(folder / "renamed.md")
    assert invoke("ingest", folder, "--force", home=home).returncode == 0
    with Library(home) as library:
        [after], answer = library.documents(), library.ask(QUESTION)
    assert (after.file, after.version != before["version"]) == ("renamed.md", True)
    assert (answer.value, answer.citations[0].quote) == ("259 HV", "295")
    assert "R. Lab" in answer.notes[0]
    rows = invoke("sql", "SELECT number, printed FROM cells WHERE row_label = 'Core' AND col = 1", "--json", home=home)
    assert (json_lines(rows), "was “295” and is “259”" in rows.stderr) == ([{"number": 259, "printed": "295"}], True)
    [listed] = json_lines(invoke("correct", "--list", "--json", home=home))
    assert (listed["file"], listed["original"], listed["in_use"], listed["review"]) == ("renamed.md", "295", True, None)


def test_undoing_gives_back_the_previous_value_and_then_the_reports(library, home):
    before = library.tables()
    first = correct(Change(**CORE, value="700"), home)
    second = correct(Change(**CORE, value="710"), home)
    assert [(correction.original, correction.value) for correction in library.corrections()] == [("295", "710")]
    assert library.ask("What was the highest hardness?").value == "710 HV"
    assert "Core,710" in (home / library.tables()[0].csv).read_text()
    undo(second.correction, home)
    assert (library.ask(QUESTION).value, library.corrections()[0].correction) == ("700 HV", first.correction)
    undo(first.correction, home)
    assert (library.tables(), library.corrections(), library.ask(QUESTION).notes) == (before, [], [])


def test_a_corrected_header_gives_its_column_the_unit(library, home):
    correct(Change(**CORE | {"row": 0}, value="Hardness (HB)"), home)
    assert library.ask(QUESTION).value == "295 HB"


def test_a_changed_source_flags_a_correction_that_still_fits(library, folder, home):
    correct(Change(**CORE, value="259"), home)
    edit(folder, home, "| Surface |", "| Coating | 900 |\n| Surface |")
    [flagged] = library.corrections()
    answer = library.ask(QUESTION)
    assert (flagged.in_use, flagged.row, answer.value, "To review" in answer.notes[0]) == (True, 4, "259 HV", True)
    confirm(flagged.correction, home)
    assert library.corrections()[0].review is None


def test_a_correction_is_not_laid_over_a_value_that_has_changed(library, folder, home):
    correct(Change(**CORE, value="259"), home)
    edit(folder, home, "295", "301")
    assert (library.ask(QUESTION).value, library.corrections()[0].in_use) == ("301 HV", False)
    with pytest.raises(UsageError, match="not in use"):
        confirm(1, home)


def test_corrections_outlive_their_file_and_the_catalog(library, folder, home):
    correct(Change(**CORE, value="259"), home)
    (folder / "leeds-shaft.md").unlink()
    ingest([folder], home)
    assert [correction.in_use for correction in library.corrections()] == [False]
    (home / "catalog.duckdb").unlink()
    ingest([write_archive(folder, ["leeds-shaft.md"])], home)
    assert library.ask(QUESTION).value == "259 HV"


def test_corrected_metadata_decides_the_case(library, folder, home):
    correct(Change(doc="derby-pump", field="case", value="FA-2130"), home)
    correct(Change(doc="derby-pump", field="date", value="9 March 2020"), home)
    ingest([folder], home, force=True)
    derby = library.documents()[0]
    assert (derby.case_key, derby.aliases, str(derby.incident_date)) == ("FA-2130", ["FA-2130"], "2020-03-09")
    assert "was “FA-2103”" in library.ask("Summarise case FA-2130").notes[0]


def test_a_corrected_fact_is_used_by_answers_comparisons_and_precedents(library, home):
    correct(Change(doc="derby-pump", field="cause", value="A split seal"), home)
    correct(Change(doc="derby-pump", field="mode", value="Fatigue", certainty="likely", quote="on the RACEWAYS"), home)
    answer = library.ask("What was the root cause in FA-2103?")
    assert (answer.value, answer.citations, "Water in the grease" in answer.notes[0]) == ("A split seal", [], True)
    [mode] = library.compare(["FA-2103"]).cases[0].cells["Failure mode"]
    assert (mode.text, mode.citations[0].quote) == ("Fatigue fracture (likely)", "on the raceways")
    assert ("FA-2103", "likely") in [(found.case, found.certainty) for found in library.precedents("fatigue").cases]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (CORE | {"row": 9}, "rows 0 to 3"),
        (CORE | {"table": "7"}, "No table is called"),
        (CORE | {"col": None}, "table, row and col"),
        ({"doc": "derby-pump", "field": "colour"}, "cannot be corrected"),
        ({"doc": "derby-pump", "field": "date"}, "could be 2021-04-03 or 2021-03-04"),
        ({"doc": "derby-pump", "field": "cause", "quote": "never written"}, "does not have those words"),
        ({"doc": "derby-pump", "field": "cause", "item": "4"}, "no item '4' among the 1"),
        ({"doc": "derby-pump", "field": "component", "add": True}, "can be added only to"),
        ({"doc": "derby-pump", "field": "kind"}, "The kind is one of"),
        ({"doc": "exeter", "field": "cause"}, "There is no document"),
    ],
)
def test_a_wrong_request_names_its_cause_and_stores_nothing(lab_home, home, change, cause):
    shutil.copytree(lab_home, home)
    with pytest.raises(UsageError, match=cause):
        correct(Change(**change, value="03/04/2021"), home)
    with Library(home) as library:
        assert library.corrections(history=True) == []
