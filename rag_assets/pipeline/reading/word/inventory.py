"""Take stock of the elements of a Word document's body that hold content without being text."""

from collections.abc import Iterator
from typing import Any

from rag_assets.pipeline.parsed.blocks import ParsedDocument, Unread
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.options import TICKED
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.word.runs import NAMESPACES

_LIVE = "[not(ancestor::w:del or ancestor::mc:Fallback)]"
_ON = "[not(@w:val='0' or @w:val='false')]"


def unread_in_body(body: Any, numbering: Any, parsed: ParsedDocument) -> list[Unread]:
    """Return the form fields and automatic numbers that `parsed` lacks. Call this before its ticks are read."""
    texts = [text for block in parsed.blocks for text in texts_of(block)]
    return [Unread(what=what) for what in dict.fromkeys(_missing(body, numbering, texts))]


def _missing(body: Any, numbering: Any, texts: list[str]) -> Iterator[str]:
    def find(root: Any, path: str, **keys: str) -> list[Any]:
        return list(root.xpath(path, namespaces=NAMESPACES, **keys))

    whole = "\n".join(texts)
    if len(find(body, f".//w:checkBox{_LIVE}/w:checked{_ON}")) > whole.count(TICKED):
        yield "a ticked form field"
    for entries in find(body, f".//w:ddList{_LIVE}[w:listEntry]"):
        if not any(one_line(entry) in whole for entry in find(entries, "w:listEntry/@w:val")):
            yield "a drop-down form field"
    counted = "w:lvl[@w:ilvl='0'][w:numFmt/@w:val='decimal'][w:lvlText/@w:val!='']"
    definitions = [] if numbering is None else find(numbering, f"w:abstractNum[{counted}]/@w:abstractNumId")
    lists = {
        key for own in definitions for key in find(numbering, "w:num[w:abstractNumId/@w:val=$own]/@w:numId", own=own)
    }
    items = [
        one_line("".join(find(paragraph, "w:r/w:t/text()")))
        for paragraph in find(body, f".//w:p{_LIVE}[w:pPr/w:numPr[not(w:ilvl/@w:val!='0')]]")
        if set(find(paragraph, "w:pPr/w:numPr/w:numId/@w:val")) & lists
    ]
    if any(items) and set(filter(None, items)) <= set(texts):
        yield "the automatic numbers of a list"
