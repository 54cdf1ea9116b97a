import pytest
from support.archive import eml_bytes, workbook_bytes
from support.batches import direct_batches
from support.documents import write_note
from support.helpers import changes

from rag_assets.ingest.batch import ingest
from rag_assets.ingest.removal import remove
from rag_query import Library

pytestmark = pytest.mark.slow

NOTE = b"Report no: LAB-77\n\nThe key had sheared at a torque of 640 Nm.\n"


@pytest.fixture(autouse=True)
def direct():
    with direct_batches():
        yield


def send(folder, attachments, subject="Case KX-4410"):
    folder.mkdir(exist_ok=True)
    (folder / "a.eml").write_bytes(eml_bytes(subject, "The results are attached.", attachments))


def cases_in(home):
    with Library(home) as library:
        return {document.file: document.case_id for document in library.documents()}


def test_attachments_answer_for_their_case_and_a_bad_one_costs_only_itself(folder, home):
    forwarded = eml_bytes("Journals", "As measured.", {"c.xlsx": workbook_bytes()})
    send(folder, {"b.txt": NOTE, "bad.pdf": b"%PDF-1.7 cut", "model.step": b"x", "sent.eml": forwarded})
    report = ingest([folder], home)
    assert changes(report) == dict.fromkeys(
        ["a.eml", "a.eml/b.txt", "a.eml/sent.eml", "a.eml/sent.eml/c.xlsx"], "added"
    ) | {"a.eml/bad.pdf": "failed"}
    assert [line[:47] for result in report.files for line in result.attention] == [
        "coverage: unread: the attachment “model.step”, "
    ]
    assert set(cases_in(home).values()) == {"KX-4410"}
    with Library(home) as library:
        [cited] = library.ask("What was the runout of the rear journal in case KX-4410?").citations
        assert (cited.file, cited.locator, cited.quote) == ("a.eml/sent.eml/c.xlsx", "Journals!B3", "0.127")
        unanswered = library.ask("What was the viscosity of the oil in case KX-4410?")
    assert unanswered.status == "not_found"
    assert all(name in " ".join(unanswered.notes) for name in ("model.step", "a.eml/bad.pdf"))


def test_attachments_follow_their_file_through_edits_renames_and_deletion(folder, home):
    write_note(folder / "z.txt", "KX-1000", "The pin sheared.")
    send(folder, {"b.txt": NOTE, "c.txt": b"The nut was loose."})
    ingest([folder], home)
    assert set(changes(ingest([folder], home)).values()) == {"unchanged"}
    send(folder, {"b.txt": NOTE, "d.txt": b"The nut was tight."})
    assert changes(ingest([folder], home)) == {
        "a.eml": "updated",
        "a.eml/b.txt": "unchanged",
        "a.eml/c.txt": "removed",
        "a.eml/d.txt": "added",
        "z.txt": "unchanged",
    }
    (folder / "a.eml").rename(folder / "e.eml")
    ingest([folder], home)
    assert list(cases_in(home)) == ["e.eml", "e.eml/b.txt", "e.eml/d.txt", "z.txt"]
    (folder / "e.eml").unlink()
    ingest([folder], home)
    assert list(cases_in(home)) == ["z.txt"]


def test_a_removal_takes_attachments_along_and_holds_for_one_alone(folder, home):
    send(folder, {"b.txt": NOTE})
    ingest([folder], home)
    remove(["a.eml/b.txt"], home)
    assert changes(ingest([folder], home)) == {"a.eml": "unchanged", "a.eml/b.txt": "excluded"}
    assert changes(ingest([folder / "a.eml"], home))["a.eml/b.txt"] == "added"
    remove([str(folder / "a.eml")], home)
    assert changes(ingest([folder], home)) == {"a.eml": "excluded"}
    assert list((home / "versions").iterdir()) == []


def test_an_earlier_case_keeps_its_id_and_a_file_on_disk_is_the_original(folder, home):
    earlier = write_note(folder / "z.txt", "KX-1000", "The pin sheared.").read_bytes()
    send(folder, {"old.txt": earlier, "older.txt": earlier.replace(b"1000", b"0900")})
    assert changes(ingest([folder], home))["a.eml/old.txt"] == "duplicate"
    assert cases_in(home) == {
        "a.eml": "KX-4410",
        "a.eml/old.txt": "KX-1000",
        "a.eml/older.txt": "KX-0900",
        "z.txt": "KX-1000",
    }


def test_nesting_stops_at_its_limit(folder, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_MAX_NESTING", "1")
    send(folder, {"b.eml": eml_bytes("Inner", "Here.", {"c.txt": NOTE})}, subject="Outer one")
    [failed] = [result for result in ingest([folder], home).files if result.change == "failed"]
    assert failed.file == "a.eml/b.eml/c.txt" and "max_nesting" in failed.reason


def test_an_item_is_found_by_its_number_under_its_heading(folder, home):
    lists = "# Findings\n\n1\\. The pin was dry.\n\n2\\. The key was loose.\n\n# Actions\n\n1\\. Oil the pin.\n\n2\\. Fit a longer key.\n"
    send(folder, {"b.md": lists.encode()})
    ingest([folder], home)
    with Library(home) as library:
        assert library.ask("What is action 2 in case KX-4410?").value == "Fit a longer key"
        assert library.ask("What does finding no. 2 say in case KX-4410?").value == "The key was loose"


def test_a_log_is_cited_by_its_range_and_a_question_about_one_row_is_pointed_to_sql(folder, home):
    rows = "".join(f"{second},{second % 90}.5,ok\n" for second in range(9000))
    send(folder, {"log.csv": f"Time (s),Temperature (°C),State\n{rows}".encode()})
    ingest([folder], home)
    with Library(home) as library:
        [cited] = library.ask("What was the maximum temperature in case KX-4410?").citations
        assert (cited.locator, cited.quote) == ("B2:B9001", "89.5")
        assert "SQL table readings" in " ".join(library.ask("What colour was the oil in case KX-4410?").notes)
        assert list(library.sql("SELECT text FROM readings WHERE row = 3 AND col = 2").rows[0]) == ["1.5"]
