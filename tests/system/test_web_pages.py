"""The pages, in a real browser."""

import threading

import pytest
from playwright.sync_api import expect
from support.batches import direct_batches
from support.browsing import ask_on, served, words_under_highlights
from support.documents import write_note

from rag_assets.ingest.batch import ingest

HOURS = "How many hours had bearing BRG-6319 run when it failed?"


def test_an_answer_stands_beside_its_page_with_the_quote_marked(page, site, demo):
    [citation] = demo.ask(HOURS).citations
    page.goto(site)
    ask_on(page, HOURS)
    assert page.locator(".value").inner_text() == "5,870 hours"
    assert words_under_highlights(page, citation.file, citation.page) == citation.quote
    assert page.locator(".sheet img").evaluate("picture => picture.decode().then(() => picture.naturalHeight)") > 1000
    page.get_by_text("Why this answer").click()
    assert "needle: 5,870 hours, confidence" in page.locator(".answer dl").inner_text()


def test_an_answer_is_copied_as_markdown_and_as_a_link(page, site):
    def copied(button):
        page.get_by_role("button", name=button).click()
        page.get_by_text("Copied.").wait_for()
        return page.evaluate("navigator.clipboard.readText()")

    page.goto(site)
    ask_on(page, HOURS)
    page.goto(copied("Copy link"))
    assert "1. bearing-fluting-BF-2211.pdf, page 2" in copied("Copy as Markdown")


def test_a_table_answer_shows_its_cells_its_sql_and_a_chart(page, site, demo):
    question = "Which tooth has the highest dedendum wear?"
    answer = demo.ask(question)
    page.goto(site)
    ask_on(page, question)
    cited = answer.citations[0]
    assert page.locator(".grid .used").all_inner_texts() == ["7", "465"]  # the value, and the cell that picked it
    assert words_under_highlights(page, cited.file, cited.page) == "7 465"
    assert page.locator(".sql").inner_text() == answer.sql
    assert (page.locator(".chart .meter").count() > 3, page.locator(".chart .marked").count()) == (True, 1)


def test_a_filter_keeps_other_cases_out(page, site):
    page.goto(site)
    page.get_by_label("Case").select_option("GW-2304")
    ask_on(page, HOURS)
    assert page.locator(".answer .badge").first.inner_text() == "not found"


def test_the_library_is_searched_and_sorted_and_gives_a_table_as_csv(page, site, demo):
    page.goto(f"{site}/library?q=gw-2304")
    page.get_by_role("link", name="File", exact=True).click()
    page.wait_for_url("**down=1*")
    assert page.locator("td .file").all_inner_texts() == ["lab-note-GW-2304.docx", "gear-wear-GW-2304.pdf"]
    page.get_by_role("link", name="gear-wear-GW-2304.pdf").click()
    page.get_by_role("link", name="Tables", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").first.click()
    stored = demo.workspace.home / demo.tables("gear-wear-GW-2304")[0].csv
    assert download.value.path().read_bytes() == stored.read_bytes()


def test_a_figure_on_the_dashboard_leads_to_its_documents(page, site):
    page.goto(f"{site}/quality")
    page.get_by_role("row", name="Ten pages or more").get_by_role("link", name="2 of 3").click()
    page.wait_for_url("**/library?*")
    assert page.locator("td .file").all_inner_texts() == ["lab-note-GW-2304.docx"]


def test_lineage_shows_each_stage_and_leads_to_its_partition(page, site, demo):
    lineage = demo.lineage("gear-wear-GW-2304")
    page.goto(f"{site}/library/documents/{lineage.doc_id}/lineage")
    partitions = page.get_by_role("link", name="partition").evaluate_all("links => links.map(link => link.href)")
    ends = [f"{stage.stage}?view=partitions&partition={lineage.doc_id}" for stage in lineage.stages]
    assert sorted(link.partition("/assets/")[2] for link in partitions) == sorted(ends)
    node = page.locator(".node", has=page.get_by_role("link", name="Chunks", exact=True))
    assert f"{len(demo.chunks(lineage.doc_id))} chunks" in node.inner_text()
    node.get_by_role("link").first.click()
    expect(page.locator(".chunk")).to_have_count(len(demo.chunks(lineage.doc_id)))


def test_a_failure_mode_leads_to_its_marked_passage(page, site):
    page.goto(f"{site}/failures")
    page.locator(".chip", has_text="electrical erosion").first.click()
    page.locator("blockquote > a").first.click()
    page.locator(".highlight").first.wait_for()
    assert "bearing-fluting-BF-2211.pdf" in page.locator(".evidence header").first.inner_text()


def test_it_works_by_keyboard_alone(page, site):
    page.goto(f"{site}/library")
    for _ in range(3):
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.wait_for_selector("input:focus")
    page.keyboard.type(HOURS)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    reached = []
    for _ in range(25):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.textContent"))
    assert {"Filters", "Copy link", "Why this answer", "Original"} <= set(reached)


def test_no_page_is_wider_than_a_phone(page, site, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    document = f"/library/documents/{demo.documents()[0].doc_id}"
    paths = ["/", f"/?q={HOURS}", "/library", "/library/cases", "/failures", "/quality", "/cases?q=wear"]
    paths += ["/cases/compare?case=BF-2211&case=GW-2304", "/cases/timeline?case=BF-2211", "/cases/corrections"]
    paths += ["/cases/review", "/cases/review?case=BF-2211", "/cases/recommendations"]
    for path in [
        *paths,
        *(document + rest for rest in ("", "/facts", "/tables", "/tables/2/cells", "/figures", "/chunks", "/lineage")),
    ]:
        assert (page.goto(site + path).status, page.evaluate("document.documentElement.scrollWidth")) == (200, 360), (
            path
        )


@pytest.mark.parametrize("path", ["/", "/library", "/failures", "/quality"])
def test_an_empty_library_says_how_to_begin(page, home, path):
    with served(home) as address:
        page.goto(address + path)
        assert f"faultbook ingest FOLDER --home {home}" in page.inner_text("main")
    assert not home.exists()


def test_markup_in_a_report_a_name_or_a_question_stays_text(page, folder, home):
    markup = "<em id=x>"
    write_note(folder / f'{markup}"é.txt', "KX-1001", f"The crack {markup} was 11 mm long.")
    with direct_batches():
        ingest([folder], home, client=markup)
    with served(home) as address:
        page.goto(address)
        ask_on(page, f"How long was the crack {markup}?")
        assert page.locator(".passage mark").inner_text() == f"The crack {markup} was 11 mm long."
        assert page.locator("#x").count() == 0
        with page.expect_download() as download:
            page.get_by_role("link", name="Original").click()
        assert download.value.suggested_filename.endswith("é.txt")
        page.goto(f"{address}/library")
        assert (page.locator("#x").count(), page.inner_text("table").count(markup)) == (0, 2)


def test_an_ambiguous_question_is_settled_by_a_click_and_a_declined_one_shows_leads(page, site):
    page.goto(f"{site}/?q=What was the rated power?")
    page.get_by_label("Options").get_by_role("link", name="BF-2211").click()
    assert page.locator(".value").inner_text() == "200 kW"
    assert "Case BF-2211, confidence" in page.locator(".answer").inner_text()
    page.goto(f"{site}/?q=What did the new gearbox cost?")
    assert page.get_by_role("heading", name="not an answer").is_visible()
    assert (page.locator(".value").count(), page.locator(".highlight, mark").count() > 0) == (0, True)


def test_an_llms_steps_show_while_it_works_and_then_give_way_to_the_answer(page, assisted, endpoint):
    may_reply = threading.Event()
    endpoint.replies["Reading"] = lambda _: may_reply.wait(60) and "no JSON"
    with served(assisted.workspace.home, llm_model="scripted") as address:
        page.goto(f"{address}/?q={HOURS}", wait_until="commit")
        expect(page.get_by_label("Steps").get_by_text("Reading the best passages and tables")).to_be_visible()
        assert page.locator(".value").count() == 0
        may_reply.set()
        expect(page.locator(".value")).to_have_text("5,870 hours")
        expect(page.get_by_label("Steps")).to_be_hidden()
        expect(page.locator(".answer")).to_contain_text("Answered without the LLM")
