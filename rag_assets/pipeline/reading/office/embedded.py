"""Take a file out of the OLE object in which Office embeds it."""

import io
from pathlib import PureWindowsPath

import olefile

from rag_assets.pipeline.parsed.blocks import AttachedFile

_OLD_OFFICE = {"WordDocument": ".doc", "Workbook": ".xls", "PowerPoint Document": ".ppt"}


def embedded_file(name: str, data: bytes) -> AttachedFile | None:
    """Return the file that an embedded part holds, or None if it is an object of some other program."""
    if not data.startswith(olefile.MAGIC):
        return AttachedFile(name=name, data=data)
    stem = name.rpartition(".")[0]
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as ole:
            if ole.exists("\x01Ole10Native"):
                return _packaged_file(ole.openstream("\x01Ole10Native").read())
            if ole.exists("CONTENTS") and (content := ole.openstream("CONTENTS").read()).startswith(b"%PDF"):
                return AttachedFile(name=f"{stem}.pdf", data=content)
            if ole.exists("Package") and b"xl/workbook" in (content := ole.openstream("Package").read()):
                return AttachedFile(name=f"{stem}.xlsx", data=content)
            suffix = next((suffix for stream, suffix in _OLD_OFFICE.items() if ole.exists(stream)), None)
    except (OSError, ValueError):
        return None
    return AttachedFile(name=stem + suffix, data=data) if suffix else None


def _packaged_file(stream: bytes) -> AttachedFile:
    """Return the file in a "Packager" stream: a size, a flag, its label, its path, flags, a temporary path, its bytes."""
    label, _, rest = stream[6:].split(b"\0", 2)
    rest = rest[8 + int.from_bytes(rest[4:8], "little") :]
    size = int.from_bytes(rest[:4], "little")
    return AttachedFile(name=PureWindowsPath(label.decode("cp1252", "replace")).name, data=rest[4 : 4 + size])
