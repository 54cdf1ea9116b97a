"""Checks of a parsed document: its length, text, tables, structure and case fields."""

from rag_assets.pipeline.checks.page_lists import page_list
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_assets.pipeline.parsed.outline import section_type_of
from rag_store.language.text import counted
from rag_store.records import Check, Chunk, Figure, Profile, Table

MIN_PAGES = 10
_PAGE_BASIS_NOTES = {
    "physical": "",
    "slides": "",
    "stored": ", by the file's own count",
    "estimated": ", by an estimate",
}


def min_pages(parsed: ParsedDocument, *, strict: bool) -> Check:
    """Check that the report has at least MIN_PAGES pages. A failure blocks the document only if `strict`."""
    count = parsed.page_count
    detail = f"{counted(count, 'page')}{_PAGE_BASIS_NOTES[parsed.page_basis]}"
    if count < MIN_PAGES:
        detail += f"; a full report has at least {MIN_PAGES}"
    return Check(name="min_pages", passed=count >= MIN_PAGES, detail=detail, blocking=strict, value=count)


def page_text(parsed: ParsedDocument) -> Check:
    """Check that every page gave text. A document with no text at all is blocked.

    A blank page is not a loss. A page that could not be read, or a picture that gave no words, may be.
    """
    failed = [source for source in parsed.source if source.error]
    wordless = [
        source.page
        for source in parsed.source
        if source.page and not (source.text.strip() or source.restated or source.blank or source.error)
    ]
    scanned = [source.page for source in parsed.source if source.page and source.ocr]
    is_empty = not any(block.text or block.grid or block.caption for block in parsed.blocks)
    notes = ["there is no text at all"] if is_empty else []
    notes += [f"page {source.page} could not be read ({source.error})" for source in failed[:5]]
    if len(failed) > 5:
        notes.append(f"nor could {page_list([source.page or 0 for source in failed[5:]])}")
    notes += [f"no text found on {page_list(wordless)}"] if wordless else []
    passed = not notes
    notes += [f"{page_list(scanned)} read by OCR"] if scanned else []
    return Check(
        name="page_text",
        passed=passed,
        detail="; ".join(notes) or "all text was read",
        blocking=is_empty,
        pages=sorted([*wordless, *(source.page for source in failed if source.page)]),
        value=len(scanned),
    )


def table_quality(tables: list[Table]) -> Check:
    """Check that no table has a recorded problem."""
    doubtful = [table for table in tables if table.problems]
    notes = [
        f"{table.label or f'table {table.ordinal}'} ({page_list(table.pages) if table.pages else table.locator}): "
        + ", ".join(table.problems)
        for table in doubtful[:5]
    ]
    notes += [f"and {counted(len(doubtful) - 5, 'more table')}"] if len(doubtful) > 5 else []
    return Check(
        name="table_quality",
        passed=not doubtful,
        detail="; ".join(notes) or f"{counted(len(tables), 'table')}, none doubtful",
        pages=sorted({page for table in doubtful for page in table.pages}),
        value=len(doubtful),
    )


def structure(parsed: ParsedDocument, chunks: list[Chunk], figures: list[Figure]) -> Check:
    """Check that the report has headings, a timeline and units, and that each figure has a caption and a picture."""
    headings = [block.text for block in parsed.blocks if block.kind == "heading"]
    uncaptioned = [figure for figure in figures if not figure.caption]
    without_picture = [figure for figure in figures if not figure.png]
    gaps = {
        "fewer than two headings": len(headings) < 2,
        "no timeline section": not any(section_type_of((heading,)) == "Timeline" for heading in headings),
        "no measurement with a unit": not any(chunk.amounts for chunk in chunks),
        f"{counted(len(uncaptioned), 'figure')} without a caption": bool(uncaptioned),
        f"{counted(len(without_picture), 'figure')} whose picture was not found": bool(without_picture),
    }
    missing = [message for message, is_missing in gaps.items() if is_missing]
    return Check(
        name="structure",
        passed=not missing,
        detail="; ".join(missing) or "has headings, a timeline, units and captions",
        pages=sorted({figure.page for figure in (*uncaptioned, *without_picture) if figure.page}),
    )


def case_fields(profile: Profile) -> Check:
    """Check that the incident date can be read only one way."""
    if profile.ambiguous_date:
        detail = (
            f"the incident date {profile.ambiguous_date} is ambiguous, as day and month could be either way round; "
            "give it in cases.csv, or set date_order"
        )
    else:
        detail = ", ".join(f"{name} {value}" for name, value in profile.stated if value) or "the report states none"
    return Check(name="case_fields", passed=not profile.ambiguous_date, detail=detail)
