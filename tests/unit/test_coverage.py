"""Each reader is switched off in turn, and the coverage check must name what it would have read."""

import docx
import pytest
from support.archive import (
    add_field,
    deck,
    eml_bytes,
    legacy_field,
    page_with,
    picture_of_table,
    run,
    saved_pdf,
    word_with,
    workbook_bytes,
)
from support.documents import FILLER
from support.helpers import read

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.pictured import with_pictured_text
from rag_assets.pipeline.reading.pdf.annotations import Markup

READING = "rag_assets.pipeline.reading"


def pdf_with(change):
    def build(folder):
        pdf, page = page_with(*[FILLER[:80]] * 3)
        change(page, folder)
        return saved_pdf(pdf, folder)

    return build


def word_of(change):
    def build(folder):
        change(document := docx.Document(), folder)
        document.save(folder / "a.docx")
        return folder / "a.docx"

    return build


def pasted(document, folder):
    (folder / "a.png").write_bytes(picture_of_table(folder))
    document.add_paragraph(FILLER)
    document.add_picture(str(folder / "a.png"))


def word_xml(body, **parts):
    return lambda folder: word_with(folder, body, **parts)


def mail(folder):
    (folder / "a.eml").write_bytes(eml_bytes("Pin", FILLER, {"b.txt": b"The key sheared."}))
    return folder / "a.eml"


PICTURED = pdf_with(lambda page, folder: page.insert_image((72, 300, 330, 380), stream=picture_of_table(folder)))
NUMBERED = f'<w:p><w:pPr><w:numPr><w:numId w:val="5"/></w:numPr></w:pPr>{run("Fit a new key.")}</w:p>'
OBJECT = '<w:p><w:r><w:object><o:OLEObject r:id="{book}"/></w:object></w:r></w:p>'
CASES = {
    "the form field": (pdf_with(lambda page, _: add_field(page, "TEXT", (72, 300, 200, 316), "Polyurea")), "pdf.pages.with_fields", lambda words, fields: (words, [])),
    "a ticked form field on page 1": (pdf_with(lambda page, _: add_field(page, "CHECKBOX", (72, 300, 84, 312), True)), "pdf.pages.take_markup", Markup()),
    "an annotation on page 1": (pdf_with(lambda page, _: page.add_text_annot((72, 300), "Retested.")), "pdf.pages.take_markup", Markup()),
    "an attached file": (pdf_with(lambda page, _: page.parent.embfile_add("b.txt", b"Key.")), "pdf.document.attached_files", []),
    "a ticked form field": (word_xml(f"<w:p>{legacy_field('<w:checkBox><w:checked/></w:checkBox>')}{run('Worn')}</w:p>"), "word.runs.legacy_field_text", ""),
    "a drop-down": (word_xml("<w:p>" + legacy_field('<w:ddList><w:listEntry w:val="Tight"/></w:ddList>') + "</w:p>"), "word.runs.legacy_field_text", ""),
    "the automatic numbers": (word_xml(NUMBERED), "word.numbering.Numbering.next_label", ""),
    "a comment": (word_of(lambda document, _: document.add_comment(document.add_paragraph(FILLER).runs, "Swapped.")), "word.body.BodyReader._attachments", []),
    "merged text": (word_xml('<w:altChunk r:id="{piece}"/>', piece=("a.html", "aFChunk", b"<p>Worn.")), "word.document.chunk_blocks", []),
    "an embedded object": (word_xml(OBJECT, book=("a.xlsx", "package", workbook_bytes())), "office.drawings.embedded_file", None),
    "a chart on page 2": (lambda folder: deck(folder / "a.pptx"), "office.drawings.chart_blocks", []),
    "the speaker's notes on page 1": (lambda folder: deck(folder / "a.pptx"), "slides._notes", []),
    "unread: an attached file": (mail, "mail._attachments", []),
    "a part of the e-mail's text": (mail, "mail._body_blocks", []),
}  # fmt: skip
BY_OCR = {
    "text in a picture on page 1": (PICTURED, "pdf.document.pictured_texts", []),
    "text in a picture": (word_of(pasted), "office.drawings.text_in_picture", []),
}


@pytest.mark.parametrize("loss", [*CASES, *(pytest.param(loss, marks=pytest.mark.slow) for loss in BY_OCR)])
def test_the_loss_is_named_when_its_reader_is_off(tmp_path, monkeypatch, loss):
    build, reader, result = (CASES | BY_OCR)[loss]
    path = build(tmp_path)
    assert read(path).checks["coverage"].passed
    monkeypatch.setattr(f"{READING}.{reader}", result if callable(result) else lambda *_: result)
    check = read(path).checks["coverage"]
    assert not check.passed and loss in check.detail


def test_handwriting_is_named_since_nothing_reads_it(tmp_path):
    path = pdf_with(lambda page, _: page.add_ink_annot([[(80, 300), (120, 320), (160, 300)]]))(tmp_path)
    check = read(path).checks["coverage"]
    assert (check.detail, check.pages) == ("unread: a freehand annotation on page 1", [1])


def test_a_caption_inside_a_picture_stays_in_the_text():
    contents = [
        Block(kind="figure", text="Report C1"),
        Block(kind="caption", text="Figure 5. Corroded wires."),
        Block(kind="paragraph", text="The wires had lost nine tenths of their section."),
    ]
    texts = [block.text for block in with_pictured_text([Block(kind="figure", contents=contents)])]
    assert texts[1:3] == ["Report C1", "Figure 5. Corroded wires."]
