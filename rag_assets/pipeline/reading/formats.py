"""List the supported file types, and choose the reader for a file."""

import zipfile
from pathlib import Path

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions
from rag_assets.pipeline.parsed.captions import with_titles_as_captions
from rag_assets.pipeline.parsed.ticks import with_ticks_read
from rag_assets.pipeline.reading.limits import check_pages
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.workspace.versions import CONVERTED

_PDF, _ZIP, _OLE, _RTF = "a PDF", "a ZIP archive such as a .docx", "a Word 97-2003 or other old Office file", "RTF"
_TEXT, _PICTURE = "plain text or an unknown format", "a picture"
_SIGNATURES = {b"PK\x03\x04": _ZIP, b"\xd0\xcf\x11\xe0": _OLE, b"{\\rtf": _RTF, b"%PDF-": _PDF}
_SIGNATURES |= dict.fromkeys([b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"], _PICTURE)
_PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
_PROGRAMS = {".docx": "Word", ".xlsx": "Excel", ".xlsm": "Excel", ".pptx": "PowerPoint"}
# Word saves RTF and DOCX under the name .doc, and opens them without a warning.
_ALLOWED_CONTENT = {
    ".pdf": {_PDF},
    ".doc": {_OLE, _RTF, _ZIP},
    ".rtf": {_RTF, _OLE},
    ".odt": {_ZIP},
    ".msg": {_OLE},
    **{suffix: {_ZIP} for suffix in _PROGRAMS},
    **{suffix: {_TEXT} for suffix in (".txt", ".md", ".markdown", ".csv", ".eml")},
    **{suffix: {_PICTURE} for suffix in _PICTURES},
}
SUFFIXES = tuple(_ALLOWED_CONTENT)
CHARACTERS_PER_PAGE = 5000


def read_document(path: Path, options: ReadOptions) -> ParsedDocument:
    """Return the file as a parsed document, or raise UnreadableFile. A converted copy may be written beside it."""
    suffix = path.suffix.lower()
    _check_content_matches_suffix(path, suffix)
    parsed = _read(path, suffix, options)
    check_pages(parsed.page_count, options.settings)
    parsed.blocks = with_titles_as_captions(parsed.blocks)
    return with_ticks_read(parsed)


def _read(path: Path, suffix: str, options: ReadOptions) -> ParsedDocument:
    """Call the suffix's reader. Each is imported only when needed, because its libraries take a while to load."""
    if suffix == ".pdf":
        from rag_assets.pipeline.reading.pdf.document import read_pdf

        return read_pdf(path, options)
    if suffix in _PICTURES:
        from rag_assets.pipeline.reading.images import read_image

        return read_image(path, path.with_name(f"{CONVERTED}.pdf"), options)
    if suffix in (".docx", ".doc", ".odt", ".rtf"):
        from rag_assets.pipeline.reading.word.document import read_docx

        return read_docx((path if suffix == ".docx" else _as_docx(path, options)).read_bytes(), options)
    if suffix in (".xlsx", ".xlsm"):
        from rag_assets.pipeline.reading.office.workbook import read_workbook

        return read_workbook(path.read_bytes(), options)
    if suffix == ".csv":
        from rag_assets.pipeline.reading.sheets.delimited import read_csv

        return read_csv(decode(path.read_bytes()), options)
    if suffix == ".pptx":
        from rag_assets.pipeline.reading.slides import read_slides

        return read_slides(path.read_bytes(), options)
    if suffix in (".eml", ".msg"):
        from rag_assets.pipeline.reading.mail import read_eml, read_msg

        return (read_eml if suffix == ".eml" else read_msg)(path.read_bytes())
    from rag_assets.pipeline.reading.plain import read_markdown, read_text

    check_pages(path.stat().st_size // CHARACTERS_PER_PAGE, options.settings)
    return (read_text if suffix == ".txt" else read_markdown)(decode(path.read_bytes()))


def _as_docx(path: Path, options: ReadOptions) -> Path:
    """Return the path of a DOCX copy that LibreOffice makes beside the file."""
    from rag_assets.pipeline.reading.office.package import check_unpacked_size
    from rag_assets.pipeline.reading.word.legacy import convert_doc

    if zipfile.is_zipfile(path) and path.suffix.lower() == ".odt":
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(archive, options.settings)
    convert_doc(path, converted := path.with_name(f"{CONVERTED}.docx"), options.settings.page_seconds)
    return converted


def _check_content_matches_suffix(path: Path, suffix: str) -> None:
    """Raise UnreadableFile if the file is empty, is a locked Office file, or is not of the type that its suffix names."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise UnreadableFile("the file is empty")
    content = next((name for start, name in _SIGNATURES.items() if head.startswith(start)), _TEXT)
    if suffix == ".pdf" and content == _TEXT and b"%PDF-" in head:
        return  # a PDF may begin with a mail or printer header
    if suffix in _PROGRAMS and content == _OLE and "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
        raise UnreadableFile(f"the {_PROGRAMS[suffix]} file is locked with a password; save a copy without it")
    if content not in _ALLOWED_CONTENT[suffix]:
        raise UnreadableFile(f"it is named {suffix} but its content is {content}; give it the right extension")
