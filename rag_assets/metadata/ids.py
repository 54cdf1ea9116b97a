"""The case ids and the client that a report states."""

import re
from collections.abc import Iterator

from rag_assets.metadata.front import block_lines, front_blocks, front_fields
from rag_assets.reading.blocks import ParsedDocument
from rag_store.dates import find_dates
from rag_store.identifiers import DASHES, find_ids, id_key, is_id

_OF_ITSELF = re.compile(
    r"(?i)\b(?:this|the present) (?:accident|incident|case|investigation|report|inquiry|failure|job)\b"
)
_OF_ANOTHER = re.compile(r"(?i)\b(?:see|earlier|previous|similar|supersedes|related|prior|another|other|cf)\b")
_CASE_LIKE = re.compile(r"(?![A-Z]+(?:19|20)\d\d$)[A-Z]{2,5}-?\d{2,}[\w/-]*")  # but not a conference's ABC2019
_STANDARD = re.compile(r"(?:ISO|EN|DIN|ASTM|BS|IEC|API|SAE|AGMA|ISSN|ISBN|DOI|QF|REV)[-\d]")


def case_ids(parsed: ParsedDocument, patterns: list[str]) -> list[str]:
    """The report's own id first, then every other that it carries."""
    fields = [line for line in front_fields(parsed) if not _OF_ANOTHER.search(line)]
    found = [*_matches(patterns, fields)]
    found += [
        one
        for margin in parsed.margins
        for one in find_ids(margin)
        if _CASE_LIKE.fullmatch(one) and not _STANDARD.match(one)
    ]
    found += [line for line in fields if _CASE_LIKE.fullmatch(line) and not _STANDARD.match(line)]
    about_itself = [
        line
        for block in parsed.blocks
        for line in block_lines(block)
        if _OF_ITSELF.search(line) and not _OF_ANOTHER.search(line)
    ]
    found += _matches(patterns[:1], about_itself)
    if not found:
        opening = [
            line for block in front_blocks(parsed) for line in block_lines(block) if not _OF_ANOTHER.search(line)
        ]
        found += list(_matches(patterns, opening))[:1]
    by_key: dict[str, str] = {}
    for one in found:
        by_key.setdefault(id_key(one), one)
    return list(by_key.values())


def client_id(parsed: ParsedDocument, patterns: list[str]) -> str | None:
    names = (
        match[match.re.groups]
        for pattern in patterns
        for line in front_fields(parsed)
        for match in re.finditer(pattern, line)
    )
    return next((name.strip(" .") for name in names if name and not name.endswith(":")), None)


def _matches(patterns: list[str], lines: list[str]) -> Iterator[str]:
    for pattern in patterns:
        for line in lines:
            line = re.sub(rf"(?<=\w)[{DASHES}](?=\w)", "-", line)
            for match in re.finditer(pattern, line):
                if (one := match[match.re.groups]) and _is_case_number(one):
                    yield one


def _is_case_number(text: str) -> bool:
    """ "Accident 5 January 2006" and "Report 2019" hold no id."""
    if find_dates(text) or re.fullmatch(r"(?:19|20)\d\d", text):
        return False
    return is_id(text) or sum(c.isdigit() for c in text) >= 3
