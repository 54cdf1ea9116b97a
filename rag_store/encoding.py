"""Bytes to text."""

import charset_normalizer

from rag_store.errors import UnreadableFile

# A short English report has too few accents to tell dozens of code pages apart, and a wrong guess turns µ into ľ.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=0.5).best()
    if match is None:
        raise UnreadableFile("not text in UTF-8, UTF-16, UTF-32 or Windows-1252; save it as UTF-8")
    return str(match)
