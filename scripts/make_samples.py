"""Makes the invented sample reports in rag_assets/samples from the texts in scripts/samples.

In those texts, blank lines separate blocks, `---` starts a page, and
`chart: x title / y title / x y, x y` draws a chart.
"""

from pathlib import Path
from xml.sax.saxutils import escape

import docx
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, String
from reportlab.lib import colors, pagesizes
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepTogether, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

TEXTS = Path(__file__).parent / "samples"
SAMPLES = Path(__file__).parent.parent / "rag_assets" / "samples"
NOTICE = "Invented sample report"

BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=12, leading=18, spaceAfter=10)
CAPTION = ParagraphStyle("caption", fontName="Helvetica-Oblique", fontSize=10, spaceBefore=6, spaceAfter=10)
HEADING = ParagraphStyle(
    "heading", fontName="Helvetica-Bold", fontSize=15, spaceBefore=18, spaceAfter=16, keepWithNext=True
)
TITLE = ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=24, leading=30, spaceAfter=40)


def rows_of(lines: list[str]) -> list[list[str]]:
    """Return the cells of those lines that are table rows."""
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines if line.startswith("|")]


def chart(recipe: str) -> Drawing:
    """Return the line chart for a `chart: x title / y title / x y, x y` line."""
    x_title, y_title, points = recipe.removeprefix("chart: ").split(" / ")
    plot = LinePlot()
    plot.x, plot.y, plot.width, plot.height = 50, 35, 360, 170
    plot.data = [[tuple(map(float, point.split())) for point in points.split(",")]]
    plot.lines[0].strokeColor, plot.lines[0].strokeWidth = colors.navy, 1.5
    return Drawing(440, 230, plot, String(230, 6, x_title, textAnchor="middle"), String(50, 212, y_title))


def flowables(block: str) -> list[Flowable]:
    """Return the ReportLab elements for one block: a page break, heading, chart, paragraph or table."""
    lines = block.split("\n")
    if block == "---":
        return [PageBreak()]
    if block.startswith("#"):
        return [Paragraph(escape(block.lstrip("# ")), HEADING if block.startswith("##") else TITLE)]
    if block.startswith("chart:"):
        return [KeepTogether([chart(lines[0]), Paragraph(escape(lines[1]), CAPTION)])]
    if not (rows := rows_of(lines)):
        return [Paragraph(escape(block), BODY)]
    style = [("GRID", (0, 0), (-1, -1), 0.5, colors.grey), ("BOTTOMPADDING", (0, 0), (-1, -1), 6)]
    if block.startswith("|"):
        return [Table(rows, style=style, hAlign="LEFT"), Spacer(0, 30)]
    style += [("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"), ("BACKGROUND", (0, 0), (-1, 0), colors.whitesmoke)]
    return [
        KeepTogether([Paragraph(escape(lines[0]), CAPTION), Table(rows, style=style, hAlign="LEFT")]),
        Spacer(0, 16),
    ]


def write_pdf(blocks: list[str], path: Path) -> None:
    def footer(canvas, document) -> None:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(78, 36, f"{NOTICE}. Page {document.page}")

    document = SimpleDocTemplate(str(path), pagesize=pagesizes.A4, title=blocks[0].lstrip("# "), invariant=True)
    document.build([part for block in blocks for part in flowables(block)], onFirstPage=footer, onLaterPages=footer)


def write_docx(blocks: list[str], path: Path) -> None:
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = NOTICE
    for block in blocks:
        if block.startswith("#"):
            document.add_heading(block.lstrip("# "), level=int(block.startswith("##")))
        elif rows := rows_of(block.split("\n")):
            if not block.startswith("|"):
                document.add_paragraph(block.split("\n")[0], style="Caption")
            table = document.add_table(len(rows), len(rows[0]), style="Table Grid")
            for row, texts in zip(table.rows, rows, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        else:
            document.add_paragraph(block)
    document.save(str(path))


def main() -> None:
    """Write each sample text as a PDF or, for a lab note, as a Word document."""
    for source in sorted(TEXTS.glob("*.md")):
        blocks = source.read_text("utf-8").strip().split("\n\n")
        if source.stem.startswith("lab-note"):
            write_docx(blocks, SAMPLES / f"{source.stem}.docx")
        else:
            write_pdf(blocks, SAMPLES / f"{source.stem}.pdf")


if __name__ == "__main__":
    main()
