"""Checks of what was read."""

from rag_assets.pipeline.checks.page_lists import page_list
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_assets.pipeline.parsed.outline import section_type_of
from rag_store.records import Check, Chunk, Figure, Profile, Table

MIN_PAGES = 10
_BASIS = {"physical": "", "stored": ", by the file's own count", "estimated": ", by an estimate"}


def min_pages(parsed: ParsedDocument, *, strict: bool) -> Check:
    count = parsed.page_count
    detail = f"{count} {'page' if count == 1 else 'pages'}{_BASIS[parsed.page_basis]}"
    if count < MIN_PAGES:
        detail += f"; a full report has at least {MIN_PAGES}"
    return Check(name="min_pages", passed=count >= MIN_PAGES, detail=detail, blocking=strict, value=count)


def page_text(parsed: ParsedDocument) -> Check:
    """A page with nothing on it is not a loss; a page that failed, or a picture that gave no words, may be."""
    failed = [source for source in parsed.source if source.error]
    wordless = [s.page for s in parsed.source if s.page and not s.text.strip() and not s.blank and not s.error]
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
    weak = [table for table in tables if table.problems]
    notes = [
        f"{table.label or f'table {table.ordinal}'} ({page_list(table.pages) if table.pages else table.locator}): "
        + ", ".join(table.problems)
        for table in weak[:5]
    ]
    notes += [f"and {len(weak) - 5} more tables"] if len(weak) > 5 else []
    return Check(
        name="table_quality",
        passed=not weak,
        detail="; ".join(notes) or f"{len(tables)} table(s), none doubtful",
        pages=sorted({page for table in weak for page in table.pages}),
        value=len(weak),
    )


def structure(parsed: ParsedDocument, chunks: list[Chunk], figures: list[Figure]) -> Check:
    headings = [block.text for block in parsed.blocks if block.kind == "heading"]
    bare = [figure for figure in figures if not figure.caption]
    unseen = [figure for figure in figures if not figure.png]
    wants = {
        "fewer than two headings": len(headings) < 2,
        "no timeline section": not any(section_type_of((heading,)) == "Timeline" for heading in headings),
        "no measurement with a unit": not any(chunk.amounts for chunk in chunks),
        f"{len(bare)} figure(s) without a caption": bool(bare),
        f"{len(unseen)} figure(s) whose picture was not found": bool(unseen),
    }
    missing = [want for want, is_missing in wants.items() if is_missing]
    return Check(
        name="structure",
        passed=not missing,
        detail="; ".join(missing) or "has headings, a timeline, units and captions",
        pages=sorted({figure.page for figure in (*bare, *unseen) if figure.page}),
    )


def case_fields(profile: Profile) -> Check:
    if profile.ambiguous_date:
        detail = (
            f"the incident date {profile.ambiguous_date} is ambiguous, as day and month could be either way round; "
            "give it in cases.csv, or set date_order"
        )
    else:
        detail = ", ".join(f"{name} {value}" for name, value in profile.stated if value) or "the report states none"
    return Check(name="case_fields", passed=not profile.ambiguous_date, detail=detail)
