import io
import shutil

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from PIL import Image
from support.helpers import read
from support.word import fill, saved

from rag_assets.pipeline.reading.word.runs import NAMESPACES
from rag_store.errors import UnreadableFile

XMLNS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def with_paragraphs(*contents):
    document = docx.Document()
    for content in contents:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {XMLNS}>{content}</w:p>"))
    return document


def test_headings_locate_text_that_has_no_pages(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Case KX-7001"
    document.add_heading("A worn spline", 0)
    document.add_heading("Findings", 1)
    document.add_paragraph("The spline was dry.")
    for _ in range(11):
        document.add_page_break()
    reading = saved(document, tmp_path)
    [chunk] = reading.chunks
    assert (chunk.pages, chunk.locator, chunk.heading_path) == ([], "Findings", ["A worn spline", "Findings"])
    assert (reading.profile.title, reading.profile.stated.case_id) == ("A worn spline", "KX-7001")
    assert (reading.checks["min_pages"].passed, reading.checks["min_pages"].detail) == (
        True,
        "12 pages, by an estimate",
    )


def test_tracked_changes_read_as_accepted(tmp_path):
    change = f"<w:del><w:r><w:delText>80</w:delText></w:r></w:del><w:ins>{run('95')}</w:ins>"
    moved, hidden = f"<w:moveFrom>{run('Old place.')}</w:moveFrom>", run("Draft price.", "<w:vanish/>")
    joined = f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Tighten to ')}"
    document = with_paragraphs(joined, change + run(" Nm.") + moved + hidden)
    assert saved(document, tmp_path).prose == "Tighten to 95 Nm."


def test_a_text_box_is_read_once(tmp_path):
    box = f"<w:txbxContent><w:p>{run('The pin had sheared.')}</w:p></w:txbxContent>"
    both = f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
    assert saved(with_paragraphs(run("See the box.") + both), tmp_path).prose == "See the box.\nThe pin had sheared."


def test_footnotes_powers_and_symbols(tmp_path):
    raised = '<w:vertAlign w:val="superscript"/>'
    mark, micro = '<w:r><w:footnoteReference w:id="2"/></w:r>', '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
    document = with_paragraphs(
        run("After 4 × 10") + run("6", raised) + run(" turns it was 30") + mark + run(" ") + micro + run("m.")
    )
    notes = f'<w:footnotes {XMLNS}><w:footnote w:id="2"><w:p>{run("Mean of three.")}</w:p></w:footnote></w:footnotes>'
    content_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), content_type, notes.encode(), document.part.package)
    document.part.relate_to(part, f"{NAMESPACES['r']}/footnotes")
    assert saved(document, tmp_path).prose == "After 4 × 10^6 turns it was 30 [2] µm.\n[2] Mean of three."


def test_merged_and_nested_cells(tmp_path):
    document = docx.Document()
    document.add_paragraph("Table 1. Play", style="Caption")
    table = document.add_table(4, 4)
    for first, last in [((0, 0), (1, 0)), ((0, 1), (1, 1)), ((0, 2), (0, 3)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    fill(
        table,
        [
            ["Axle", "Side", "Play (mm)", ""],
            ["", "", "New", "Worn"],
            ["Front", "Left", "0.1", "0.6"],
            ["", "Right", "0.2", "0.9"],
        ],
    )
    fill(table.cell(2, 1).add_table(2, 2), [["Shim", "Size (mm)"], ["Thin", "0.05"]])
    reading = saved(document, tmp_path)
    cell = reading.cell("0.9")
    assert (cell.row_label, cell.col_label, cell.unit, cell.page) == ("Front / Right", "Play (mm) / Worn", "mm", None)
    assert (reading.cell("Front").row_span, reading.cell("Play (mm)").col_span) == (2, 2)
    assert [table.caption for table in reading.tables] == ["Table 1. Play", None]
    assert reading.rows(1) == [["Shim", "Size (mm)"], ["Thin", "0.05"]]


def test_a_picture_becomes_a_figure(tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (60, 40), "blue").save(picture, "JPEG")
    document = docx.Document()
    document.add_paragraph("Figures 1 and 2 show the crack.")
    document.add_picture(picture)
    document.add_paragraph("Figure 2 – The crack")
    reading = saved(document, tmp_path)
    [figure] = reading.figures
    assert (figure.caption, figure.mentions) == ("Figure 2 – The crack", ["Figures 1 and 2 show the crack."])
    with Image.open(reading.files.workspace.home / figure.png) as png:
        assert (png.format, png.size) == ("PNG", (60, 40))


def test_a_doc_without_libreoffice_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: None)
    (tmp_path / "a.doc").write_bytes(rb"{\rtf1 The pin sheared.}")
    with pytest.raises(UnreadableFile, match="needs LibreOffice"):
        read(tmp_path / "a.doc")


def test_digits_that_only_stand_close_do_not_become_one_number(tmp_path):
    def math(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    power = f"<m:oMath>{math('2.5×')}<m:sSup><m:e>{math('10')}</m:e><m:sup>{math('6')}</m:sup></m:sSup></m:oMath>"
    corrected = (
        run("45", "<w:strike/>") + run("55 HRC at 80") + run("0", '<w:vertAlign w:val="superscript"/>') + run("C.")
    )
    document = with_paragraphs(run("It ran ") + power + run(" cycles."), corrected)
    fill(document.add_table(3, 2), [["Run", "Load (kN)"], ["One", "10\n120"], ["Two", "15"]])
    reading = saved(document, tmp_path)
    assert reading.prose == "It ran 2.5×10^6 cycles.\n55 HRC at 80°C."
    assert reading.cell("10; 120").number is None
