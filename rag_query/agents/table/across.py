"""Sheets made of several tables: one measurement across documents, and two tables joined on a shared label."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from rag_query.agents.table.entries import Entry, read_entry
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.sheets import Column, Sheet, Source
from rag_query.agents.table.wording import Question, label_words, word_key
from rag_store.records import PlacedTable

_CASES = r"cases?|reports?|documents?|files?|failures?|incidents?|accidents?|investigations?"


def across_documents(question: Question, tables: list[PlacedTable], cases: Mapping[str, str]) -> Source | None:
    """Return a sheet of the measurement that the question names best, if two documents or more have it.

    `cases` names each version, in the order of the sheet's rows.
    """
    asked = {
        word_key(word) for word in label_words(re.sub(rf"(?i)\b(?:{_CASES})\b", " ", question.text)) if word.isalpha()
    }
    found = [measurement for table in tables for measurement in _measurements(table, asked)]
    kinds = {(words, entry.in_base_units()[1], entry.cell.version) for words, _, _, entry in found}
    shared = [kind for kind, count in Counter(kind[:2] for kind in sorted(kinds, key=str)).most_common() if count > 1]
    if not shared:
        return None
    best = max(shared, key=lambda kind: len(kind[0]))
    alike = [(extra, label, entry) for words, extra, label, entry in found if (words, entry.in_base_units()[1]) == best]
    plainest = {entry.cell.version: label for _, label, entry in sorted(alike, key=lambda triple: -triple[0])}
    order = {version: place for place, version in enumerate(cases)}
    entries = sorted(
        (entry for _, label, entry in alike if plainest[entry.cell.version] == label),
        key=lambda entry: order[entry.cell.version],
    )
    noun = re.search(rf"(?i)\b(?:{_CASES})\b", question.text)
    names = Column(noun[0] if noun else "Case", [Entry(entry.cell, cases[entry.cell.version]) for entry in entries])
    label = min(alike, key=lambda triple: triple[0])[1]
    return Source([Sheet("across", [names, Column(label, list(entries))])], "", "")


def _measurements(table: PlacedTable, asked: set[str]) -> Iterator[tuple[tuple[str, ...], int, str, Entry]]:
    """Yield each number whose labels have words of the question: those words, how many others, the label, the entry."""
    for cell in table.cells:
        if cell.role == "data":
            labels = [
                label
                for label in (cell.row_label, cell.col_label)
                if label and asked.intersection(map(word_key, label_words(label)))
            ]
            if labels and (entry := read_entry(cell, None)).number is not None:
                keys = set(map(word_key, label_words(label := ", ".join(labels))))
                yield tuple(sorted(keys & asked)), len(keys - asked), label, entry


def joined(first: tuple[Source, Matcher], second: tuple[Source, Matcher]) -> Source | None:
    """Return two tables side by side, if they name the same rows and the question needs a column of each."""
    (left, left_matcher), (right, right_matcher) = first, second
    own, other = left.sheets[0], right.sheets[0]
    left_words, right_words = _header_mask(own, left_matcher), _header_mask(other, right_matcher)
    keys, other_keys = ([text.casefold() for text in sheet.columns[0].texts] for sheet in (own, other))
    places = {key: row for row, key in enumerate(other_keys)}
    is_shared = len(places) == len(other_keys) and sum(key in places for key in keys) > max(1, len(keys) / 2)
    is_same_kind = own.columns[0].kind == "text" or own.columns[0].label == other.columns[0].label
    if not (is_shared and is_same_kind and left_words & ~right_words and right_words & ~left_words):
        return None
    added = [
        Column(column.label, [column.entries[places[key]] if key in places else None for key in keys], column.role)
        for column in other.columns[1:]
    ]
    return Source(
        [Sheet("joined", own.columns + added)], f"{left.caption} {right.caption}", f"{left.nearby} {right.nearby}"
    )


def _header_mask(sheet: Sheet, matcher: Matcher) -> int:
    mask = 0
    for column in sheet.columns[1:]:
        mask |= matcher.match(column.label).mask
    return mask
