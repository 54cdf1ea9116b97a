import io
import re

import docx
import pymupdf
import pytest
from PIL import Image
from support.archive import RUNOUT, lines_of, page_with, picture_of_table, saved_pdf, tables_of
from support.documents import FILLER, write_pdf
from support.helpers import read

pytestmark = pytest.mark.slow

TRUE = ["The bore of the sleeve had worn to 80.15 mm on the loaded side.", "Its lining had come away in flakes."]


def picture_of(*lines):
    return page_with(*lines)[1].get_pixmap(dpi=150, clip=(40, 60, 440, 200))


def scan_page(pdf):
    page = pdf.new_page(width=400, height=140)
    page.insert_image(page.rect, pixmap=picture_of(*TRUE))
    return page


def test_a_pictured_table_is_read_under_its_caption_in_pdf_and_word(tmp_path):
    pdf, page = page_with(*[FILLER[:80]] * 3, "Table 4. Journals")
    page.insert_image((72, 200, 330, 280), stream=picture_of_table(tmp_path))
    reading = read(saved_pdf(pdf, tmp_path))
    assert (reading.rows(), reading.tables[0].label) == (RUNOUT, "Table 4")
    assert pymupdf.Rect(72, 200, 330, 280).contains(reading.cell("0.127").box)
    document = docx.Document()
    document.add_picture(io.BytesIO(picture_of_table(tmp_path)))
    document.save(tmp_path / "a.docx")
    assert tables_of(tmp_path / "a.docx") == [RUNOUT]


def test_a_photograph_on_a_text_page_costs_no_ocr(tmp_path, monkeypatch):
    monkeypatch.setattr("rag_assets.pipeline.reading.pdf.ocr._engine", None)
    pdf, page = page_with(*[FILLER[:80]] * 3)
    Image.effect_mandelbrot((600, 400), (-2, -1, 1, 1), 50).save(photograph := io.BytesIO(), "PNG")
    page.insert_image((72, 200, 372, 400), stream=photograph.getvalue())
    reading = read(saved_pdf(pdf, tmp_path))
    assert reading.checks["coverage"].passed and reading.checks["page_text"].passed and len(reading.figures) == 1


def test_a_long_stamp_does_not_hide_the_scan_below_it(tmp_path):
    scan_page(pdf := pymupdf.open()).insert_textbox((20, 100, 380, 140), FILLER, fontsize=8)
    assert TRUE[0] in " ".join(lines_of(saved_pdf(pdf, tmp_path)))


@pytest.mark.parametrize(
    ("layer", "is_read_again"),
    [(TRUE[0], False), ("The b0re of tbe s1eeve had wom to 8O.l5 rnm on the loaded side.", True)],
)
def test_only_a_poor_ocr_layer_is_replaced(tmp_path, layer, is_read_again):
    page = scan_page(pdf := pymupdf.open())
    page.insert_text((32, 40), layer, fontsize=10, render_mode=3)
    page.insert_text((32, 70), TRUE[1], fontsize=10, render_mode=3)
    reading = read(saved_pdf(pdf, tmp_path))
    assert "80.15 mm" in reading.prose and reading.checks["page_text"].value == is_read_again


def test_unmapped_ligatures_are_read_from_their_shapes_or_else_named(tmp_path, monkeypatch):
    with pymupdf.open(write_pdf(tmp_path / "mapped.pdf", "The ﬂange of the ﬁlter had a ﬂaw.")) as pdf:
        for xref in (xref for xref in range(1, pdf.xref_length()) if b"beginbfchar" in (pdf.xref_stream(xref) or b"")):
            pdf.update_stream(xref, re.sub(rb"<FB0[12]>", b"<FFFD>", pdf.xref_stream(xref)))
        path = saved_pdf(pdf, tmp_path)
    assert lines_of(path) == ["The flange of the filter had a flaw."]
    monkeypatch.setattr("rag_assets.pipeline.reading.pdf.pages.read_unmapped_glyphs", lambda *_: None)
    assert "letters that their font does not name on page 1" in read(path).checks["coverage"].detail


def test_a_tiff_has_a_page_and_a_figure_for_each_picture(tmp_path):
    first = picture_of(*TRUE).pil_image().convert("L")
    first.save(tmp_path / "a.tif", save_all=True, append_images=[Image.linear_gradient("L")])
    reading = read(tmp_path / "a.tif")
    assert [chunk.pages for chunk in reading.chunks if "80.15 mm" in chunk.text] == [[1]]
    assert [(figure.page, bool(figure.png)) for figure in reading.figures] == [(1, True), (2, True)]
    assert all(reading.checks[name].passed for name in ("coverage", "page_text", "anchors"))
