import pymupdf
import pytest
from support.documents import heading, scanned, table, write_pdf
from support.helpers import read

pytestmark = pytest.mark.slow

SENTENCE = "The coupling bolts were found loose, and the gap measured 0.45 mm."
ROWS = [
    ["Bolt", "Torque (Nm)", "Stretch (mm)"],
    ["North", "118", "0.21"],
    ["East", "74", "0.13"],
    ["South", "131", "0.24"],
]
SMALL_PAGE = (480, 330)


@pytest.mark.parametrize(
    ("turn", "style"), [(0, {}), (90, {"style": []})], ids=["upright, ruled", "sideways, borderless"]
)
def test_a_scan_is_read_with_its_table(tmp_path, turn, style):
    grid = table(ROWS, colWidths=100, **style)
    source = write_pdf(
        tmp_path / "source.pdf",
        SENTENCE,
        "Table 1. Bolt torque",
        grid,
        pagesize=SMALL_PAGE,
        leftMargin=30,
        rightMargin=30,
    )
    reading = read(scanned(source, tmp_path / "scan.pdf", turn))
    assert reading.prose == SENTENCE
    assert (reading.tables[0].caption, reading.rows()) == ("Table 1. Bolt torque", ROWS)
    assert reading.checks["page_text"].detail == "page 1 read by OCR"


@pytest.mark.parametrize("turn", [0, 90])
def test_an_archives_stamp_does_not_hide_the_scan_under_it(tmp_path, turn):
    source = write_pdf(tmp_path / "source.pdf", SENTENCE, pagesize=SMALL_PAGE)
    with pymupdf.open(scanned(source, tmp_path / "scan.pdf", turn)) as pdf:
        pdf[0].insert_text((10, 12), "Archive copy, box 17", fontsize=7)
        pdf.save(tmp_path / "stamped.pdf")
    assert SENTENCE in read(tmp_path / "stamped.pdf").prose


def test_only_the_page_with_a_broken_font_goes_through_ocr(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "bad.pdf", SENTENCE, pagesize=SMALL_PAGE)) as bad:
        font = next(font[0] for font in bad[0].get_fonts() if "Vera" in font[3])
        map_xref = int(bad.xref_get_key(font, "ToUnicode")[1].split()[0])
        bad.update_stream(map_xref, bad.xref_stream(map_xref).replace(b"> <00", b"> <E0"))
        assert "coupling" not in bad[0].get_text()
        with pymupdf.open(write_pdf(tmp_path / "good.pdf", heading("Findings"))) as pdf:
            pdf.insert_pdf(bad)
            pdf.save(tmp_path / "a.pdf")
    reading = read(tmp_path / "a.pdf")
    assert reading.prose == f"Findings\n{SENTENCE}"
    assert reading.checks["page_text"].detail == "page 2 read by OCR"
