import zipfile

import docx
import pytest
from support.documents import FILLER, NEW_PAGE, write_pdf
from support.helpers import read

from rag_store.errors import UnreadableFile


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"Just some notes.", "named .pdf but its content is plain text"),
        ("a.docx", b"%PDF-1.7", "named .docx but its content is a PDF"),
        ("a.txt", b"PK\x03\x04", "named .txt but its content is a ZIP"),
        ("a.docx", b"PK\x03\x04 and then nothing", "truncated or damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
        ("a.pdf", b"%PDF-1.7\n1 0 obj", "truncated or damaged"),
        ("a.txt", bytes(range(256)) * 3 + b"\x81", "not text"),
    ],
)
def test_the_cause_is_given(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UnreadableFile, match=cause):
        read(tmp_path / name)


def test_past_a_limit_a_file_is_refused_by_the_settings_name(tmp_path):
    with pytest.raises(UnreadableFile, match=r"2 pages.*max_pages"):
        read(write_pdf(tmp_path / "a.pdf", FILLER, NEW_PAGE, FILLER), max_pages=1)
    docx.Document().save(tmp_path / "a.docx")
    with zipfile.ZipFile(tmp_path / "a.docx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/media/padding.bin", bytes(6_000_000))
    with pytest.raises(UnreadableFile, match="max_unpacked_mb"):
        read(tmp_path / "a.docx", max_unpacked_mb=5)
