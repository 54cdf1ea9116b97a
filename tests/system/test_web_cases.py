import re
import shutil

import docx
import pytest
from playwright.sync_api import expect
from support.batches import direct_batches
from support.browsing import ask_on, client_of, served
from support.lab import write_archive

from faultbook import ingest
from faultbook.up import app_for


@pytest.fixture(scope="module")
def lab_site(lab_home):
    with served(lab_home) as address:
        yield address


@pytest.fixture
def editable_site(lab_home, tmp_path):
    with served(shutil.copytree(lab_home, tmp_path / "copy"), lambda library: app_for(library, [])) as address:
        yield address


def test_from_precedents_to_a_comparison_its_evidence_and_its_export(page, lab_site):
    page.goto(f"{lab_site}/cases")
    page.get_by_label("The failure").fill("fatigue")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Searched 4 cases")
    expect(page.get_by_role("region", name="Ruled out in")).to_contain_text("FA-2103")
    page.get_by_label("FA-2101").check()
    page.get_by_label("FA-2102").check()
    page.get_by_role("button", name="Compare the ticked cases").click()
    expect(page.get_by_role("row", name="Service life")).to_contain_text("not found")
    with page.expect_download() as download:
        page.get_by_role("link", name="Word").click()
    assert len(docx.Document(str(download.value.path())).tables[0].rows) == 3
    page.get_by_role("row", name="Cause").get_by_title("keyway").click()
    expect(page.locator("mark")).to_have_text("The root cause was a sharp keyway corner.")


def test_the_active_case_shows_holds_and_clears(page, lab_site):
    page.goto(lab_site)
    ask_on(page, "What was the hydraulic pressure at Hull?")
    active = page.get_by_role("group", name="Under discussion")
    expect(active).to_contain_text("FA-2102")
    ask_on(page, "What was its end play?")
    expect(page.locator(".value")).to_have_text("0.90 mm")
    active.get_by_role("link", name="Clear").click()
    expect(active).to_have_count(0)


def test_a_timeline_marks_what_it_inferred(page, lab_site):
    page.goto(f"{lab_site}/cases/timeline")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("row", name="The following day")).to_contain_text(
        "Inferred: “The following day”, from 2020-12-28"
    )


def test_corrections_are_made_in_place_and_undone(page, editable_site):
    page.goto(f"{editable_site}/library")
    page.get_by_role("link", name="leeds-shaft.md").click()
    page.get_by_role("link", name="Facts").click()
    page.get_by_label("Correct Incident date").click()
    page.get_by_label("Right value").fill("03/04/2021")
    page.get_by_label("Your name").fill("<i>R. Lab</i>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("could be 2021-04-03 or 2021-03-04")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Tables").click()
    page.get_by_role("button", name="295").click()
    page.get_by_label("Right value").fill("259")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="Core")).to_contain_text("259 corrected from 295")
    page.goto(f"{editable_site}/cases/corrections")
    expect(page.get_by_role("row", name="Core")).to_contain_text("<i>R. Lab</i>")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("main")).to_contain_text("Nothing has been corrected")


def test_the_api_works_on_cases_and_serve_corrects_nothing(lab_site):
    with client_of(lab_site) as api:
        asked = api.post("/api/ask", json={"question": "What was its end play?", "scope": ["FA-2101"]}).json()
        assert (asked["value"], asked["scope"]) == ("0.42 mm", ["FA-2101"])
        assert api.post("/api/precedents", json={"text": "scuffing"}).json()["cases"][0]["case_id"] == "FA-2104"
        assert len(api.post("/api/compare", json={"cases": ["FA-2101", "FA-2102"]}).json()["cases"]) == 2
        assert api.get("/api/timeline", params={"case": "FA-2101"}).json()["events"][0]["date"] == "2020-12-28"
        assert (
            api.post("/api/corrections", json={"doc": "derby-pump", "field": "case", "value": "X"}).status_code == 405
        )
        assert api.get("/api/corrections").json() == []


def test_a_record_is_reviewed_by_keyboard_and_the_approval_outlives_a_rename_a_rebuild_and_a_restart(
    page, folder, home
):
    def press(key):
        with page.expect_event("load"):
            page.keyboard.press(key)

    with direct_batches():
        ingest([write_archive(folder, ["derby-pump.md", "ripon-gear.md"])], home)
        with served(home, lambda library: app_for(library, [])) as address:
            page.goto(f"{address}/cases/review")
            page.get_by_role("link", name="FA-2103").click()
            page.get_by_label("Your name").first.fill("R. Lab")
            page.keyboard.press("Enter")
            press("a")
            expect(page.locator(".field.current")).to_contain_text("Title")
            page.keyboard.type("j" * 10)
            expect(page.get_by_label("Source of Cause").locator("mark")).to_have_text(
                "The root cause was water in the grease."
            )
            page.keyboard.press("e")
            page.get_by_label("Right value").fill("A split seal")
            expect(page.get_by_label("The report's words")).to_have_value("")
            page.keyboard.press("Escape")
            page.keyboard.press("p")
            expect(page.get_by_role("dialog")).to_contain_text("Correct cause")
            page.get_by_role("button", name="The pump bearing failed by corrosion.").press("Enter")
            with page.expect_navigation():
                page.get_by_role("button", name="Save").dblclick()
            expect(page.get_by_label("Source of Cause").locator("mark")).to_have_text(
                "The pump bearing failed by corrosion"
            )
            press("A")
            expect(page.locator("[data-review-state]")).to_contain_text("approved by R. Lab")
        (folder / "derby-pump.md").rename(folder / "renamed.md")
        (home / "catalog.duckdb").unlink()
        ingest([folder], home, force=True)
    with served(home) as address, client_of(address) as api:
        page.goto(f"{address}/failures")
        page.get_by_role("link", name="Count only approved records").click()
        expect(page.get_by_role("row")).to_have_text(
            [re.compile("Case"), re.compile(r"FA-2103\s+approved[\s\S]*corrosion")]
        )
        assert [row["correction"] for row in api.get("/api/corrections").json()] == [1]


def test_the_register_takes_a_status_and_the_api_has_records_and_briefs(page, editable_site):
    page.goto(f"{editable_site}/cases/recommendations")
    expect(page.get_by_role("main")).to_contain_text("Recurs in 2 cases")
    row = page.get_by_role("row", name="keyway")
    row.get_by_label("Status").select_option("done")
    row.get_by_label("Owner").fill("<b>Workshop</b>")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    with client_of(editable_site) as api:
        [done] = api.get("/api/recommendations", params={"status": "done"}).json()["recommendations"]
        assert done["owner"] == "<b>Workshop</b>"
        assert api.get("/api/facts", params={"doc": "derby-pump"}).json()[0]["modes"] == ["corrosion"]
        assert api.get("/api/brief", params={"case": "FA-2103"}).json()["record"]["review"] == "unreviewed"
        assert api.get("/cases/brief.pdf", params={"case": "FA-2103"}).content.startswith(b"%PDF")
        assert api.get("/cases/recommendations.xlsx").content.startswith(b"PK")


def test_failures_are_counted_by_case_as_corrected(page, editable_site):
    with client_of(editable_site) as api:
        for doc, field, value in [("leeds-note", "client", "cl-042"), ("hull-bracket", "client", "CL-042")]:
            assert api.post("/api/corrections", json={"doc": doc, "field": field, "value": value}).status_code == 201
    page.goto(f"{editable_site}/failures?by=client")
    expect(page.get_by_role("row", name="CL-042")).to_have_text(re.compile(r"2 cases\s+fatigue fracture 2\s*$"))
    expect(page.get_by_role("row", name="No client")).not_to_contain_text("fatigue")
    page.get_by_role("link", name="fatigue fracture 2").click()
    expect(page.get_by_role("blockquote")).to_have_count(2)
