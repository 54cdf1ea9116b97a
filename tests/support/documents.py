"""Builders of the documents that the tests read."""

from contextlib import contextmanager
from xml.sax.saxutils import escape

import pymupdf
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))  # unlike the built-in fonts, it has ligatures and a true minus

BODY = ParagraphStyle("body", fontName="Vera", fontSize=10, leading=14, spaceBefore=6, spaceAfter=6)
HEADING = ParagraphStyle("heading", fontName="Helvetica-Bold", fontSize=14, leading=18, spaceBefore=12, spaceAfter=6)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, colors.black)]
NEW_PAGE = PageBreak()
HEIGHT = A4[1]

FILLER = (
    "The parts were washed in solvent and laid out in the order of their removal. "
    "Each was photographed from both sides before any cut was made, and the labels were checked against the list."
)


def heading(text):
    return Paragraph(escape(text), HEADING)


def table(rows, style=GRID, **options):
    return Table(rows, style=[("FONTNAME", (0, 0), (-1, -1), "Vera"), *style], spaceBefore=6, spaceAfter=12, **options)


def write_pdf(path, *parts, footer=None, **options):
    """Strings are paragraphs, in reportlab's markup."""

    def decorate(canvas, document):
        if footer:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(72, 30, footer.format(page=document.page))

    flowables = [Paragraph(part, BODY) if isinstance(part, str) else part for part in parts]
    SimpleDocTemplate(str(path), invariant=True, **options).build(
        flowables, onFirstPage=decorate, onLaterPages=decorate
    )
    return path


@contextmanager
def drawn_pdf(path, **options):
    canvas = Canvas(str(path), invariant=True, **options)
    yield canvas
    canvas.save()


def draw_lines(canvas, x, top, lines, size=10, font="Vera"):
    canvas.setFont(font, size)
    for number, line in enumerate(lines):
        canvas.drawString(x, HEIGHT - top - number * size * 1.3, line)


def scanned(source, path, turn=0):
    """The PDF as a scanner would give it: pictures of its pages, and no text."""
    with pymupdf.open(source) as original, pymupdf.open() as scan:
        for page in original:
            picture = page.get_pixmap(matrix=pymupdf.Matrix(2, 2).prerotate(turn), colorspace="gray")
            sheet = scan.new_page(width=picture.width / 2, height=picture.height / 2)
            sheet.insert_image(sheet.rect, pixmap=picture)
        scan.save(path, deflate=True)
    return path


def write_note(path, case, *sentences):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join([f"Case {case}", *sentences]) + "\n", encoding="utf-8")
    return path
