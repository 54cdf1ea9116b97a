"""A document stays itself through copies, renames and revisions."""

import shutil

import pytest
from support.browsing import client_of, served
from support.documents import write_note
from support.helpers import changes, invoke
from support.lab import REPORTS, write_archive

from faultbook import Change, Library, attention, correct, ingest

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("direct")]

LEEDS = REPORTS["leeds-shaft.md"]


@pytest.fixture
def library(folder, home, direct):
    ingest([write_archive(folder, ["leeds-shaft.md", "leeds-note.md"])], home, client="CL-7")
    correct(Change(doc="leeds-shaft", field="asset", value="A dough mixer"), home)
    with Library(home) as library:
        yield library


def test_a_later_copy_is_the_duplicate_even_when_the_document_is_renamed(library, folder, home):
    shutil.copy(folder / "leeds-shaft.md", folder / "a copy.md")
    assert changes(ingest([folder], home))["a copy.md"] == "duplicate"
    (folder / "leeds-shaft.md").rename(folder / "z.md")
    assert changes(ingest([folder], home))["a copy.md"] == "duplicate"
    assert [correction.file for correction in library.corrections()] == ["z.md"]


def test_a_file_renamed_and_revised_keeps_its_history_corrections_flags_and_links(library, folder, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_COMMIT_SECONDS", "0")
    old_id = library.lineage("leeds-shaft").doc_id
    (folder / "leeds-shaft.md").rename(folder / "draft.md")
    ingest([folder], home)
    (folder / "draft.md").unlink()
    (folder / "final.md").write_text(LEEDS.replace("0.42 mm", "0.45 mm") + "3. Fit a torque limiter.\n")
    write_note(folder / "read first.md", "KX-1", "The belt slipped. " * 100)
    ingest([folder], home)
    lineage, [correction] = library.lineage("final.md"), library.corrections()
    assert [(event.file, event.change) for event in lineage.history] == [
        ("leeds-shaft.md", "added"),
        ("draft.md", "renamed"),
        ("final.md", "updated"),
    ]
    assert (correction.file, correction.in_use, lineage.client_id) == ("final.md", True, "CL-7")
    assert [concern.advice for concern in attention(library)] == ["Confirm it, or undo it."]
    with served(home) as address, client_of(address, follow_redirects=True) as client:
        for link in (f"/library/documents/{old_id}/facts", f"/?q=What+was+the+end+play%3F&doc={old_id}"):
            response = client.get(link)
            assert (response.status_code, lineage.doc_id in str(response.url)) == (200, True)


@pytest.mark.parametrize(
    "text", [LEEDS.replace("FA-2101", "FA-2199"), "Case number: FA-2101\n\nThe invoice is paid.\n"]
)
def test_another_report_in_its_place_gets_a_correction_only_when_it_is_attached(library, folder, home, text):
    (folder / "leeds-shaft.md").unlink()
    (folder / "other.md").write_text(text)
    ingest([folder], home)
    assert [concern.advice for concern in attention(library)] == ["Attach it to a document, or undo it."]
    assert invoke("correct", "other.md", "--attach", 1, home=home).returncode == 0
    assert (library.record("other.md").asset, attention(library)) == ("A dough mixer", [])
    assert "still has its document" in invoke("correct", "leeds-note", "--attach", 1, home=home).stderr


def test_the_list_of_cases_goes_by_records_and_leaves_out_what_cannot_be_read(library, folder, home):
    (folder / "bad.pdf").write_text("no PDF")
    ingest([folder], home)
    with served(home) as address, client_of(address) as client:
        text = client.get("/library/cases").text
    assert all(part in text for part in ("<span>1 case</span>", "Fracture of a mixer shaft", "2021-01-03"))
    assert ("bad.pdf" in text, "Note on the steel" in text) == (False, False)
