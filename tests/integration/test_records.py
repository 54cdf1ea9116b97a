import shutil

import pytest
from support.helpers import invoke, json_lines
from support.lab import write_archive

from faultbook import Change, Library, approve, correct, ingest, reopen, undo
from rag_store.errors import UsageError


@pytest.fixture
def library(lab_home, home):
    with Library(shutil.copytree(lab_home, home)) as library:
        yield library


def shown(library, case, field):
    return [(fact.value, fact.certainty, bool(fact.quote)) for fact in library.record(case).facts_of(field)]


def test_the_command_prints_each_documents_record(lab_home):
    rows = {row["file"]: row for row in json_lines(invoke("facts", "--json", home=lab_home))}
    shaft, note = rows["leeds-shaft.md"], rows["leeds-note.md"]
    assert (shaft["review"], shaft["component"], shaft["modes"]) == ("unreviewed", "Mixer shaft", ["fatigue fracture"])
    assert (note["title"], note["cause"], note["incident_date"]) == ("Note on the steel", shaft["cause"], "2021-01-03")
    assert (rows["ripon-gear.md"]["operator"], rows["ripon-gear.md"]["recommendations"]) == (None, [])
    assert "leeds-shaft.md: unreviewed" in invoke("facts", "leeds-shaft", home=lab_home).stdout


def test_editing_one_item_leaves_the_others_with_their_citations(library, home):
    first, second = library.record("FA-2101").recommendations
    correct(Change(doc="leeds-note", field="recommendation", item="1", value="Use a radius of 2 mm."), home)
    again = correct(Change(doc="leeds-shaft", field="recommendation", item="1", value="Use 3 mm."), home)
    correct(Change(doc="leeds-note", field="recommendation", add=True, value="Tell the maker."), home)
    assert shown(library, "FA-2101", "recommendation") == [
        ("Use 3 mm.", None, False),
        (second, None, True),
        ("Tell the maker.", None, False),
    ]
    assert (again.original, len(library.corrections())) == (first, 2)


def test_an_edited_mode_keeps_its_certainty_and_a_second_replaces_the_first(library, home):
    correct(Change(doc="hull-bracket", field="mode", item="fatigue fracture", value="creep"), home)
    assert shown(library, "FA-2102", "mode") == [("creep", "likely", False)]
    for mode in ("pitting", "fretting"):
        correct(Change(doc="derby-pump", field="mode", value=mode), home)
    assert shown(library, "FA-2103", "mode") == [
        ("fretting", "confirmed", False),
        ("fatigue fracture", "ruled_out", True),
    ]


def test_a_corrected_client_and_date_hold_for_the_whole_case_in_any_wording(library, home):
    for field, value in {"client": "CL-099", "date": "9 March 2020", "cause": "A missing radius"}.items():
        correct(Change(doc="leeds-note", field=field, value=value), home)
    questions = {
        "Which client was FA-2101 for?": "CL-099",
        "When did FA-2101 fail?": "2020-03-09",
        "Root cause of FA-2101?": "A missing radius",
        "FA-2101: what made it break": "A missing radius",
        "What was the end play for CL-099?": "0.42 mm",
        "What was the hardness at the core in FA-2101?": "295 HV",
    }
    assert {question: library.ask(question).value for question in questions} == questions
    [compared] = library.compare(["FA-2101"]).cases
    assert (compared.case, compared.client_id, str(compared.incident_date)) == ("FA-2101", "CL-099", "2020-03-09")
    assert library.sql("SELECT client_id, cause FROM cases WHERE name = 'FA-2101'").rows == [
        ("CL-099", "A missing radius")
    ]


def test_an_old_page_cannot_undo_a_newer_correction(library, home):
    old = correct(Change(doc="derby-pump", field="operator", value="Acme"), home)
    undo(old.correction, home)
    correct(Change(doc="derby-pump", field="asset", value="Pump P4"), home)
    with pytest.raises(UsageError, match="already undone"):
        undo(old.correction, home)
    assert [(entry.value, bool(entry.undone)) for entry in library.corrections(history=True)] == [
        ("Acme", True),
        ("Pump P4", False),
    ]


def test_what_is_no_failure_is_no_case(library, home):
    correct(Change(doc="ripon-gear", field="kind", value="paper"), home)
    assert (library.record("FA-2104").modes, library.precedents("scuffing").searched) == ([], 3)


def test_a_record_is_approved_once_every_field_is_accepted_and_says_so(library, home):
    assert approve("FA-2103", home, fields=["cause"]).review == "unreviewed"
    record = approve("FA-2103", home, author="R. Lab")
    assert (record.review, record.reviewed_by, record.open_fields) == ("approved", "R. Lab", [])
    assert "FA-2103" not in [summary.name for summary in library.review_queue()]
    assert library.precedents("corrosion").cases[0].review == library.compare(["FA-2103"]).cases[0].review == "approved"
    assert reopen("FA-2103", home).review == "unreviewed"


def test_the_queue_starts_with_a_record_that_lacks_a_finding(lab):
    queue = lab.review_queue()
    assert (queue[0].name, [row.confidence for row in queue]) == ("FA-2104", sorted(row.confidence for row in queue))


def test_nobody_approves_what_they_have_not_seen(library, home):
    seen = list(library.record("FA-2103").fingerprints.values())
    correct(Change(doc="derby-pump", field="cause", value="A split seal"), home)
    with pytest.raises(UsageError, match="Cause has changed"):
        approve("FA-2103", home, seen=seen)


@pytest.mark.slow
def test_a_changed_file_reopens_only_the_fields_whose_source_changed(direct, folder, home):
    ingest([write_archive(folder, ["derby-pump.md"])], home)
    approve("FA-2103", home)
    path = folder / "derby-pump.md"
    path.write_text(path.read_text().replace("water in the grease", "acid in the grease") + "\nPhotographs are kept.\n")
    ingest([folder], home)
    with Library(home) as library:
        assert (library.record("FA-2103").review, library.record("FA-2103").open_fields) == ("unreviewed", ["cause"])


def test_the_review_command(library, home):
    assert invoke("review", "--approve", home=home).returncode == 2
    assert "approved by R. Lab" in invoke("review", "FA-2101", "--approve", "--author", "R. Lab", home=home).stdout
    assert {row["name"] for row in json_lines(invoke("review", "--json", home=home))} == {
        "FA-2102",
        "FA-2103",
        "FA-2104",
    }


def test_editing_a_users_own_item_leaves_their_others(library, home):
    correct(Change(doc="derby-pump", field="recommendation", value="Dry the store."), home)
    correct(Change(doc="derby-pump", field="recommendation", value="Fit a seal.", add=True), home)
    correct(Change(doc="derby-pump", field="recommendation", value="Heat the store.", item="1"), home)
    assert library.record("FA-2103").recommendations == ["Heat the store.", "Fit a seal."]


def test_a_cause_that_is_ruled_out_is_not_the_cases_cause(library, home):
    correct(Change(doc="derby-pump", field="cause", item="1", value="Water", certainty="ruled_out"), home)
    assert library.record("FA-2103").cause is None


def test_a_client_and_a_date_in_a_question_both_hold(library, home):
    for doc in ("leeds-shaft", "hull-bracket"):
        correct(Change(doc=doc, field="client", value="CL-099"), home)
    answer = library.ask("What was the hydraulic pressure for CL-099 in the failure on 3 January 2021?")
    assert (answer.status, answer.cases) == ("not_found", ["FA-2101"])


def test_a_full_report_gives_its_one_mode_and_not_what_did_not_contribute(demo):
    record = demo.record("BF-2211")
    assert record.modes == ["electrical erosion"]
    assert record.contributing_causes == ["The long unshielded cable made the discharges stronger"]
