"""Read an altChunk: a piece of HTML, text, RTF or another Word file that Word merges in when it opens the document."""

import email
import email.policy
import tempfile
from collections.abc import Callable
from pathlib import Path

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument
from rag_assets.pipeline.reading.html import html_blocks
from rag_assets.pipeline.reading.plain import read_text
from rag_assets.pipeline.reading.word.legacy import convert_doc
from rag_store.files.encoding import decode


def chunk_blocks(name: str, data: bytes, read_word: Callable[[bytes], ParsedDocument], seconds: float) -> list[Block]:
    """Return the blocks of the chunk in the part called `name`, or raise UnreadableFile."""
    if data.startswith(b"{\\rtf"):
        with tempfile.TemporaryDirectory() as scratch:
            (rtf := Path(scratch, "chunk.rtf")).write_bytes(data)
            convert_doc(rtf, rtf.with_suffix(".docx"), seconds)
            data = rtf.with_suffix(".docx").read_bytes()
    if data.startswith(b"PK"):  # its pictures are parts of another package, and so cannot be shown
        return [block for block in read_word(data).blocks if block.kind != "figure"]
    if name.endswith((".mht", ".mhtml")):
        body = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
        return html_blocks(decode(body.get_payload(decode=True))) if body else []  # type: ignore[arg-type]
    return read_text(decode(data)).blocks if name.endswith(".txt") else html_blocks(decode(data))
