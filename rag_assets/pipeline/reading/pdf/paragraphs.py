"""Group lines into paragraphs, and tell headings, captions and footnotes from body text."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from rag_assets.pipeline.parsed.blocks import Block, BlockKind
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.characters import join_lines, one_line
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Phrase, enclosing, group_into_rows
from rag_assets.pipeline.reading.pdf.order import Inset, Item

MAX_HEADING_WORDS = 25
BULLETS = "•●○◦▪■□‣⁃·☐☒☑"
_MARKER = re.compile(rf"[{BULLETS}]|[-–*]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{1,4}})[.)]|\d{{1,3}}(?:\.\d+)*\.?|\[\d+\]")
_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+[A-Z]")
_FIELD = re.compile(r"[A-Z][^\s:.,]*(?: [^\s:,]+){0,4}[:?](?: |$)")
_CONTENTS_LINE = re.compile(r"(?:\. ?){4,}\s*\w{1,4}$")
_ENDS_SENTENCE = re.compile(r"""[.!?:]["”’)]*(?: \[[\d,]+\])?$""")


@dataclass(frozen=True)
class Style:
    """The font and vocabulary of the document's body text, which headings and footnotes stand out from."""

    size: float
    bold: bool
    vocabulary: Container[str]


def body_style(pages: list[Page]) -> Style:
    """Return the size and weight of the document's body text, and its vocabulary."""
    words = [word for page in pages for word in page.words]
    # Running text is in lower case; tables, which may outweigh it, are mostly not.
    font_counts = Counter((round(word.size, 1), word.bold) for word in words if word.text.islower())
    (size, bold), _ = font_counts.most_common(1)[0] if font_counts else ((10.0, False), 0)
    vocabulary = set()
    for previous, word in zip([None, *words], words, strict=False):
        if not word.text.endswith("-") and not (previous and previous.text.endswith("-")):
            vocabulary.update(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", word.text.casefold()))
    return Style(size, bold, vocabulary)


@dataclass
class Paragraph:
    """Consecutive lines that belong together, before they are classified as a kind of block."""

    lines: list[Phrase] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return enclosing(line.box for line in self.lines)

    @property
    def size(self) -> float:
        """The median type size of the lines, in points."""
        return median(line.size for line in self.lines)

    def text(self, vocabulary: Container[str] = ()) -> str:
        """Return the lines joined into one, with broken words mended and leader dots replaced by "…"."""
        text = ""
        for line in self.lines:
            text = join_lines(text, line.text, vocabulary)
        return one_line(re.sub(r"(?:\. ?){5,}", " … ", text))


def ends_sentence(text: str) -> bool:
    """Return whether the text ends in . ! ? or :, ignoring closing quotes, brackets and a footnote mark."""
    return bool(_ENDS_SENTENCE.search(text[-16:]))


def paragraphs_of(column: list[Item]) -> Iterator[Paragraph | Inset]:
    """Yield the column's paragraphs, tables and figures from top to bottom."""
    upright = [item for item in column if isinstance(item, Phrase) and not item.words[0].turned]
    lines = [Phrase([word for phrase in row for word in phrase.words]) for row in group_into_rows(upright)]
    gaps = [
        (below.box.y0 - above.box.y1) / below.size
        for above, below in pairwise(lines)
        if _continues_sentence(above, below)
    ]
    leading = min(median(gaps), 1.5) if gaps else 0.3
    right_edge = max((line.box.x1 for line in lines), default=0)
    others = [item for item in column if isinstance(item, Inset) or item.words[0].turned]
    paragraph = Paragraph()
    for item in sorted([*lines, *others], key=lambda item: item.box.y0):
        if paragraph.lines and (isinstance(item, Inset) or _starts_new_paragraph(paragraph, item, leading, right_edge)):
            yield paragraph
            paragraph = Paragraph()
        if isinstance(item, Inset):
            yield item
        else:
            paragraph.lines.append(item)
    if paragraph.lines:
        yield paragraph


def _continues_sentence(above: Phrase, line: Phrase) -> bool:
    """Return whether `line` opens in lower case after an unfinished line of more than three words."""
    return line.text[0].islower() and len(above.words) > 3 and not ends_sentence(above.text)


def _starts_list_item(line: Phrase, above: Phrase) -> bool:
    """Return whether `line` opens with a bullet, or with a number or dash that does not continue the line above."""
    first = line.words[0]
    if first.text[0] in BULLETS:
        return True
    if len(line.words) < 2 or not _MARKER.fullmatch(first.text):
        return False
    is_tabbed = line.words[1].box.x0 - first.box.x1 > 0.7 * first.size and first.box.x0 < above.box.x0 - 3
    is_next_dash = first.text in "-–" and above.words[0].text == first.text
    return is_tabbed or is_next_dash or ends_sentence(above.text) or above.text.endswith((";", "; and", "; or"))


def _starts_new_paragraph(paragraph: Paragraph, line: Phrase, leading: float, right_edge: float) -> bool:
    """Return whether `line` begins a new paragraph. `leading` is the usual gap between lines, in type sizes."""
    above = paragraph.lines[-1]
    if line.words[0].turned or above.words[0].turned or line.box.y0 - above.box.y1 > (leading + 0.35) * line.size:
        return True
    if (
        abs(line.size - above.size) > 0.08 * line.size
        or _starts_list_item(line, above)
        or _CONTENTS_LINE.search(above.text)
    ):
        return True
    had_room = right_edge - above.box.x1 > line.words[0].box.width + 2 * line.size
    if line.bold != above.bold or (line.italic != above.italic and had_room):
        return not line.text[0].islower()
    if caption_kind(line.text) and (had_room or ends_sentence(above.text)):
        return True
    if _FIELD.match(line.text) and _FIELD.match(paragraph.lines[0].text):
        return True
    if line.bold and _SECTION_NUMBER.match(line.text):
        return True
    is_lone_phrase = len(paragraph.lines) == 1 and above.box.width < 0.4 * (right_edge - above.box.x0)
    if is_lone_phrase and had_room and line.text[0].isupper() and not caption_kind(above.text):
        return True
    indented = line.box.x0 - above.box.x0 > line.size and len(paragraph.lines) > 1
    return ends_sentence(above.text) and (had_room or indented)


def to_block(paragraph: Paragraph, page: Page, style: Style) -> Block:
    """Return the paragraph as a block of the right kind.

    A heading's `level` is its type size in tenths of a point, until `rank_headings` has seen them all.
    """
    text = paragraph.text(style.vocabulary)
    kind = _block_kind(paragraph, text, page, style)
    level = round(paragraph.size * 10) if kind == "heading" else 0
    return Block(kind=kind, text=text, page=page.number, level=level, box=page.viewer_box(paragraph.box))


def _block_kind(paragraph: Paragraph, text: str, page: Page, style: Style) -> BlockKind:
    """Return the kind of block that the paragraph is: a caption, a footnote, a heading or an ordinary paragraph."""
    lines = paragraph.lines
    if "…" in text:
        return "paragraph"
    if caption_kind(text):
        return "caption"
    is_small = paragraph.size < 0.93 * style.size
    is_marked = re.match(r"\[\d+\]", text) or (is_small and re.match(r"\d{1,3} [A-Z‘“]|[*†‡]", text))
    if is_marked and paragraph.box.y0 > 0.6 * page.box.height:
        return "footnote"
    is_title_like = (
        len(text.split()) <= MAX_HEADING_WORDS
        and len(lines) <= 5
        and re.search(r"[^\W\d_]{3}", text)
        and not (text[0].islower() or text[0] in BULLETS or text.endswith((",", ";")) or lines[0].words[0].turned)
    )
    if not is_title_like:
        return "paragraph"
    if paragraph.size > 1.14 * style.size and not (text.endswith(".") and len(text.split()) > 10):
        return "heading"
    if len(lines) > 2 or text.endswith(".") or paragraph.size < 0.85 * style.size:
        return "paragraph"
    is_bold = all(line.bold for line in lines) and not style.bold
    number = _SECTION_NUMBER.match(text)
    is_numbered = number and (all(line.italic for line in lines) or ("." in number[1] and len(text.split()) <= 10))
    is_short_on_a_scan = page.ocr and len(text.split()) <= 5 and ":" not in text  # OCR tells nothing of bold type
    is_capitals = text.isupper() and len(lines) == 1 and sum(c.isalpha() for c in text) > 0.7 * len(text) > 4
    return (
        "heading"
        if is_bold or is_capitals or ((is_numbered or is_short_on_a_scan) and text[-1] != ":")
        else "paragraph"
    )


def rank_headings(blocks: list[Block]) -> None:
    """Replace each heading's type size with its level, from 1 for the largest. Within one size, 3.1 is below 3."""
    headings = [block for block in blocks if block.kind == "heading"]

    def rank_key(block: Block) -> tuple[int, int]:
        number = _SECTION_NUMBER.match(block.text)
        return -round(block.level / 10), number[1].count(".") if number else 0

    levels = {key: level for level, key in enumerate(sorted({rank_key(block) for block in headings}), start=1)}
    for block in headings:
        block.level = levels[rank_key(block)]
