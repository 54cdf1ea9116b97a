"""DOC, ODT and RTF files, which LibreOffice converts."""

import shutil
import subprocess

import docx
import pytest
from support.helpers import read
from support.word import fill, saved


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["doc", "odt", "rtf"])
def test_a_file_reads_like_the_docx_it_was_made_from(tmp_path, suffix):
    document = docx.Document()
    document.add_heading("Findings", 1)
    document.add_paragraph("The groove was 66 µm.")
    fill(document.add_table(3, 2), [["Tooth", "Wear (µm)"], ["One", "66"], ["Two", "41"]])
    document.add_paragraph("Both teeth were dry.")
    modern = saved(document, tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", suffix, "a.docx"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    assert read(tmp_path / f"a.{suffix}").chunks == modern.chunks
