"""Convert Word 97-2003, RTF and OpenDocument files to DOCX with LibreOffice."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from rag_store.errors import UnreadableFile
from rag_store.files.atomic import write_file

_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")


def convert_doc(path: Path, target: Path, seconds: float) -> None:
    """Write the file to `target` as DOCX, or raise UnreadableFile if LibreOffice cannot do so in `seconds`."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        raise UnreadableFile(
            f"reading {path.suffix} files needs LibreOffice, which is not on the PATH; install it "
            "(on Debian: apt-get install libreoffice-writer-nogui), or save the file as .docx"
        )
    with tempfile.TemporaryDirectory() as scratch:
        # Each conversion gets its own profile, because two LibreOffice processes cannot share one.
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        command = [program, profile, "--headless", "--convert-to", "docx", "--outdir", scratch, str(path)]
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False)
        except subprocess.TimeoutExpired as error:
            raise UnreadableFile(
                f"LibreOffice did not convert it in {seconds:g} s (the setting page_seconds)"
            ) from error
        converted = Path(scratch, f"{path.stem}.docx")
        if not converted.exists():
            raise UnreadableFile("LibreOffice cannot open it: it is locked with a password, damaged or not a document")
        write_file(target, converted.read_bytes())
