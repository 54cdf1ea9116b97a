"""Keeping a library from the page alone, in a real browser. The tests run each batch that the sensor would."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pymupdf
import pytest
from playwright.sync_api import expect
from support.batches import Direct, InProcess, direct_batches
from support.browsing import ask_on, served
from support.documents import write_note, write_pdf

from faultbook import Change, Library, correct
from faultbook.up import app_for
from rag_assets.ingest.unattended import reconcile
from rag_assets.workers.runs import Runs
from rag_store.workspace import Workspace

CRACK = "How long was the crack?"


@pytest.fixture
def batch(folder, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_SETTLE_SECONDS", "0")
    with direct_batches():
        yield lambda: reconcile(Workspace.open(home, watch=[folder]))


@pytest.fixture
def address(folder, home, batch):
    with served(home, lambda library: app_for(library, [str(folder)])) as address:
        yield address


def press(page, name, role="button", within=None):
    """By keyboard, so that all of this is shown to work without a pointer."""
    with page.expect_event("load"):
        (within or page).get_by_role(role, name=name).first.press("Enter")


def upload(page, *paths):
    page.locator("input[type=file]").set_input_files(paths)
    for path in paths:
        page.locator("[data-upload] li", has_text=path.name).last.get_by_text("Sending").wait_for(state="detached")


def listed(home):
    with Library(home) as library:
        return {document.file: document.status for document in library.documents()}


def locked_pdf(path):
    with pymupdf.open(write_pdf(path.with_name("open.pdf"), "The crack was 11 mm long.")) as pdf:
        pdf.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    return path


def test_a_copy_is_removed_alone_and_a_document_is_put_back_with_its_corrections(page, address, batch, home, tmp_path):
    page.goto(address)
    upload(page, first := write_pdf(tmp_path / "a.pdf", "The crack was 11 mm long."))
    batch()
    upload(page, shutil.copy(first, tmp_path / "a (1).pdf"))
    batch()
    assert listed(home) == {"a.pdf": "indexed", "a (1).pdf": "duplicate"}
    correct(Change(doc="a.pdf", field="asset", value="A mixer"), home)
    for file, staying in (("a (1).pdf", {"a.pdf": "indexed"}), ("a.pdf", {})):
        page.goto(f"{address}/library")
        press(page, file, "link")
        page.locator(".upkeep").evaluate("details => details.open = true")
        press(page, "Remove", "link")
        assert page.get_by_label("What goes").inner_text().startswith(file)
        assert (
            "Its original, a.pdf, stays" if staying else "1 correction, review or status is kept"
        ) in page.inner_text("main")
        press(page, "Remove")
        assert listed(home) == staying
    press(page, "2 removed", "link")
    press(page, "Put back a.pdf")
    expect(page.get_by_text("On its way back")).to_be_visible()
    batch()
    assert (listed(home), Library(home).records()[0].asset) == ({"a.pdf": "indexed"}, "A mixer")


def test_from_an_empty_folder_to_a_clean_library_through_every_kind_of_bad_file(
    page, address, batch, folder, home, tmp_path
):
    def concern(text):
        page.goto(f"{address}/quality")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        return page.locator(".concerns li", has_text=text)

    page.set_viewport_size({"width": 360, "height": 740})
    page.on("dialog", lambda dialog: dialog.accept())
    (cut := tmp_path / "cut.docx").write_bytes(b"PK cut short")
    (empty := tmp_path / "wordless.md").write_text("---")
    (weak := tmp_path / "weak.md").write_text("| Pin | Wear (mm) |\n|-|-|\n| P1 | 4 5 6 |\n| P2 | 7 |\n")
    with pymupdf.open(write_pdf(tmp_path / "text.pdf", "The pin broke.")) as pdf:
        pdf.new_page().add_ink_annot([[(90, 90), (200, 140), (120, 190)]])
        pdf.save(drawn := tmp_path / "drawn.pdf")
    page.goto(address)
    upload(
        page,
        locked_pdf(tmp_path / "locked.pdf"),
        cut,
        empty,
        weak,
        drawn,
        write_note(tmp_path / "old.txt", "KX-1", "Bent."),
    )
    (folder / "model.step").write_text("A drawing")
    (folder / "cases.csv").write_text("file,client\nweek.md,North\n")
    batch()
    correct(Change(doc="old.txt", field="asset", value="A mixer"), home)
    (folder / "old.txt").unlink()
    batch()
    page.goto(f"{address}/library")
    press(page, "8 things need attention", "link")
    text = page.inner_text("#attention")
    assert not [word for word in ("faultbook", "--", "page_text", "(s)") if word in text.replace(str(folder), "")]

    page.goto(f"{address}/library")
    upload(page, write_pdf(tmp_path / "locked.pdf", "The crack was 11 mm long."))
    page.get_by_role("button", name="Replace it").press("Enter")
    page.locator("[data-upload] li").get_by_text("Reading").wait_for()
    batch()
    page.get_by_text("Answerable").wait_for()
    assert [path.name for path in folder.glob(".replaced/*/*")] == ["locked.pdf"]

    press(page, "Open the document", "link", concern("wordless.md"))
    upload(page, write_note(tmp_path / "better.md", "KX-2", "The belt slipped."))
    press(page, "Open the document", "link", concern("cut.docx"))
    press(page, "Try again")
    expect(page.get_by_label("On their way")).to_contain_text("cut.docx waiting")
    batch()
    press(page, "Open the document", "link", concern("cut.docx"))
    press(page, "Remove", "link")
    press(page, "Remove")

    press(page, "Open the sheet", "link", concern("cases.csv"))
    assert page.locator("pre").inner_text() == "week.md,North"
    page.get_by_label("The sheet").fill("file,client\nweak.md,North")
    press(page, "Save")
    batch()
    press(page, "Open the table", "link", concern("weak.md"))
    assert page.locator(":target .grid").count() == 1
    press(page, "Open page 2", "link", concern("drawn.pdf"))
    expect(page.locator(".viewer .notice").first).to_contain_text("page 2")
    press(page, "Open the correction", "link", concern("old.txt"))
    page.get_by_label("Document", exact=True).select_option(label="wordless.md")
    press(page, "Attach")
    for name in ("weak.md", "drawn.pdf", "model.step"):
        while concern(name).get_by_role("button", name="Leave it").count():
            press(page, "Leave it as it is", within=concern(name))

    page.goto(f"{address}/library")
    expect(page.get_by_text("Nothing needs attention.")).to_be_visible()
    assert listed(home) == dict.fromkeys(["drawn.pdf", "locked.pdf", "weak.md", "wordless.md"], "indexed")
    with Library(home) as library:
        assert (library.record("KX-2").asset, library.record("weak.md").client_id) == ("A mixer", "North")


def test_a_folder_whose_last_file_is_deleted_is_noticed_and_can_be_let_go(page, address, batch, folder, home):
    write_note(folder / "a.txt", "KX-1001", "The crack was 11 mm long.")
    batch()
    (folder / "a.txt").unlink()
    batch()
    page.goto(address)
    ask_on(page, CRACK)
    expect(page.locator(".answer")).to_contain_text("a.txt is not in its folder any more")
    page.goto(f"{address}/library")
    expect(page.get_by_role("alert")).to_contain_text("holds no file")
    press(page, "1 thing needs attention", "link")
    press(page, "Remove it", "link")
    press(page, "Remove")
    expect(page.get_by_role("heading").first).to_have_text("No reports yet")
    assert page.locator(".concerns").count() == 0


def test_progress_outlives_a_reload_and_a_removal_waits_for_the_batch(page, address, batch, folder, home, monkeypatch):
    def held_up(self, task):
        assert may_read.wait(60)
        return run(self, task)

    write_note(folder / "old.txt", "KX-1000", "The key sheared.")
    batch()
    write_note(folder / "large.txt", "KX-1001", "The crack was 11 mm long, and grew.")
    write_note(folder / "small.txt", "KX-1002", "It broke.")
    monkeypatch.setenv("FAULTBOOK_WORKERS", "1")
    may_read, run, on_their_way = threading.Event(), Direct._run, page.get_by_label("On their way")
    page.goto(f"{address}/library")
    expect(on_their_way).to_contain_text("large.txt waiting")
    with patch.object(Direct, "_run", held_up), ThreadPoolExecutor() as pool:
        running = pool.submit(batch)
        expect(on_their_way).to_contain_text("large.txt reading")
        page.goto(f"{address}/library/remove?name=old.txt")
        press(page, "Remove")
        assert on_their_way.locator("p").all_inner_texts() == [
            "old.txt leaving",
            "large.txt reading",
            "small.txt waiting",
        ]
        may_read.set()
        running.result()
    batch()
    expect(on_their_way).to_have_count(0)
    assert page.locator("td .file").all_inner_texts() == ["large.txt", "small.txt"]


def test_a_failed_attempt_stands_apart_from_the_version_that_answers(page, address, batch, folder, home):
    write_pdf(folder / "a.pdf", "The crack was 11 mm long.")
    for _ in range(2):
        with patch("rag_assets.ingest.writer.Supervisor", InProcess), patch("rag_assets.workers.runs.Runs", Runs):
            batch()
        locked_pdf(folder.parent / "locked.pdf").replace(folder / "a.pdf")
    lineage = Library(home).lineage("a.pdf")
    page.goto(f"{address}/library/documents/{lineage.doc_id}/lineage")
    attempt, answering = (
        page.get_by_role("list", name=name) for name in ("The last attempt", "The version that answers")
    )
    expect(attempt.locator(".node", has_text="It stopped here")).to_contain_text("Reading")
    assert (attempt.get_by_text("Not reached").count(), answering.get_by_role("link", name="run").count()) == (5, 7)
    assert lineage.attempt.run_id == lineage.attempt.stages[0].run_id != lineage.stages[0].run_id
    assert page.get_by_role("link", name="Its run").get_attribute("href").endswith(lineage.attempt.run_id)
