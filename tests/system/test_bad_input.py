import os
import sys

import pymupdf
from support.documents import FILLER, NEW_PAGE, write_note, write_pdf
from support.helpers import faultbook, invoke, json_lines


def test_bad_files_are_named_and_every_other_goes_in(folder, home, tmp_path):
    whole = write_pdf(tmp_path / "whole.pdf", FILLER, NEW_PAGE, FILLER).read_bytes()
    (folder / "cut.pdf").write_bytes(whole[: len(whole) * 9 // 10])
    (folder / "empty.docx").touch()
    (folder / "large.txt").write_text("word " * 50_000)
    (folder / "blank.txt").write_text(" \n\n")
    with pymupdf.open(tmp_path / "whole.pdf") as pdf:
        pdf.save(folder / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    for skipped in ("~$note.docx", ".hidden.pdf", "video.mp4"):
        (folder / skipped).write_bytes(b"x")
    odd = "[bold]né, #1 | 50% 'x'...TXT"
    write_note(folder / odd, "KX-1001", "The key sheared.")
    good = [odd]
    if sys.platform == "linux":
        write_note(folder / os.fsdecode(b"caf\xe9.txt"), "KX-1002", "The pin bent.")
        good.append("caf\\xe9.txt")

    result = faultbook("ingest", folder, home=home, max_file_mb=0.2, workers=1)

    assert result.returncode == 1
    assert "Traceback" not in result.stdout + result.stderr
    assert odd in result.stdout
    assert "video.mp4" in result.stdout
    documents = {row["file"]: row for row in json_lines(invoke("docs", "--json", home=home))}
    assert [file for file, row in documents.items() if row["status"] == "indexed"] == good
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
