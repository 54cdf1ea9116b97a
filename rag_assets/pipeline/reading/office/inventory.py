"""Take stock of a Word or PowerPoint file's parts without its reader, and name what the reader's result lacks."""

import posixpath
from collections.abc import Iterator
from typing import Any

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions, Unread
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.images import shows_text
from rag_assets.pipeline.reading.office.drawings import link_ids
from rag_assets.pipeline.reading.office.package import Link, Package
from rag_store.language.text import words

MIN_READ_SHARE = 0.9
# The parts that hold text of their own, and where in each it stands.
_TEXT_PARTS = {
    "comments": ("a comment", "{*}t", "{*}text"),
    "notesSlide": ("the speaker's notes", "{*}t"),
    "diagramData": ("a diagram", "{*}t"),
}
_METAFILES = (".emf", ".wmf", ".emz", ".wmz", ".svg")


def unread_in_part(
    package: Package, part: str, page: int | None, parsed: ParsedDocument, options: ReadOptions
) -> list[Unread]:
    """Return what the document's main part, or a slide, links to and `parsed` does not hold. `page` is the slide."""
    blocks = [block for block in parsed.blocks if block.page == page]
    read = set(words(" ".join(text for block in blocks for text in texts_of(block))))
    tables = [block.grid for block in blocks if block.grid]
    found = []
    for link in _shown_links(package, part):
        options.on_page(None)
        if link.kind in _TEXT_PARTS:
            what, *tags = _TEXT_PARTS[link.kind]
            found += [] if _has_text(package.xml(link.target), tags, read) else [what]
        elif link.kind in ("chart", "chartEx"):
            longest = max(
                (len(cache.findall("{*}pt")) for cache in package.xml(link.target).iterfind(".//{*}ser/*/*/*")),
                default=0,
            )
            found += (
                [] if any(grid.header_rows == 1 and grid.row_count > longest > 0 for grid in tables) else ["a chart"]
            )
        elif link.kind == "image":
            found += _unread_picture(package, link.target, parsed, options)
        elif link.kind in ("package", "oleObject", "aFChunk"):
            what = "merged text" if link.kind == "aFChunk" else "an embedded object"
            found += [] if link.target in parsed.parts_read else [what]
        elif link.kind in ("video", "audio"):
            found.append("a recording")
    return [Unread(what=what, page=page) for what in dict.fromkeys(found)]


def _shown_links(package: Package, part: str) -> Iterator[Link]:
    """Yield the part's links, but for those of pictures that were deleted or that only stand in for something else."""
    shown = {
        value
        for element in package.xml(part).iter("{*}blip", "{*}imagedata")
        if not any(True for _ in element.iterancestors("{*}Fallback", "{*}del", "{*}object", "{*}oleObj", "{*}bg"))
        for value in link_ids(element)
    }
    return (link for key, link in package.links(part).items() if link.kind != "image" or key in shown)


def _has_text(root: Any, tags: list[str], read: set[str]) -> bool:
    """Return whether nearly all the words under the root were read. A field, such as a slide's number, is no text."""
    paragraphs: dict[Any, str] = {}
    for node in (node for node in root.iter(*tags) if not node.getparent().tag.endswith("}fld")):
        owner = next(node.iterancestors("{*}p"), node)
        paragraphs[owner] = paragraphs.get(owner, "") + (node.text or "")
    wanted = words(" ".join(paragraphs.values()))
    return sum(word in read for word in wanted) >= MIN_READ_SHARE * len(wanted)


def _unread_picture(package: Package, name: str, parsed: ParsedDocument, options: ReadOptions) -> list[str]:
    if posixpath.splitext(name)[1].lower() in _METAFILES:
        return ["a drawing in a format that is not read"]
    is_read = any(
        block.image == name and (block.text or block.has_contents) for block in parsed.blocks if block.kind == "figure"
    )
    return [] if is_read or not shows_text(package.archive.read(name), options.settings) else ["text in a picture"]
