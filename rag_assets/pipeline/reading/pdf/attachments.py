"""Take the attached files out of a PDF: those of the document, as in a portfolio, and those pinned to a page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import AttachedFile
from rag_store.settings import Settings


def attached_files(pdf: Any, settings: Settings) -> list[AttachedFile]:
    """Return the PDF's attached files. One that is damaged, or past what a file may unpack to, has no bytes."""
    sources: list[tuple[str, int, Callable[[], bytes]]] = [
        (info["ufilename"] or info["filename"] or info["name"], info["size"], partial(pdf.embfile_get, i))
        for i, info in enumerate(map(pdf.embfile_info, range(pdf.embfile_count())))
    ]
    pages = [pdf[number] for number in range(pdf.page_count)]  # an annotation needs its page to stay loaded
    sources += [
        (pin.file_info["filename"], pin.file_info["size"], pin.get_file)
        if pdf.xref_get_key(pin.xref, "FS/EF/F")[0] == "xref"
        else (pin.info["content"] or "a link to a file", 0, bytes)
        for page in pages
        for pin in page.annots([pymupdf.PDF_ANNOT_FILE_ATTACHMENT])
    ]
    files, room = [], settings.max_unpacked_mb * 1e6
    for name, size, read in sources:
        try:
            data = read() if size <= room else b""
        except (ValueError, RuntimeError, pymupdf.mupdf.FzErrorBase):
            data = b""
        room -= len(data)
        files.append(AttachedFile(name=name, data=data))
    return files
