"""Writes a brief as a Word document, a PDF or Markdown."""

import base64
import io
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import pymupdf
from docx.shared import Cm, Pt
from PIL import Image

from rag_query.answers import Citation
from rag_query.cases.brief import Brief
from rag_query.cases.comparison import NOT_FOUND
from rag_query.cases.export.office import MARGIN_CM, new_document
from rag_query.cases.export.sheet import finding_line, printable
from rag_query.formatting import format_place, markdown_text

PAGE_CM, FIGURE_CM = (21.0, 29.7), (13.0, 6.0)
POINTS_PER_CM, PIXELS_PER_CM = 72 / 2.54, 60
Style = Literal["title", "subtitle", "heading", "field", "item", "figure", "small"]
_CSS = """* {font-family: sans-serif; font-size: 9.5pt} p {margin: 2pt 0} ul {margin: 2pt 0; padding-left: 14pt}
h1 {font-size: 15pt; color: #1d5c8f; margin: 0 0 3pt} h2 {font-size: 11pt; color: #1d5c8f; margin: 9pt 0 2pt}
.subtitle {color: #555; margin-bottom: 7pt} .small {font-size: 7.5pt; color: #444; margin: 1pt 0}"""


@dataclass(frozen=True)
class Line:
    """A paragraph of the brief. A field's `name` stands before it in bold, and a figure's text is its caption."""

    style: Style
    text: str
    name: str = ""


def lines_of(brief: Brief) -> list[Line]:
    """Return the brief as paragraphs, with each distinct citation numbered once."""
    record, sources, notes = brief.record, list[Citation](), list(brief.notes)
    review = f"approved by {record.reviewed_by} on {record.reviewed:%Y-%m-%d}" if record.reviewed else "unreviewed"
    about = [
        f"Case {record.name}",
        record.client_id and f"client {record.client_id}",
        record.incident_date,
        f"record {review}",
    ]
    lines = [
        Line("title", record.title or record.name),
        Line("subtitle", " · ".join(str(part) for part in about if part)),
    ]
    for name, findings in brief.fields.items():
        lines.append(
            Line("field", "; ".join(finding_line(finding, sources, notes) for finding in findings), f"{name}: ")
        )
    for heading, findings in brief.sections.items():
        texts = [finding_line(finding, sources, notes) for finding in findings] or [NOT_FOUND]
        lines += [Line("heading", heading), *(Line("item", text) for text in texts)]
        if heading == "Key measurements" and (figure := brief.figure):
            caption = " ".join((figure.caption or "").split()[:40])
            lines.append(Line("figure", f"{caption} ({format_place(figure.file, [figure.page], figure.locator)})"))
    lines += [Line("heading", "Notes"), *(Line("small", note) for note in notes)] if notes else []
    lines.append(Line("heading", "Sources"))
    by_file: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for number, citation in enumerate(sources, start=1):
        by_file[citation.file][f"page {citation.page}" if citation.page else citation.locator] += f"[{number}]"
    for file, places in by_file.items():
        lines.append(Line("small", f"{file}: {'; '.join(f'{marks} {place}' for place, marks in places.items())}"))
    return [Line(line.style, printable(line.text), line.name) for line in lines]


def _picture(brief: Brief) -> tuple[bytes, float]:
    """Return the brief's figure as a JPEG that fits FIGURE_CM, and its width in centimetres."""
    with Image.open((brief.figure and brief.figure.png) or "") as image:
        width = min(FIGURE_CM[0], FIGURE_CM[1] * image.width / image.height)
        image.thumbnail((int(FIGURE_CM[0] * PIXELS_PER_CM), int(FIGURE_CM[1] * PIXELS_PER_CM)))
        white = Image.new("RGBA", image.size, "white")
        Image.alpha_composite(white, image.convert("RGBA")).convert("RGB").save(
            buffer := io.BytesIO(), "JPEG", quality=90
        )
    return buffer.getvalue(), width


def _picture_address(brief: Brief) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(_picture(brief)[0]).decode()}"


def to_markdown(brief: Brief) -> bytes:
    """Return the brief as Markdown. The figure is inside the file, at its end."""
    marks = {"title": "# ", "heading": "## ", "item": "- ", "figure": "![Figure][figure]\n\n"}
    paragraphs = [
        marks.get(line.style, "") + (f"**{line.name.strip()}** " if line.name else "") + markdown_text(line.text)
        for line in lines_of(brief)
    ]
    paragraphs += [f"[figure]: {_picture_address(brief)}"] if brief.figure else []
    return ("\n\n".join(paragraphs) + "\n").encode()


def to_docx(brief: Brief) -> bytes:
    lines = lines_of(brief)
    document = new_document(lines[0].text, *PAGE_CM)
    styles = {"title": "Heading 1", "heading": "Heading 2", "item": "List Bullet", "figure": "Caption"}
    for line in lines:
        if line.style == "figure":
            picture, width = _picture(brief)
            document.add_picture(io.BytesIO(picture), width=Cm(width))
            document.paragraphs[-1].paragraph_format.keep_with_next = True
        paragraph = document.add_paragraph(style=styles.get(line.style))
        paragraph.paragraph_format.line_spacing = 1
        paragraph.add_run(line.name).bold = True
        run = paragraph.add_run(line.text)
        if line.style == "small":
            run.font.size, paragraph.paragraph_format.space_after = Pt(7.5), Pt(0)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def to_pdf(brief: Brief) -> bytes:
    def as_html(line: Line) -> str:
        text = escape(line.text)
        if line.style == "figure":
            image = f'<img src="{_picture_address(brief)}" style="width: {_picture(brief)[1] * POINTS_PER_CM:.0f}pt">'
            return f'<p>{image}</p><p class="small">{text}</p>'
        tagged = {"title": f"<h1>{text}</h1>", "heading": f"<h2>{text}</h2>", "item": f"<ul><li>{text}</li></ul>"}
        return tagged.get(line.style, f'<p class="{line.style}"><b>{line.name}</b>{text}</p>')

    lines = lines_of(brief)
    page, margin = pymupdf.Rect(0, 0, *(side * POINTS_PER_CM for side in PAGE_CM)), MARGIN_CM * POINTS_PER_CM
    story: Any = pymupdf.Story("".join(map(as_html, lines)), user_css=_CSS)
    with story.write_with_links(lambda *_: (page, page + (margin, margin, -margin, -margin), None)) as pdf:  # noqa: RUF005
        pdf.set_metadata({"title": lines[0].text})
        pdf.subset_fonts()
        return bytes(pdf.tobytes(garbage=3, deflate=True))
