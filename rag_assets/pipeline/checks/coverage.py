"""The check that a document went in whole: the reader missed nothing in the file, and the chunks nothing that it read."""

from collections import Counter, defaultdict

from rag_assets.pipeline.checks.page_lists import page_list
from rag_assets.pipeline.parsed.blocks import ParsedDocument, Unread
from rag_store.language.text import words
from rag_store.records import Check, Chunk

MIN_WORD_SHARE = 0.98
MAX_NAMED = 8


def coverage(parsed: ParsedDocument, chunks: list[Chunk]) -> Check:
    """Check that the file's inventory found nothing unread, and that no page lost a number or over 2% of its words."""
    texts_by_page: dict[int | None, list[str]] = defaultdict(list)
    for chunk in chunks:
        for span in chunk.spans:
            texts_by_page[span.page].append(chunk.text[span.start : span.end])
    totals: Counter[str] = Counter()
    incomplete_pages: list[int | None] = []
    examples: list[str] = []
    for source in parsed.source:
        source_words = words(source.text)
        lost = unmatched_words(source_words, words("\n".join([*texts_by_page[source.page], *source.set_aside])))
        lost_numbers = [word for word in lost if word[0].isdigit()]
        totals.update(
            words=len(source_words),
            lost=len(lost),
            numbers=sum(word[0].isdigit() for word in source_words),
            lost_numbers=len(lost_numbers),
        )
        totals.update(aside=len(words(" ".join(source.set_aside))))
        if lost_numbers or len(lost) > (1 - MIN_WORD_SHARE) * len(source_words):
            incomplete_pages.append(source.page)
            examples += lost_numbers or lost
    share = 1 - totals["lost"] / max(1, totals["words"] - totals["aside"])
    number_share = 1 - totals["lost_numbers"] / max(1, totals["numbers"])
    pages = [page for page in incomplete_pages if page]
    detail = f"{share:.1%} of words and {number_share:.1%} of numbers are in the chunks"
    if totals["aside"]:
        detail += f", not counting {totals['aside']} words of running headers, watermarks and the like"
    if incomplete_pages:
        detail += f"; missing{f' from {page_list(pages)}' if pages else ''}: {', '.join(examples[:6])}"
    if parsed.unread:
        detail = _unread_list(parsed.unread) + (f"; {detail}" if incomplete_pages else "")
        pages = sorted({*pages, *(item.page for item in parsed.unread if item.page)})
    passed = not incomplete_pages and not parsed.unread
    return Check(name="coverage", passed=passed, detail=detail, pages=pages, value=round(share, 4))


def _unread_list(unread: list[Unread]) -> str:
    """Return each kind of unread thing with its pages."""
    pages: dict[str, list[int]] = defaultdict(list)
    for item in unread:
        pages[item.what] += [item.page] if item.page else []
    names = [f"{what} on {page_list(own)}" if own else what for what, own in pages.items()]
    more = [f"and {len(names) - MAX_NAMED} more"] * (len(names) > MAX_NAMED)
    return f"unread: {'; '.join([*names[:MAX_NAMED], *more])}"


def unmatched_words(wanted: list[str], available: list[str]) -> list[str]:
    """Return the wanted words that `available` lacks. Each available word matches only once.

    Words may be joined or split differently on the two sides: "lubri-" "cant" and "lubricant", 10⁶ and 106, a number
    that ends a sentence and its footnote mark.
    """
    lacking, spare = _cancel_joined_words(Counter(wanted) - Counter(available), Counter(available) - Counter(wanted))
    return list(_cancel_joined_words(spare, lacking)[1].elements())


def _cancel_joined_words(parts: Counter[str], wholes: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    """Return the parts and wholes that remain after cancelling each whole that is two of the parts joined."""
    parts_left, wholes_left = parts.copy(), wholes.copy()
    for whole in wholes.elements():
        halves = (Counter([whole[:cut].rstrip("."), whole[cut:]]) for cut in range(1, min(len(whole), 40)))
        if pair := next((pair for pair in halves if all(parts_left[part] >= n for part, n in pair.items())), None):
            parts_left.subtract(pair)
            wholes_left[whole] -= 1
    return +parts_left, +wholes_left
