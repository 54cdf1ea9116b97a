"""From an answer, a stage or a cell to the very place in the report, in a real browser."""

import re

from playwright.sync_api import expect
from support.browsing import words_under_highlights

from faultbook import Filters

BEARING, NOTE = "bearing-fluting-BF-2211.pdf", "lab-note-GW-2304.docx"
IS_IN_VIEW = """mark => {
    const [box, frame] = [mark, mark.closest(".sheet") ?? document.documentElement].map(part => part.getBoundingClientRect());
    return box.top >= Math.max(0, frame.top) && box.top < Math.min(innerHeight, frame.bottom);
}"""


def base_of(site, demo, file):
    return f"{site}/library/documents/{demo.lineage(file).doc_id}"


def test_each_citation_of_a_summary_leads_to_its_own_numbered_sentence(page, site, demo):
    page.set_viewport_size({"width": 360, "height": 500})
    citations = demo.ask(question := "Summarise case BF-2211").citations
    assert len({citation.page for citation in citations}) < len(citations)
    page.goto(f"{site}/?q={question}")
    for number, citation in enumerate(citations, start=1):
        page.get_by_label(f"Citation {number}", exact=True).click()
        page.wait_for_function(f"() => ({IS_IN_VIEW})(document.querySelector('#cite-{number}:target'))")
        assert page.locator(":target text").text_content() == str(number)
        assert words_under_highlights(page.locator(":target"), BEARING, citation.page).split() == citation.quote.split()


def test_in_word_a_citation_leads_to_its_sentence_under_its_own_heading(page, site, demo):
    citations = demo.ask(question := "Summarise the report.", Filters(doc=NOTE)).citations
    assert len({citation.locator for citation in citations}) > len({citation.chunk_id for citation in citations})
    page.goto(f"{site}/?q={question}&doc={NOTE}")
    for number, citation in enumerate(citations, start=1):
        page.get_by_label(f"Citation {number}", exact=True).click()
        expect(page.locator(":target")).to_have_text(citation.quote)
        assert page.locator(":target").locator("xpath=preceding::h2[1]").inner_text() == citation.locator


def test_the_text_is_in_order_with_each_table_in_its_section_and_no_markdown(page, site, demo):
    page.goto(base_of(site, demo, BEARING))
    parts = page.locator(".reading :is(h2, .caption)").all_inner_texts()
    assert [part.split()[0] for part in parts if part[0].isdigit()] == [str(number) for number in range(1, 11)]
    assert [parts[parts.index(heading) + 1][:7] for heading in ("6 Grease tests", "7 Electrical measurements")] == [
        "Table 5",
        "Table 6",
    ]
    assert "|" not in page.inner_text("main")
    page.get_by_label("Outline").get_by_role("link", name="8 Discussion").click()
    expect(page.locator(":target")).to_have_text("8 Discussion")
    for chunk in demo.chunks(NOTE):
        page.goto(f"{site}/passage?chunk={chunk.chunk_id}")
        assert ("|" in page.inner_text("main"), page.locator("table").count()) == (False, int(bool(chunk.table_id)))


def test_a_stage_leads_to_its_tables_and_a_cell_back_to_its_page(page, site, demo):
    [table] = [table for table in demo.tables(BEARING) if table.label == "Table 3"]
    [cell] = [cell for cell in table.cells if (cell.row, cell.col) == (1, 1)]
    page.goto(f"{base_of(site, demo, BEARING)}/lineage")
    page.get_by_role("link", name="Tables and cells").click()
    section = page.locator(f"#table-{table.ordinal}")
    with page.expect_download() as download:
        section.get_by_role("link", name="CSV").click()
    assert (table.ordinal, download.value.suggested_filename) == (4, "bearing-fluting-BF-2211 Table 3.csv")
    section.get_by_role("link", name=re.compile("cells")).click()
    page.get_by_role("link", name="row 2, column 2,").click()
    page.locator(".highlight").wait_for()
    assert words_under_highlights(page, BEARING, cell.page) == cell.text


def test_the_viewer_turns_to_any_page_and_zooms_on_a_phone(page, site, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{base_of(site, demo, BEARING)}/viewer")
    page.get_by_role("spinbutton").fill("10")
    page.keyboard.press("Enter")
    page.wait_for_url("**page=10")
    page.get_by_role("link", name="Next").press("Enter")
    picture = page.get_by_alt_text(f"Page 11 of {BEARING}")
    width = picture.bounding_box()["width"]
    for _ in range(2):
        page.get_by_label("Zoom in").press("Enter")
    assert (round(picture.bounding_box()["width"] / width), page.evaluate("document.documentElement.scrollWidth")) == (
        2,
        360,
    )


def test_clear_drops_every_filter_and_a_search_keeps_them(page, site):
    page.goto(f"{site}/?q=What was the rated power?&case=BF-2211")
    page.get_by_role("link", name="Clear").click()
    expect(page.get_by_label("Case")).to_have_value("")
    page.goto(f"{site}/library?check=min_pages")
    page.get_by_label("Search the library").fill("GW-2304")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.locator("td .file").all_inner_texts() == [NOTE]
