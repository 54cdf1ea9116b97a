"""A table's cells as sentences, and the few whose labels come nearest to a question."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from rag_query.agents.table.entries import read_entry
from rag_query.agents.table.matching import Spellings
from rag_query.agents.table.phrasing import with_unit
from rag_query.agents.table.wording import Floats, WordVectors, is_number, label_words
from rag_store.records import Cell, PlacedTable

MOST_LABEL_WORDS = 16
MOST_VALUE_WORDS = 40
MOST_CELLS = 1500  # of one table


@dataclass(frozen=True, eq=False)
class Statement:
    """What one cell says. `subject` is from its row's labels and `quantity` from its column's; a form has only the latter."""

    table: PlacedTable
    cell: Cell
    subject: str
    quantity: str
    value: str

    @property
    def opening(self) -> str:
        return f"The {' of '.join(filter(None, [self.quantity, self.subject]))} is "

    @property
    def text(self) -> str:
        return f"{self.opening}{self.value.rstrip('.')}."

    @property
    def heading(self) -> str:
        return _shortened(self.table.caption or self.table.locator, 2 * MOST_LABEL_WORDS)


class Likeness(NamedTuple):
    """How well a text has each of the question's words, and the share of its own words that the question has."""

    spelled: Floats
    meant: Floats
    named: float


@dataclass(frozen=True)
class Match:
    """A statement with how well its labels and its table's heading have each of the question's words."""

    statement: Statement
    spelled: Floats
    meant: Floats
    subject_named: float
    quantity_named: float

    @property
    def score(self) -> float:
        return float(self.meant.sum()) + (self.subject_named + self.quantity_named) / 2


def statements_of(table: PlacedTable) -> Iterator[Statement]:
    """Yield a statement for each cell of values that has a label."""
    for cell in table.cells[:MOST_CELLS]:
        entry = read_entry(cell, None)
        if cell.role != "data" or entry.is_blank or not (cell.row_label or cell.col_label):
            continue
        row, value = _shortened(cell.row_label or ""), _shortened(with_unit(entry), MOST_VALUE_WORDS)
        if table.kind == "form":
            labels, parts = row.split("/"), value.split(" / ")
            # "Temperature/Dew point: 33 °C / 22 °C" is two fields.
            for label, part in zip(labels, parts, strict=True) if len(labels) == len(parts) else [(row, value)]:
                yield Statement(table, cell, "", label.strip(), part.strip())
            continue
        if row and not any(len(word) > 2 and word.isalpha() for word in row.split()):  # "7" is "Tooth 7"
            row = f"{_shortened(table.column_names[0])} {row}".strip()
        subject = ", ".join(filter(None, [_shortened(cell.band or ""), row]))
        yield Statement(table, cell, subject, _shortened(cell.col_label or "").replace(" / ", ", "), value)


def best_matches(asked: list[str], statements: list[Statement], vectors: WordVectors, most: int) -> list[Match]:
    """Return the statements whose labels have the most of the words asked, by spelling or by meaning."""
    texts = {text for statement in statements for text in (statement.subject, statement.quantity, statement.heading)}
    spellings = Spellings(
        list(
            {word for statement in statements for word in label_words(statement.value)}.union(*map(label_words, texts))
        )
    )
    spelled_like, asked_vectors = [spellings.like(word) for word in asked], vectors(asked)

    @cache
    def likeness(text: str, *, by_meaning: bool = True) -> Likeness:
        own = label_words(text)
        spelled = np.array([[like.get(word, 0) for word in own] for like in spelled_like], np.float32)
        meant = np.maximum(spelled, (asked_vectors @ vectors(own).T).clip(0) ** 2) if by_meaning else spelled
        named = float(meant.max(0).mean()) if own else 1.0
        return Likeness(spelled.max(1, initial=0), meant.max(1, initial=0), named)

    def match(statement: Statement) -> Match:
        subject, quantity = likeness(statement.subject), likeness(statement.quantity)
        around = [likeness(statement.heading)]
        if not is_number(statement.value):  # a cell of prose may say more than its labels do
            around.append(likeness(statement.value, by_meaning=False))
        spelled = np.max([part.spelled for part in (subject, quantity, *around)], axis=0)
        # A heading is shared by all of a table's cells, so its words count half.
        halved: list[Floats] = [np.divide(part.meant, 2) for part in around]
        meant = np.max([subject.meant, quantity.meant, *halved], axis=0)
        return Match(statement, spelled, meant, subject.named, quantity.named)

    return sorted(map(match, statements), key=lambda found: -found.score)[:most]


def _shortened(text: str, most: int = MOST_LABEL_WORDS) -> str:
    return " ".join(text.split()[:most])
