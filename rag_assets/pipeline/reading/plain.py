"""Read plain text and Markdown into a parsed document."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, SourceText, estimated_pages
from rag_assets.pipeline.parsed.captions import attach_captions, caption_kind
from rag_assets.pipeline.parsed.characters import join_lines, one_line
from rag_assets.pipeline.parsed.texts import grid_of

WRAPPED_LINE = 55  # characters; a shorter line was ended on purpose
_UNDERLINE = re.compile(r"[-=_*~+| ]{3,}")
_FIELD = re.compile(r"[^:.]{2,30}:\s")
_ITEM = re.compile(r"[-*•]\s|\d{1,3}[.)]\s")


def read_text(text: str) -> ParsedDocument:
    """Return plain text as a parsed document, inferring headings and tables from its layout."""
    lines = [(number, line) for number, line in enumerate(text.splitlines(), start=1) if line.strip()]
    lines = [(number, line) for number, line in lines if not _UNDERLINE.fullmatch(line.strip())]
    blocks: list[Block] = []
    for is_tabular, run in groupby(lines, lambda pair: len(_split_cells(pair[1])) > 1):
        numbered_lines = list(run)
        rows = [_split_cells(line) for _, line in numbered_lines]
        # Where only spaces separate the cells, a row with one missing would put its values under the wrong headers.
        if (
            is_tabular
            and len(rows) > 2
            and (len(set(map(len, rows))) == 1 or all("\t" in line for _, line in numbered_lines))
        ):
            blocks.append(_table_block(rows, numbered_lines[0][0]))
        else:
            blocks += _paragraphs([(number, one_line(line)) for number, line in numbered_lines if one_line(line)])
    return _build_document(blocks, text)


def _split_cells(line: str) -> list[str]:
    """Return the line's cells, split at tabs, bars or runs of spaces. A numbered or indented sentence is one cell."""
    cells = line.split("\t") if "\t" in line else re.split(r" *\| *|(?<![.!?]) {2,}", line.strip().strip("|").strip())
    filled = [cell.strip() for cell in cells if cell.strip()]
    is_item = len(filled) == 2 and _ITEM.fullmatch(f"{filled[0]} ")
    return [line] if is_item or (len(filled) < 2 and (not cells[0].strip() or len(line.split()) > 3)) else cells


def _paragraphs(lines: list[tuple[int, str]]) -> Iterator[Block]:
    """Yield paragraphs, headings and captions from (line number, text) pairs, joining wrapped lines."""
    blocks: list[Block] = []
    last_number, last_line = -1, ""
    for number, line in lines:
        is_wrapped = number == last_number + 1 and len(last_line) >= WRAPPED_LINE and not _FIELD.match(last_line)
        continues_sentence = (
            bool(last_line) and last_line[-1] not in ".!?:" and line[0].islower() and len(last_line.split()) > 5
        )
        if (is_wrapped or continues_sentence) and not (_ITEM.match(line) or _FIELD.match(line)):
            blocks[-1].text = join_lines(blocks[-1].text, line)
        else:
            blocks.append(Block(kind="paragraph", text=line, line=number))
        last_number, last_line = number, line
    for block in blocks:
        is_short = len(block.text.split()) <= 10 and block.text[-1] not in ".!?,;"
        if caption_kind(block.text):
            block.kind = "caption"
        elif is_short and block.text[0].isalnum() and not _FIELD.match(block.text):
            block.kind, block.level = "heading", 1
        yield block


def read_markdown(text: str) -> ParsedDocument:
    """Return Markdown text as a parsed document."""
    tree = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text))
    # Link targets, list numbers and tags are markup, which no chunk is expected to hold.
    prose = re.sub(r"\]\([^)]*\)|(?m:^\s*\d+[.)]\s)|</?[A-Za-z][^<>\n]*>", " ", text)
    return _build_document([block for block in _markdown_blocks(tree) if block.text or block.grid], unescape(prose))


def _markdown_blocks(parent: SyntaxTreeNode) -> Iterator[Block]:
    for node in parent.children:
        line = node.map[0] + 1 if node.map else None
        if node.type == "heading":
            yield Block(kind="heading", text=one_line(_inline_text(node)), level=int(node.tag[1]), line=line)
        elif node.type == "table":
            rows = [[_inline_text(cell) for cell in row.children] for part in node.children for row in part.children]
            yield _table_block(rows, line)
        elif node.type in ("paragraph", "fence", "code_block", "html_block"):
            for text in map(one_line, _inline_text(node).split("\n")):
                yield Block(kind="caption" if caption_kind(text) else "paragraph", text=text, line=line)
        else:
            yield from _markdown_blocks(node)


def _inline_text(node: SyntaxTreeNode) -> str:
    """Return a node's text without markup, with a newline at each hard break and before each "Name: value" line."""
    if node.type in ("softbreak", "hardbreak"):
        following = node.next_sibling
        return "\n" if node.type == "hardbreak" or (following and _FIELD.match(following.content)) else " "
    if node.type in ("html_inline", "html_block"):
        return re.sub(r"<[^<>]*>", " ", node.content.replace("<sup>", "^"))
    return "".join(map(_inline_text, node.children)) if node.children else node.content


def _table_block(rows: list[list[str]], line: int | None) -> Block:
    return Block(kind="table", grid=grid_of([list(map(one_line, row)) for row in rows]), line=line)


def _build_document(blocks: list[Block], text: str) -> ParsedDocument:
    """Return the blocks as a document with a title and captions. `text` is its raw text, for counts and checks."""
    title = next((block.text for block in blocks[:3] if block.kind == "heading"), None)
    return ParsedDocument(
        title=title,
        page_count=estimated_pages(text),
        page_basis="estimated",
        blocks=attach_captions(blocks),
        source=[SourceText(page=None, text="\n".join(one_line(line) for line in text.splitlines()))],
    )
