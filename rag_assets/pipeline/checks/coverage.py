"""The proof that a document went in whole: each page's own words and numbers against those in the chunks."""

from collections import Counter, defaultdict

from rag_assets.pipeline.checks.page_lists import page_list
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.language.text import words
from rag_store.records import Check, Chunk

MIN_WORD_SHARE = 0.98


def coverage(parsed: ParsedDocument, chunks: list[Chunk]) -> Check:
    """Fails for any page that lost a number, or over 2% of its words."""
    kept: dict[int | None, list[str]] = defaultdict(list)
    for chunk in chunks:
        for span in chunk.spans:
            kept[span.page].append(chunk.text[span.start : span.end])
    totals: Counter[str] = Counter()
    short: list[int | None] = []
    examples: list[str] = []
    for source in parsed.source:
        own = words(source.text)
        lost = unmatched_words(own, words("\n".join([*kept[source.page], *source.set_aside])))
        lost_numbers = [word for word in lost if word[0].isdigit()]
        totals.update(
            words=len(own), lost=len(lost), numbers=sum(w[0].isdigit() for w in own), lost_numbers=len(lost_numbers)
        )
        totals.update(aside=len(words(" ".join(source.set_aside))))
        if lost_numbers or len(lost) > (1 - MIN_WORD_SHARE) * len(own):
            short.append(source.page)
            examples += lost_numbers or lost
    share = 1 - totals["lost"] / max(1, totals["words"] - totals["aside"])
    number_share = 1 - totals["lost_numbers"] / max(1, totals["numbers"])
    pages = [page for page in short if page]
    detail = f"{share:.1%} of words and {number_share:.1%} of numbers are in the chunks"
    if totals["aside"]:
        detail += f", not counting {totals['aside']} words of running or repeated headers and footers"
    if short:
        detail += f"; missing{f' from {page_list(pages)}' if pages else ''}: {', '.join(examples[:6])}"
    return Check(name="coverage", passed=not short, detail=detail, pages=pages, value=round(share, 4))


def unmatched_words(wanted: list[str], held: list[str]) -> list[str]:
    """The wanted words that `held` lacks, each held word serving once.

    Words may be joined or parted differently on the two sides: "lubri-" "cant" and "lubricant", 10⁶ and 106,
    a number that ends a sentence and its footnote mark.
    """
    lacking, spare = _without_joins(Counter(wanted) - Counter(held), Counter(held) - Counter(wanted))
    return list(_without_joins(spare, lacking)[1].elements())


def _without_joins(parts: Counter[str], wholes: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    """Cancels each whole that is two of the parts put together."""
    free, left = parts.copy(), wholes.copy()
    for whole in wholes.elements():
        halves = (Counter([whole[:cut].rstrip("."), whole[cut:]]) for cut in range(1, min(len(whole), 40)))
        if pair := next((pair for pair in halves if all(free[part] >= n for part, n in pair.items())), None):
            free.subtract(pair)
            left[whole] -= 1
    return +free, +left
