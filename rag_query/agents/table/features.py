"""What the ranker is told about each word of the question and about each label."""

from collections import Counter
from math import log1p

import numpy as np

from rag_query.agents.table.entries import CURRENCIES, YEAR
from rag_query.agents.table.matching import Match, Matcher
from rag_query.agents.table.mentions import Mention
from rag_query.agents.table.obligations import operators_in
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.agents.table.wording import Floats, is_number, label_words, word_key
from rag_query.analysis.operations import OPERATOR_NAMES

WORD_FEATURES = 15 + len(OPERATOR_NAMES)
LABEL_FEATURES = 48
QUALIFIERS = frozenset(
    """left right port starboard before after inner outer upper lower top bottom front rear north south east west
    inlet outlet input output new used old initial final min max minimum maximum high low hot cold non not without
    axial radial horizontal vertical forward aft gross net basic diluted a b c d""".split()  # noqa: SIM905
)


def _is_qualifier(word: str) -> bool:
    return word in QUALIFIERS or is_number(word_key(word))


def word_features(matcher: Matcher) -> Floats:
    """Return one row of WORD_FEATURES numbers for each word of the question."""
    question, vocabulary = matcher.question, matcher.vocabulary
    operations, words = question.operations, question.words
    masks = [question.number_mask, sum(question.mask(condition.span) for condition in operations.conditions)]
    masks += [sum(map(question.mask, operations.exclusions)), 1, 1 << len(words) >> 1]
    for name in OPERATOR_NAMES:
        masks.append(sum(question.mask(operator.span) for operator in operations.operators if operator.name == name))
    rivals = vocabulary.caption_vectors[(vocabulary.caption_vectors @ matcher.vectors.T).max(1, initial=0) < 0.99]
    columns = [
        question.content,
        matcher.in_table,
        [word_key(word) in vocabulary.header_keys for word in words],
        matcher.cosines.max(1, initial=0),
        matcher.loose.max(1, initial=0),
        matcher.in_caption,
        (matcher.vectors @ rivals.T).max(1, initial=0) * (matcher.in_caption == 0),
        [
            is_content and word_key(word) in vocabulary.nearby
            for word, is_content in zip(words, question.content, strict=True)
        ],
        [bool(YEAR.fullmatch(word)) for word in words],
        [_is_qualifier(word) for word in words],
        *([mask >> place & 1 for place in range(len(words))] for mask in masks),
    ]
    return np.array(columns, np.float32).T


def label_features(label: Column | Mention, match: Match, sheet: Sheet, matcher: Matcher) -> list[float]:
    """Return LABEL_FEATURES numbers: how the label matches the question, and what its column is like."""
    column = label if isinstance(label, Column) else label.column
    text = label.label if isinstance(label, Column) else label.text
    siblings = [other.label for other in sheet.columns[:40]] if label is column else list(column.rows_by_text)[:40]
    rows = label.rows if isinstance(label, Mention) else frozenset()
    of_mention = [
        bool(rows),
        log1p(min(len(rows), 60)) / 2,
        bool(rows) and rows <= sheet.totals,
        isinstance(label, Mention) and label.is_partial,
    ]
    return [
        *_match_features(text, match, siblings, matcher),
        *map(float, of_mention),
        *_column_features(column, sheet, matcher),
    ]


def _match_features(text: str, match: Match, siblings: list[str], matcher: Matcher) -> list[float]:
    words, count = match.words, max(1, len(match.words))
    shared = Counter(word for sibling in siblings for word in set(label_words(sibling)))
    weights = [1 / max(1, shared[word]) for word in words]
    core = set(label_words(text.rpartition(" / ")[2].partition("(")[0]))
    in_core = [strength for word, strength in zip(words, match.own_spelled, strict=True) if word in core]
    missing = [word for word, strength in zip(words, match.own_spelled, strict=True) if not strength]
    places = matcher.vocabulary.places
    loose = matcher.loose[:, [places[word] for word in words if word in places]]
    masks = [
        sum({matcher.masks.get(word, 0) for word in label_words(sibling)}) for sibling in siblings if sibling != text
    ]
    unused = [word for place, word in enumerate(matcher.question.words) if not match.mask >> place & 1]
    lacks_qualifier = any(map(_is_qualifier, missing))
    features = [
        sum(match.own_spelled) / count,
        sum(strength**2 for strength in match.own_meant) / count,
        sum(weight * strength for weight, strength in zip(weights, match.own_spelled, strict=True))
        / (sum(weights) or 1),
        sum(weight * strength**2 for weight, strength in zip(weights, match.own_meant, strict=True))
        / (sum(weights) or 1),
        sum(in_core) / max(1, len(in_core)),
        bool(words) and not missing,
        max(match.own_spelled, default=0),
        max(match.own_meant, default=0),
        loose.max(initial=0),
        loose.max(initial=0) >= matcher.loose.max(initial=0) > 0,
        min(match.mask.bit_count(), 6) / 3,
        min((match.mask & match.mask >> 1).bit_count(), 4) / 2,
        log1p(len(words)) / 2,
        log1p(len(missing)) / 2,
        not words,
        all(map(is_number, words)),
        lacks_qualifier,
        lacks_qualifier and any(map(_is_qualifier, unused)),
        bool(match.mask) and any(mask & match.mask == match.mask != mask for mask in masks),
        bool(match.mask) and match.mask in masks,
        (match.mask & -match.mask).bit_length() / len(matcher.question.words),
        bool(
            operators_in(text)
            & matcher.question.named
            & {"mean", "median", "highest", "lowest", "sum", "percent", "difference"}
        ),
    ]
    return [float(feature) for feature in features]


def _column_features(column: Column, sheet: Sheet, matcher: Matcher) -> list[float]:
    sample, place = column.filled[:20], sheet.columns.index(column)
    numbers = [entry.number for entry in sample if entry.number is not None]
    unit_words = {word for unit in column.units for word in label_words(unit)}
    features = [
        *(column.kind == kind for kind in ("text", "number", "year", "date")),
        column.role == "band",
        column.role == "heading",
        sheet.view == "transposed",
        place == 0,
        place == len(sheet.columns) - 1,
        column is sheet.name_column,
        len(sheet.columns) == 2,
        len(column.rows_by_text) / max(1, len(column.filled)) if len(column.rows_by_text) <= len(column.filled) else 1,
        len(column.filled) / sheet.height,
        column.trend,
        numbers[:3] == [1, 2, 3],
        bool(numbers) and all(number == int(number) for number in numbers),
        bool(column.units),
        "%" in column.units,
        bool(column.units.intersection(CURRENCIES)),
        bool(unit_words.intersection(matcher.question.words)),
        log1p(sum(len(entry.text) for entry in sample) / max(1, len(sample))) / 3,
        1 / max(1, sum(other.kind == column.kind for other in sheet.columns[:40])),
    ]
    return [float(feature) for feature in features]
