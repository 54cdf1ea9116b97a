"""Work out each block's place in the document's outline."""

import re
from dataclasses import dataclass

from rag_assets.pipeline.parsed.blocks import Block
from rag_store.records import Matter, SectionType

_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*\.?|[IVX]+\.|[A-Z]\.)\s+")
_CONTENTS = re.compile(
    r"(?i)(?:table of )?contents|(?:list|table|index) of (?:figures|tables|illustrations)|figures|tables"
)
_REFERENCES = re.compile(r"(?i)references?(?: cited)?|bibliography|works cited|citations|literature(?: cited)?")
_CONTENTS_ENTRY = re.compile(r"…\s*\w{1,4}$")
_SECTION_TYPES: list[tuple[SectionType, str]] = [
    (
        "Timeline",
        r"timeline|time line|chronolog|sequence of events|history|events (?:preceding|during|following|before)|narrative",
    ),
    (
        "Conclusion",
        r"conclu|probable cause|root cause|recommend|key lessons|lessons learn|corrective action|safety action",
    ),
    ("Summary", r"summary|abstract|synopsis|overview|key facts(?! and)"),
    (
        "Analysis",
        r"analys|examin|investigat|discussion|results|findings|inspection|\btest|metallurg|fractograph|\bcaus|factors?\b|measure",
    ),
]


@dataclass(frozen=True)
class Place:
    """A block's place in the outline. `locator` is the nearest heading, or else a page, line or paragraph number.

    `matter` says whether it is in the body, a table of contents or the references.
    """

    heading_path: tuple[str, ...]
    locator: str
    section_type: SectionType
    matter: Matter


def outline_places(blocks: list[Block]) -> list[Place]:
    """Return the place in the outline of each block, in the same order."""
    block_places = []
    open_headings: list[Block] = []
    for number, block in enumerate(blocks, start=1):
        if block.kind == "heading":
            open_headings = [*(above for above in open_headings if above.level < block.level), block]
        path = tuple(heading.text for heading in open_headings)
        fallback_locator = (
            f"page {block.page}" if block.page else f"line {block.line}" if block.line else f"paragraph {number}"
        )
        block_places.append(
            Place(path, path[-1] if path else fallback_locator, section_type_of(path), _matter_of(block, open_headings))
        )
    return block_places


def section_type_of(path: tuple[str, ...]) -> SectionType:
    """Return the section type given by the innermost heading that suggests one; any conclusion heading overrides it.

    Headings of over ten words are ignored, because a title's words say nothing about its sections.
    """
    headings = [heading.casefold() for heading in path if len(heading.split()) <= 10]
    kinds = [kind for heading in reversed(headings) for kind, pattern in _SECTION_TYPES if re.search(pattern, heading)]
    is_concluding = any(re.search("conclu", heading) for heading in headings)
    return "Conclusion" if is_concluding else kinds[0] if kinds else "Text"


def _matter_of(block: Block, open_headings: list[Block]) -> Matter:
    """Return the block's part of the report: "body", "contents" or "references". `open_headings` are those above it."""
    if _CONTENTS_ENTRY.search(block.text):
        return "contents"
    names = [(heading, _NUMBERING.sub("", heading.text).rstrip(":")) for heading in open_headings]
    if names and _REFERENCES.fullmatch(names[-1][1]):
        return "references"
    if any(_CONTENTS.fullmatch(name) for _, name in names):
        # Text that follows a contents page without a heading of its own is body again.
        is_entry = (
            block.kind == "table" or block is open_headings[-1] or re.search(r"\s(?:\d{1,3}|[ivx]{1,4})$", block.text)
        )
        return "contents" if is_entry else "body"
    return "body"
