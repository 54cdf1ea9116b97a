"""Builders of the awkward files that a laboratory's archive holds."""

import io
import struct
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pymupdf
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from extract_msg.ole_writer import OleWriter
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from rag_assets.pipeline.parsed.blocks import ReadOptions
from rag_assets.pipeline.reading.formats import read_document
from rag_store.settings import Settings
from support.documents import FILLER, table, write_pdf

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"'
)
RUNOUT = [["Journal", "Runout (mm)", "Taper (mm)"], ["Front", "0.041", "0.008"], ["Rear", "0.127", "0.015"]]


def parse(path, **settings):
    return read_document(path, ReadOptions(Settings(**settings)))


def lines_of(path):
    return [block.text for block in parse(path).blocks if block.text]


def tables_of(path):
    grids = (block.grid for block in parse(path).blocks if block.grid)
    return [[[cell.text for cell in row] for row in grid.rows()] for grid in grids]


def page_with(*lines):
    """A PDF of one page with a line of text every 30 points, from a height of 100. Returns the document and its page."""
    pdf = pymupdf.open()
    page = pdf.new_page()
    for number, line in enumerate(lines):
        page.insert_text((72, 100 + 30 * number), line, fontsize=10)
    return pdf, page


def saved_pdf(pdf, folder):
    pdf.save(folder / "a.pdf")
    return folder / "a.pdf"


def add_field(page, kind, box, value, **properties):
    widget = pymupdf.Widget()
    widget.field_type, widget.field_name, widget.rect = (
        getattr(pymupdf, f"PDF_WIDGET_TYPE_{kind}"),
        f"f{box}",
        pymupdf.Rect(box),
    )
    widget.field_value = value
    for name, setting in properties.items():
        setattr(widget, name, setting)
    page.add_widget(widget)


def picture_of_table(folder, rows=RUNOUT):
    with pymupdf.open(write_pdf(folder / "table.pdf", table(rows))) as pdf:
        box = pymupdf.Rect()
        for drawing in pdf[0].get_drawings():
            box |= drawing["rect"] + (-4, -4, 4, 4)
        return pdf[0].get_pixmap(dpi=200, clip=box).tobytes("png")


def workbook_bytes(rows=RUNOUT, name="Journals"):
    workbook = openpyxl.Workbook()
    workbook.active.title = name
    for row in rows:
        workbook.active.append(row)
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def rewritten(path, change):
    """Pass each member of a ZIP file through `change(name, data)`."""
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def word_with(folder, body, **parts):
    """A Word file of a paragraph and this XML. Each part is (name, kind of link, bytes), and its id fills {its keyword}."""
    document = docx.Document()
    document.add_paragraph(FILLER)
    ids = {
        key: document.part.relate_to(Part(PackURI(f"/word/{name}"), "a/b", data), f"{RELATIONSHIPS}/{kind}")
        for key, (name, kind, data) in parts.items()
    }
    for element in list(parse_xml(f"<w:body {NAMESPACES}>{body.format(**ids)}</w:body>")):
        document.element.body.insert(-1, element)
    document.save(folder / "a.docx")
    return folder / "a.docx"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def legacy_field(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


def deck(path):
    """Two slides: a table with notes, and a chart."""
    presentation = pptx.Presentation()
    first, second = (presentation.slides.add_slide(presentation.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Crankshaft of case KX-4410", "Trend"
    grid = first.shapes.add_table(3, 3, Cm(1), Cm(5), Cm(20), Cm(5)).table
    for r, row in enumerate(RUNOUT):
        for c, text in enumerate(row):
            grid.cell(r, c).text = text
    first.notes_slide.notes_text_frame.text = "The engine stood for 11 weeks."
    data = CategoryChartData(number_format="0.0")
    data.categories = ["Spring", "Autumn"]
    data.add_series("Port", [2, 3.5])
    data.add_series("Starboard", [None, 8.25])
    chart = second.shapes.add_chart(XL_CHART_TYPE.LINE, Cm(1), Cm(5), Cm(20), Cm(10), data).chart
    chart.value_axis.axis_title.text_frame.text = "Leakage (l/h)"
    presentation.save(path)
    return path


def eml_bytes(subject, body, attachments=(), html=None):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "lab@example.org", subject, "Tue, 05 Mar 2024 10:15:00 +0100"
    message.set_content(body)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in dict(attachments).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    if attachments:
        message.set_boundary(f"part-{len(subject)}")
    return message.as_bytes()


def write_msg(path, subject, body, name, data):
    """An Outlook file with one attachment, in the streams that MS-OXMSG names."""

    def number(tag, value):
        return struct.pack("<IIQ", tag, 6, value)

    writer, attachment = OleWriter(), "__attach_version1.0_#00000000/"
    texts = {"001A": "IPM.Note", "0037": subject, "1000": body}
    streams = {f"__substg1.0_{tag}001F": text.encode("utf-16-le") for tag, text in texts.items()} | {
        "__properties_version1.0": struct.pack("<8x4I8x", 0, 1, 0, 1) + number(0x340D0003, 0x40000),
        f"{attachment}__properties_version1.0": bytes(8) + number(0x37050003, 1),
        f"{attachment}__substg1.0_3707001F": name.encode("utf-16-le"),
        f"{attachment}__substg1.0_37010102": data,
        **{f"__nameid_version1.0/__substg1.0_000{n}0102": b"" for n in (2, 3, 4)},
    }
    for stream, content in streams.items():
        writer.addEntry(stream, content)
    writer.write(str(path))
    return path
