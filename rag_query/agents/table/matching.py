"""How much of a question each cell's labels account for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from rag_store.records import Cell, PlacedTable
from rag_store.text import STOPWORDS, stem, stems, words

CAPTION_WEIGHT = 0.8
UNMATCHED_COST = 0.12
MAX_KEY_WORDS = 25  # a longer cell is prose, which shares some word with any question
# Words with which people point at a table's entry, and which name none.
FILLER = frozenset(
    stems(
        "listed list given give gave recorded record reported report shown show stated found measured reach reached "
        "get got produce produced achieve achieved obtain value table according exactly actually really hold held "
        "carry carried come came use used fitted case entry row study figure much going exact all score accident incident failure"
    )
)
_KEPT_STOPWORDS = frozenset(["before", "after", "may"])
_SAME = {
    word: label
    for label, spellings in {
        "without": "removed absent",
        "load": "weight wt weigh weighed heavy heaviest",
        "manufacture": "built",
        "manufacturer": "maker",
        "depth": "deep deepest",
        "length": "long longest",
        "width": "wide widest",
        "thickness": "thick thickest thinnest",
        "temperature": "hot hottest coldest",
        "speed": "fast fastest",
        "hardness": "hardest softest",
        "age": "old",
        "date": "when",
    }.items()
    for word in spellings.split()
}


def tokens(text: str) -> list[str]:
    text = text.replace("(s)", "")
    text = re.sub(r"\b([A-Z]{2,})s\b", r"\1", text)
    kept = [_SAME.get(word, word) for word in words(text)]
    return [stem(word) for word in kept if word not in STOPWORDS or word in _KEPT_STOPWORDS]


@dataclass(frozen=True)
class Match:
    """`explained` and the two that follow are places in the question's tokens."""

    cell: Cell
    by_column: frozenset[int]
    by_row: frozenset[int]
    by_own_text: frozenset[int]
    unmatched: float

    @property
    def explained(self) -> frozenset[int]:
        return self.by_column | self.by_row


class Matcher:
    def __init__(self, subject: str, background: Mapping[str, float]) -> None:
        """`background` has what it costs to leave out a word that only describes the document; others cost 1."""
        self.tokens = tokens(subject)
        self._background = background
        self._seen: dict[str, tuple[frozenset[int], float]] = {}

    def weight(self, places: frozenset[int]) -> float:
        """A word counts once, however often it was said."""
        said = {self.tokens[place] for place in places}
        return sum(0.05 if token in FILLER else max(0.5, self._background.get(token, 1.0)) for token in said)

    def is_particular(self, place: int) -> bool:
        """Whether the word is more than a part of the document's title."""
        token = self.tokens[place]
        return token not in FILLER and (token.isdigit() or self._background.get(token, 1.0) > 0.5)

    def label(self, text: str | None) -> tuple[frozenset[int], float]:
        """The places that the label accounts for, and the share of it that the question does not say."""
        if not text:
            return frozenset(), 0.0
        if text not in self._seen:
            levels = [self._level(level) for level in text.split(" / ")]
            self._seen[text] = frozenset().union(*(places for places, _ in levels)), sum(rest for _, rest in levels)
        return self._seen[text]

    def _level(self, text: str) -> tuple[frozenset[int], float]:
        """A level with brackets is matched by either part: "Band 2 (10-20 kHz)"."""
        main = re.sub(r"\([^)\d]*\)", "", text) or text
        own = tokens(text)
        places: set[int] = set()
        found: set[str] = set()
        for start, token in enumerate(own):
            if hits := self._places_of(token, own[start - 1] if start else None, own[start + 1 : start + 2], text):
                places |= hits
                found.add(token)
        # Initials: the question may say "RMS" for "root mean square".
        initials = "".join(token[0] for token in tokens(main))
        if len(initials) > 2 and initials in self.tokens:
            return frozenset([self.tokens.index(initials)]), 0.0
        needed = set(tokens(main))
        rest = len(needed - found) / max(1, len(needed))
        # "Pad 3" is not nearly "pad 4", and "without" turns a label round.
        return frozenset(places), rest + 2 * any(
            token == "without" or token.isdigit() for token in needed - found if found
        )

    def _places_of(self, token: str, before: str | None, after: list[str], label: str) -> set[int]:
        same = {place for place, asked in enumerate(self.tokens) if asked == token}
        if token[0].isdigit():
            # A number belongs with its neighbours: the 4 of "pad 4" is not the 4 of "test 4".
            beside = {
                place
                for place in same
                if (place and self.tokens[place - 1] == before)
                or (after and self.tokens[place + 1 : place + 2] == after)
            }
            is_short = (before or after) and len(token) < 3
            # "TC 4" is "test cell 4".
            spelt_out = {
                place
                for place in same
                if before and "".join(one[0] for one in self.tokens[max(0, place - len(before)) : place]) == before
            }
            return beside | spelt_out if is_short else same
        if same or len(token) < 2:
            return same
        if token.upper() in label and len(token) <= 4:  # "DE" for "drive end"
            spans = [range(start, start + len(token)) for start in range(len(self.tokens) - len(token) + 1)]
            return next(
                (set(span) for span in spans if "".join(self.tokens[place][0] for place in span) == token), set()
            )
        return {
            place
            for place, asked in enumerate(self.tokens)
            if min(len(asked), len(token)) >= (3 if token in ("max", "min", "num", "dia") else 4)
            and (asked.startswith(token) or token.startswith(asked))
        }

    def matches(self, table: PlacedTable) -> list[Match]:
        """One for each filled cell of the body. Any other cell of its record may be what the question knows it by."""
        records: dict[int | None, list[Cell]] = defaultdict(list)
        for cell in table.cells:
            if cell.role in ("label", "data") and cell.text:
                records[cell.record].append(cell)
        corner = next((cell.col_label for cells in records.values() for cell in cells if cell.role == "label"), None)
        return [self._match(cell, cells, corner, table) for cells in records.values() for cell in cells]

    def _match(self, cell: Cell, record: list[Cell], corner: str | None, table: PlacedTable) -> Match:
        by_column, unmatched = self.label(cell.col_label)
        by_row, _ = self.label(cell.band)
        if cell.role == "data":
            places, rest = self.label(cell.row_label)
            by_row, unmatched = by_row | places, unmatched + rest
            if places or (by_column and (cell.col_label or " ")[0].isdigit()):
                by_row |= self.label(corner)[0]
        for other in record if table.kind == "grid" else []:
            is_key = other is not cell and other.role == "data" and len(other.text.split()) <= MAX_KEY_WORDS
            if is_key and (places := self._as_key(other)):
                by_row |= places | self.label(other.col_label)[0]
        return Match(cell, by_column, by_row, self._as_key(cell), unmatched)

    def _as_key(self, cell: Cell) -> frozenset[int]:
        """A number is a key only if the question also names its column."""
        places, rest = self.label(cell.text[:200])
        if cell.number is not None:
            return frozenset() if rest or not self.label(cell.col_label)[0] else places
        return places

    def score(self, match: Match) -> float:
        return self.weight(match.explained) - UNMATCHED_COST * match.unmatched

    def by_caption(self, table: PlacedTable) -> frozenset[int]:
        return self.label(f"{table.caption or ''} {table.locator}".replace(" / ", " "))[0]

    def fit(self, explained: frozenset[int], table: PlacedTable) -> float:
        """The share of the question that the labels and, for less, the caption account for."""
        own, with_caption = self.weight(explained), self.weight(explained | self.by_caption(table))
        said = {self.tokens[place] for place in explained | self.by_caption(table)}
        missing = sum(self._background.get(token, 1.0) for token in set(self.tokens) - said - FILLER)
        return (own + CAPTION_WEIGHT * (with_caption - own)) / (with_caption + missing or 1.0)
