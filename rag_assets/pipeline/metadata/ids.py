"""The case ids and the client that a report states."""

import re
from collections.abc import Iterator

from rag_assets.pipeline.metadata.front import block_lines, front_blocks, front_fields
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.language.dates import find_dates
from rag_store.language.identifiers import DASHES, find_ids, id_key, is_id

_REFERS_TO_THIS_CASE = re.compile(
    r"(?i)\b(?:this|the present) (?:accident|incident|case|investigation|report|inquiry|failure|job)\b"
)
_REFERS_TO_OTHER_CASE = re.compile(
    r"(?i)\b(?:see|earlier|previous|similar|supersedes|related|prior|another|other|cf)\b"
)
_NEXT_FIELD = re.compile(r"(?i)(?:^| )(?:(?:incident|failure|case|report|job|order) )?[\w.]+:.*")
_CASE_LIKE = re.compile(r"(?![A-Z]+(?:19|20)\d\d$)[A-Z]{2,5}-?\d{2,}[\w/-]*")  # but not a conference's ABC2019
_STANDARD = re.compile(r"(?:ISO|EN|DIN|ASTM|BS|IEC|API|SAE|AGMA|ISSN|ISBN|DOI|QF|REV)[-\d]")


def case_ids(parsed: ParsedDocument, patterns: list[str]) -> list[str]:
    """Return the case ids that the report states: its own id first, then every other that it carries.

    `patterns` are regular expressions whose last group, or whole match if they have no group, is the id.
    """
    fields = [_REFERS_TO_OTHER_CASE.split(line)[0] for line in front_fields(parsed)]
    # "Report No: 12/345" is surely an id; "Gear case 6205-2RS failure" only reads like one.
    candidates = [*_matching_ids(patterns, fields, labelled=True), *_matching_ids(patterns, fields)]
    margins = [re.sub(r"(?i)\b(?:form|template|procedure)(?: no\.?)?:? \S+", "", margin) for margin in parsed.margins]
    unlabelled = [*(margin_id for margin in margins for margin_id in find_ids(margin)), *fields]
    candidates += [text for text in unlabelled if _CASE_LIKE.fullmatch(text) and not _STANDARD.match(text)]
    about_itself = [
        line
        for block in parsed.blocks
        for line in block_lines(block)
        if _REFERS_TO_THIS_CASE.search(line) and not _REFERS_TO_OTHER_CASE.search(line)
    ]
    candidates += _matching_ids(patterns[:1], about_itself)
    if not candidates:
        opening = [
            line
            for block in front_blocks(parsed)
            for line in block_lines(block)
            if not _REFERS_TO_OTHER_CASE.search(line)
        ]
        candidates += list(_matching_ids(patterns, opening))[:1]
    by_key: dict[str, str] = {}
    for case_id in candidates:
        by_key.setdefault(id_key(case_id), case_id)
    return list(by_key.values())


def client_id(parsed: ParsedDocument, patterns: list[str]) -> str | None:
    """Return the first client that one of the regular expressions finds in the report's `front_fields`, or None."""
    names = (
        match[match.re.groups]
        for pattern in patterns
        for line in front_fields(parsed)
        for match in re.finditer(pattern, line)
    )
    # The next field may follow on the same line: "Client: Acme Ltd Date: 4 May".
    return next(filter(None, (_NEXT_FIELD.sub("", name).strip(" .,;") for name in names if name)), None)


def _matching_ids(patterns: list[str], lines: list[str], *, labelled: bool = False) -> Iterator[str]:
    """Yield the case ids in the lines. With `labelled`, only those that open a line or follow "No" or ":"."""
    for pattern in patterns:
        for line in lines:
            line = re.sub(rf"(?<=\w)[{DASHES}](?=\w)", "-", line)
            for match in re.finditer(pattern, line):
                is_field = not line[: match.start()].strip() or re.search(r"(?i)[:|#]|\b(?:no|number)\b", match[0])
                if (case_id := match[match.re.groups]) and _is_case_number(case_id) and (is_field or not labelled):
                    yield case_id


def _is_case_number(text: str) -> bool:
    """Return whether the text can be a case id. The date in "Accident 5 January 2006" or "Report 2019" cannot."""
    if find_dates(text) or re.fullmatch(r"(?:19|20)\d\d", text):
        return False
    return is_id(text) or sum(c.isdigit() for c in text) >= 3
