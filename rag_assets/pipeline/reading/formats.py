"""List the supported file types, and choose the reader for a file."""

from pathlib import Path

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode

_PDF, _ZIP, _OLE, _RTF = "a PDF", "a ZIP archive such as a .docx", "a Word 97-2003 or other old Office file", "RTF"
_TEXT = "plain text or an unknown format"
# Word saves RTF and DOCX under the name .doc, and opens them without a warning.
_ALLOWED_CONTENT = {
    ".pdf": {_PDF},
    ".docx": {_ZIP},
    ".doc": {_OLE, _RTF, _ZIP},
    ".txt": {_TEXT},
    ".md": {_TEXT},
    ".markdown": {_TEXT},
}
SUFFIXES = tuple(_ALLOWED_CONTENT)
CONVERTED = "converted.docx"
CHARACTERS_PER_PAGE = 5000


def read_document(path: Path, options: ReadOptions) -> ParsedDocument:
    """Return the file as a parsed document, or raise UnreadableFile.

    Each reader is imported only when needed, because its libraries take a while to load.
    """
    suffix, settings = path.suffix.lower(), options.settings
    _check_content_matches_suffix(path, suffix)
    if suffix == ".pdf":
        from rag_assets.pipeline.reading.pdf.document import read_pdf

        return read_pdf(path, options)
    if suffix in (".doc", ".docx"):
        from rag_assets.pipeline.reading.word.document import read_docx
        from rag_assets.pipeline.reading.word.legacy import convert_doc

        if suffix == ".doc":
            convert_doc(path, path.with_name(CONVERTED), settings.page_seconds)
        parsed = read_docx(path.with_name(CONVERTED) if suffix == ".doc" else path, settings)
        _check_page_limit(parsed.page_count, settings.max_pages)
        return parsed
    from rag_assets.pipeline.reading.plain import read_markdown, read_text

    _check_page_limit(path.stat().st_size // CHARACTERS_PER_PAGE, settings.max_pages)
    text = decode(path.read_bytes())
    return read_text(text) if suffix == ".txt" else read_markdown(text)


def _check_page_limit(pages: int, limit: int) -> None:
    """Raise UnreadableFile if `pages` is over the limit."""
    if pages > limit:
        raise UnreadableFile(f"it holds about {pages:,} pages, over the limit of {limit:,} (the setting max_pages)")


def _check_content_matches_suffix(path: Path, suffix: str) -> None:
    """Raise UnreadableFile if the file is empty, is a locked .docx, or is not of the type that its suffix names."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise UnreadableFile("the file is empty")
    signatures = {b"PK\x03\x04": _ZIP, b"\xd0\xcf\x11\xe0": _OLE, b"{\\rtf": _RTF, b"%PDF-": _PDF}
    content = next((name for start, name in signatures.items() if head.startswith(start)), _TEXT)
    if suffix == ".pdf" and content == _TEXT and b"%PDF-" in head:
        return  # a PDF may begin with a mail or printer header
    if suffix == ".docx" and content == _OLE and "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
        raise UnreadableFile("the Word file is locked with a password; save a copy without it")
    if content not in _ALLOWED_CONTENT[suffix]:
        raise UnreadableFile(f"it is named {suffix} but its content is {content}; give it the right extension")
