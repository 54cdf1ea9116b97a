"""Drafts of chunks, made of pieces of text that each record where they came from."""

from dataclasses import dataclass, field, replace
from typing import Any

from tokenizers import Tokenizer

from rag_assets.pipeline.parsed.outline import Place
from rag_store.models.windows import windows
from rag_store.records import SectionType, Span, SpanKind

# With the title and a question before it, this much fits one reading by the reranker.
TARGET_TOKENS = 440
MAX_TOKENS = 800
MAX_PAGES = 3


@dataclass(frozen=True)
class Piece:
    """A sentence, table row or other short text, with its token count and its place in the document.

    `lead` separates it from the piece before: a line break, a space, or nothing in the middle of a word. `row` is set
    for a table row. `position` is set for prose, and is the index of its block in the document.
    """

    text: str
    tokens: int
    page: int | None
    place: Place
    kind: SpanKind = "prose"
    lead: str = "\n"
    row: int | None = None
    position: int = 0


@dataclass
class Draft:
    """The pieces of one future chunk. `fields` holds the chunk's extra fields for a table or a figure."""

    pieces: list[Piece]
    section_type: SectionType | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    def assemble(self) -> tuple[str, list[Span]]:
        """Return the pieces joined into one text, and the spans that tie its parts to their pages."""
        text = ""
        spans: list[Span] = []
        for piece in self.pieces:
            start = len(text) + len(piece.lead) if text else 0
            text = f"{text}{piece.lead}{piece.text}" if text else piece.text
            if spans and piece.lead != "\n" and spans[-1].page == piece.page:
                start = spans.pop().start
            spans.append(
                Span(
                    start=start,
                    end=len(text),
                    page=piece.page,
                    locator=piece.place.locator,
                    kind=piece.kind,
                    row=piece.row,
                )
            )
        return text, spans


def split_to_limit(piece: Piece, tokenizer: Tokenizer, limit: int = TARGET_TOKENS) -> list[Piece]:
    """Return the piece in parts of at most `limit` tokens, each with `tokens` set. A blank piece gives none."""
    parts: list[Piece] = []
    for start, end in windows(piece.text, tokenizer, limit):
        if text := piece.text[start:end].strip():
            lead = piece.lead if not parts else " " if piece.text[start - 1].isspace() else ""
            parts.append(
                replace(piece, text=text, lead=lead, tokens=len(tokenizer.encode(text, add_special_tokens=False)))
            )
    return parts


def total_tokens(pieces: list[Piece]) -> int:
    return sum(piece.tokens for piece in pieces)
