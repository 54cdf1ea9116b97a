import shutil

import docx
import pytest
from playwright.sync_api import expect
from support.browsing import ask_on, client_of, served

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
    page.get_by_role("row", name="Cause").get_by_role("link").first.click()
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
