"""Decoding a file's bytes, and splitting its text into lines."""

import re

import chardet

from rag_store.errors import UnreadableFile

# A short English report has too few accents to tell dozens of code pages apart, and a wrong guess turns µ into ľ.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def decode(data: bytes) -> str:
    """Return the bytes as text in the detected encoding. Raise UnreadableFile if none of ENCODINGS fits."""
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    try:
        return data.decode(encoding or "undefined")
    except UnicodeError as error:
        raise UnreadableFile("not text in UTF-8, UTF-16, UTF-32 or Windows-1252; save it as UTF-8") from error


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Return (line number, line) for each line that is not blank.

    str.splitlines is not used, since it also cuts at characters that a JSON string may hold.
    """
    return [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1) if line.strip()]
