"""The search terms that occur in a version."""

import re
from collections import Counter

from rag_assets.pipeline.metadata.front import block_lines, front_blocks, front_fields
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.language.text import search_terms, stems
from rag_store.records import Chunk, Term, TermPlace


def terms_of(parsed: ParsedDocument, chunks: list[Chunk], version: str) -> list[Term]:
    """Return each search term of the document, with the number of chunks that have it and its most prominent place.

    A reference list is left out, because its names and titles belong to other documents.
    """
    front = [line for block in front_blocks(parsed) for line in block_lines(block)]
    counts = Counter(term for chunk in chunks if chunk.matter != "references" for term in set(search_terms(chunk.text)))
    place_by_term: dict[str, TermPlace] = dict.fromkeys(counts, "body")
    place_by_term |= dict.fromkeys(search_terms("\n".join(front)), "front")
    place_by_term |= dict.fromkeys(search_terms("\n".join(front_fields(parsed))), "field")
    place_by_term |= dict.fromkeys(search_terms(parsed.title or ""), "title")
    capitalised = _capitalised_shares([*front, *(chunk.text for chunk in chunks if chunk.matter != "references")])
    return [
        Term(version=version, term=term, chunks=counts[term], place=place, capitalised=capitalised.get(term))
        for term, place in sorted(place_by_term.items())
    ]


def _capitalised_shares(texts: list[str]) -> dict[str, float]:
    """Return, for each stem, the share of its uses in the texts that begin with a capital letter."""
    uses: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for word, count in Counter(re.findall(r"[^\W\d_]+", " ".join(texts))).items():
        for term in stems(word):
            uses[term] += count
            capitalised[term] += count * word[0].isupper()
    return {term: round(capitalised[term] / count, 2) for term, count in uses.items()}
