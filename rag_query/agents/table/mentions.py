"""The cells that a question may be naming."""

from collections import defaultdict
from dataclasses import dataclass

from rag_query.agents.table.matching import Match, Matcher
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.agents.table.wording import is_number, label_words

MOST_MENTIONS = 9
MOST_ALIKE = 3


@dataclass(eq=False)
class Mention:
    """The rows in which a column has one text, or (`is_partial`) any of several texts that hold the same words.

    `mask` has a bit for each word of the question that names it. `promise` only decides which mentions are kept.
    """

    column: Column
    text: str
    rows: frozenset[int]
    match: Match
    mask: int
    promise: float
    is_partial: bool = False


def find_mentions(sheet: Sheet, matcher: Matcher) -> list[Mention]:
    """Return the most promising mentions, best first."""
    columns = [column for column in sheet.columns if sheet.view in ("upright", "joined") or _is_naming(column, sheet)]
    found = [(column, *group) for column in columns for group in _groups(column, matcher)]
    found.sort(key=lambda group: -group[3])
    return [
        Mention(
            column,
            texts[0],
            frozenset(row for text in texts for row in column.rows_by_text[text]),
            matcher.match(texts[0]),
            mask,
            promise,
            len(texts) > 1,
        )
        for column, texts, mask, promise in found[:MOST_MENTIONS]
    ]


def _is_naming(column: Column, sheet: Sheet) -> bool:
    return (
        column is sheet.columns[0]
        or column.kind == "text"
        or (sheet.view == "unpivoted" and column is not sheet.columns[-1])
    )


def _groups(column: Column, matcher: Matcher) -> list[tuple[list[str], int, float]]:
    """Return (texts, mask, promise) for the texts that the question names best, alone and with those like them."""
    index = matcher.vocabulary.texts_by_word(column)
    masks: dict[str, int] = defaultdict(int)
    strengths: dict[str, float] = defaultdict(float)
    for word in [*matcher.hits, *matcher.related]:
        texts = index.get(word, ())
        mask, strength = (
            (matcher.masks[word], max(matcher.hits[word].values())) if word in matcher.hits else matcher.related[word]
        )
        for text in texts:
            masks[text] |= mask
            strengths[text] += strength if word in matcher.hits else strength**2
    promises = {text: strength / len(label_words(text)) + strength / 2 for text, strength in strengths.items()}
    by_mask: dict[int, list[str]] = defaultdict(list)
    for text in sorted(masks, key=lambda text: -promises[text]):
        by_mask[masks[text]].append(text)
    header = matcher.match(column.label).mask if masks else 0
    groups = []
    for mask, texts in list(by_mask.items())[:MOST_MENTIONS]:
        is_beside_header = header & (mask >> 1 | mask >> 2 | mask << 1) & ~mask
        is_bare_number = all(map(is_number, label_words(texts[0]))) and column.kind == "number"
        is_outdone = any(other != mask and other & mask == mask for other in by_mask)
        bonus = 0.5 * (bool(is_beside_header) - is_bare_number - is_outdone)
        if len(texts) <= 2 * MOST_ALIKE or promises[texts[0]] > promises[texts[MOST_ALIKE]]:
            groups += [
                ([text], mask, promises[text] + bonus - 0.1 * rank) for rank, text in enumerate(texts[:MOST_ALIKE])
            ]
        alike = [
            *texts,
            *(text for other, more in by_mask.items() if other != mask and other & mask == mask for text in more),
        ]
        if len(alike) > 1 and matcher.match(texts[0]).mask:
            groups.append((alike, mask, promises[texts[0]] + bonus + 0.05))
    return groups
