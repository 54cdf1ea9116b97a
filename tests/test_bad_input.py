import os
import sys
import zipfile

import docx
import pymupdf
import pytest
from documents import FILLER, NEW_PAGE, write_note, write_pdf
from helpers import faultbook, json_lines, read

from rag_store.errors import UnreadableFile


def test_bad_files_are_named_and_every_other_goes_in(folder, home, tmp_path):
    whole = write_pdf(tmp_path / "whole.pdf", FILLER, NEW_PAGE, FILLER).read_bytes()
    (folder / "cut.pdf").write_bytes(whole[: len(whole) * 9 // 10])
    (folder / "empty.docx").touch()
    (folder / "large.txt").write_text("word " * 50_000)
    (folder / "blank.txt").write_text(" \n\n")
    with pymupdf.open(tmp_path / "whole.pdf") as pdf:
        pdf.save(folder / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    for skipped in ("~$note.docx", ".hidden.pdf", "photo.jpg"):
        (folder / skipped).write_bytes(b"x")
    odd = "[bold]né, #1 | 50% 'x'...TXT"
    write_note(folder / odd, "KX-1001", "The key sheared.")
    good = [odd]
    if sys.platform == "linux":
        write_note(folder / os.fsdecode(b"caf\xe9.txt"), "KX-1002", "The pin bent.")
        good.append("caf\\xe9.txt")

    result = faultbook("ingest", folder, home=home, max_file_mb=0.2)

    assert result.returncode == 1
    assert "Traceback" not in result.stdout + result.stderr
    assert odd in result.stdout
    assert "photo.jpg" in result.stdout
    documents = {one["file"]: one for one in json_lines(faultbook("docs", "--json", home=home))}
    assert [file for file, one in documents.items() if one["status"] == "indexed"] == good
    causes = {
        "cut.pdf": "truncated",
        "empty.docx": "empty",
        "large.txt": "max_file_mb",
        "locked.pdf": "password",
        "blank.txt": "no text at all",
    }
    assert documents.keys() == {*causes, *good}
    for file, cause in causes.items():
        assert cause in documents[file]["reason"]
        assert any(file in line and cause in line for line in result.stdout.splitlines())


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
