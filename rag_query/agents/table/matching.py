"""Which words of a question each cell's labels account for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rag_query.analysis.thesaurus import concepts, contradicts
from rag_store.records import Cell, PlacedTable

CAPTION_WEIGHT = 0.8
UNMATCHED_COST = 0.12
WRONG_LABEL = 2.0  # an `unmatched` of this much or more says that the label is another row's or column's
MAX_KEY_WORDS = 25  # a longer cell is prose, which shares some word with any question
Places = frozenset[int]

# Words with which people point at a table's entry, and which name none.
FILLER = frozenset(
    concepts(
        "listed list given give gave recorded record reported report shown show found measured reach reached "
        "get got produce produced achieve achieved obtain value table according exactly actually really hold held "
        "carry carried come came use used fitted case entry row study figure much going go went exact all score "
        "accident incident failure number amount level result say said take took make made see seen still put "
        "point alone people altogether estimate"
    )
)
_PLAIN_LEVELS = frozenset(concepts("value estimate measured actual result reading found data details"))
_SIDE_LEVELS = frozenset(concepts("margin error ci sd se std deviation tolerance uncertainty remark note comment url"))
_SPELT_NUMBERS = {
    word: str(number)
    for spelt in ("one two three four five six seven eight nine ten", "first second third fourth fifth sixth")
    for number, word in enumerate(spelt.split(), start=1)
}


@lru_cache(maxsize=100_000)
def tokens(text: str) -> tuple[str, ...]:
    text = re.sub(r"(?<![^\s(])[-−](?=\d)", "minus ", text)  # or the row -30 would be the row 30
    return concepts(
        re.sub(r"(?i)\bno\.(?! ?\d)|\bno(?= of\b)|^#$|^n$|\bhow many\b", " number ", text.replace("×", "x"))
    )


@dataclass(frozen=True)
class Said:
    """`places` are in the question's tokens. `rest` is how much of a partly said label the question leaves out.

    `unsaid` is 1 if some level is not said at all, and more if that level is a side value such as a tolerance.
    """

    places: Places = frozenset()
    rest: float = 0.0
    unsaid: int = 0

    def __or__(self, other: "Said") -> "Said":
        return Said(self.places | other.places, self.rest + other.rest, max(self.unsaid, other.unsaid))


@dataclass(frozen=True)
class Match:
    cell: Cell
    column: Said
    row: Said
    by_own_text: Places

    @cached_property
    def explained(self) -> Places:
        return self.column.places | self.row.places

    @property
    def unmatched(self) -> float:
        return self.column.rest + self.row.rest

    @property
    def unsaid(self) -> int:
        return self.column.unsaid + self.row.unsaid


class Matcher:
    def __init__(self, subject: str, background: Mapping[str, float]) -> None:
        """`background` has what it costs to leave out a word that only describes the document; others cost 1."""
        self.tokens = tokens(subject)
        self.background = {token: cost for word, cost in background.items() for token in tokens(word)[:1]} | dict(
            background
        )
        self._seen: dict[str, Said] = {}

    def weight(self, places: Places) -> float:
        """A word counts once, however often it was said."""
        said = {self.tokens[place] for place in places}
        return sum(0.05 if token in FILLER else max(0.5, self.background.get(token, 1.0)) for token in said)

    def is_particular(self, place: int) -> bool:
        """Whether the word is more than a part of the document's title."""
        token = self.tokens[place]
        return token not in FILLER and (token.isdigit() or self.background.get(token, 1.0) > 0.5)

    def places(self, text: str | None) -> Places:
        """Of the very words of a phrase from the question, or of a long text."""
        own = set(tokens(text or ""))
        return frozenset(place for place, token in enumerate(self.tokens) if token in own)

    def label(self, text: str | None) -> Said:
        if text and text not in self._seen:
            self._seen[text] = Said()
            for level in text.split(" / "):
                self._seen[text] |= self._level(level)
        return self._seen[text] if text else Said()

    def _level(self, text: str) -> Said:
        """A level with brackets is matched by either part: "Band 2 (10-20 kHz)"."""
        own = tokens(text)
        main = tokens(re.sub(r"\([^)]*\)", "", text)) or own
        hits = {token: self._places_of(place, own, text) for place, token in enumerate(own)}
        places = frozenset().union(*(self._places_of(place, own, text) for place in range(len(own))))
        found = {token for token in own if hits[token]}
        initials = "".join(token[0] for token in main)
        if len(initials) > 2 and initials in self.tokens:  # the question may say "RMS" for "root mean square"
            return Said(places | {self.tokens.index(initials)})
        if not places:
            return Said(unsaid=0 if _PLAIN_LEVELS.issuperset(main) else 1 if _SIDE_LEVELS.isdisjoint(own) else 2)
        parts = [set(main), *(set(tokens(part)) for part in re.findall(r"\(([^)]*)\)", text))]
        # A unit in brackets is said of many labels, and picks none.
        rest = min(len(part - found) / len(part) for part in parts if part is parts[0] or len(part) > 1)
        return Said(places, rest + WRONG_LABEL * self._is_another(own, found, places))

    def _is_another(self, own: tuple[str, ...], found: set[str], places: Places) -> bool:
        """ "Pad 3" is not nearly "pad 4", and "without" turns a label round."""
        lacking = set(own) - found
        following = [
            self.tokens[place + 1] for place in places if place + 1 < len(self.tokens) and place + 1 not in places
        ]
        has_other_number = any(one[0].isdigit() for one in lacking) and any(one[0].isdigit() for one in following)
        has_other_number &= not any(one[0].isdigit() and len(one) > 2 for one in found)
        return has_other_number or "without" in lacking or contradicts(self.tokens, own)

    def _places_of(self, place: int, own: tuple[str, ...], label: str) -> Places:
        token = own[place]
        if token[0].isdigit():
            return self._places_of_number(token, own[place - 1] if place else None, own[place + 1 : place + 2])
        if (same := self.places_of_token(token)) or len(token) < 2:
            return same
        if token.upper() in label and len(token) <= 4:  # "DE" for "drive end"
            spans = (range(start, start + len(token)) for start in range(len(self.tokens) - len(token) + 1))
            return frozenset(next((span for span in spans if self._initials(span) == token), ()))
        return frozenset(
            place
            for place, asked in enumerate(self.tokens)
            if min(len(asked), len(token)) >= 4 and (asked.startswith(token) or token.startswith(asked))
            if asked not in FILLER
        )

    def places_of_token(self, token: str) -> Places:
        return frozenset(place for place, asked in enumerate(self.tokens) if asked == token)

    def _initials(self, span: range) -> str:
        return "".join(self.tokens[place][0] for place in span)

    def _places_of_number(self, token: str, before: str | None, after: tuple[str, ...]) -> Places:
        """A short number belongs with its neighbours: the 4 of "pad 4" is not the 4 of "test 4"."""
        if not (before or after) or len(token) > 2:
            return self.places_of_token(token)
        return frozenset(
            place
            for place, asked in enumerate(self.tokens)
            if _SPELT_NUMBERS.get(asked, asked) == token
            if (place and self.tokens[place - 1] == before)
            or (after and self.tokens[place + 1 : place + 2] == after)
            # "TC 4" is "test cell 4".
            or (before and self._initials(range(max(0, place - len(before)), place)) == before)
        )

    def matches(self, table: PlacedTable) -> list[Match]:
        """One for each filled cell of the body. Any other cell of its record may be what the question knows it by."""
        records: dict[int | None, list[Cell]] = defaultdict(list)
        for cell in table.cells:
            if cell.role in ("label", "data") and cell.text:
                records[cell.record].append(cell)
        matches = []
        for cells in records.values():
            keys = [(cell, self._as_key(cell)) for cell in cells]
            matches += [self._match(cell, own, keys, table.kind == "grid") for cell, own in keys]
        return matches

    def _match(self, cell: Cell, own: Places, keys: list[tuple[Cell, Places]], is_grid: bool) -> Match:
        column, band = self.label(cell.col_label), self.label(cell.band)
        row = Said(band.places, band.rest if band.rest >= WRONG_LABEL else 0.0)
        if cell.role == "data":
            row |= self.label(cell.row_label)
            by_unit = self.label(cell.unit).places - self.places("number")  # newtons are not the N of a count
            column = Said(column.places | by_unit, column.rest, column.unsaid)
            # The first column's header says what the rows are or, above numbers, what the columns are.
            if row.places or (column.places and (cell.col_label or " ")[0].isdigit()):
                row |= Said(self.label(next((key.col_label for key, _ in keys if key.role == "label"), None)).places)
        for other, places in keys if is_grid else []:
            if places and other is not cell and other.role == "data" and len(other.text.split()) <= MAX_KEY_WORDS:
                row = Said(row.places | places | self.label(other.col_label).places, row.rest)
        return Match(cell, column, row, own)

    def _as_key(self, cell: Cell) -> Places:
        """A number is a key only if the question also names its column."""
        said = self.label(cell.text[:200])
        if cell.role == "data" and cell.number is not None and cell.base_unit != "date":
            return frozenset() if said.rest or not self.label(cell.col_label).places else said.places
        return said.places
