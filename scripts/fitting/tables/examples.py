"""Questions as examples to fit on: each table's plans, marked by whether they give the labelled answer."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from rag_query.agents.table.encoding import Encoded, encode
from rag_query.agents.table.enumeration import enumerate_plans
from rag_query.agents.table.evaluation import Result
from rag_query.agents.table.layout import source_of
from rag_query.agents.table.matching import Matcher, Vocabulary
from rag_query.agents.table.plans import Plan
from rag_query.agents.table.ranker import value_key
from rag_query.agents.table.sheets import Source
from rag_query.agents.table.wording import Floats, WordVectors, read_question
from rag_store.language.text import words
from rag_store.records import PlacedTable
from scripts.fitting.tables.corpus import Labelled, Paper

MOST_TABLES = 4


@dataclass
class Example:
    """With no `right` plan, the table does not answer. Plans in one of `groups` give the same value.

    `role` is "own" for the table that answers, "other" for the rest of its document's, and "cut" for one without
    the row or column that is needed.
    """

    paper: str
    asked: Labelled
    role: str
    encoded: Encoded
    right: NDArray[np.bool_]
    groups: NDArray[np.int16]


def is_right(plan: Plan, result: Result, asked: Labelled) -> bool:
    if not isinstance(result, tuple):
        return asked.value is not None and _same_number(result, asked.value)
    entry = plan.column.entries[plan.rows[0]] if plan.column and len(result) == 1 else None
    if entry and entry.number is not None and entry.number == asked.value:
        return True
    given = words(" ".join(result))
    for answer in asked.answers:
        wanted = words(answer)
        is_ordered = " > " in answer or len(result) == 1
        if given == wanted or (not is_ordered and sorted(given) == sorted(wanted)):
            return bool(given)
        if len(result) > 1 and not is_ordered and sorted(given) == sorted(w for w in wanted if w != "and"):
            return True
        if len(result) == 1 and asked.value is None and wanted and _is_same_name(result[0], wanted):
            return True
    return False


def _is_same_name(text: str, wanted: list[str]) -> bool:
    """Return whether a text is the answer but for a remark, or for a noun before or a unit after its number."""
    given = words(re.sub(r"\s*[(\[].*", "", text))
    return given == wanted or (len(wanted) == 2 and len(given) == 1 and given[0] in wanted and given[0][0].isdigit())


def _same_number(result: float, wanted: float) -> bool:
    decimals = len(f"{wanted:.6f}".rstrip("0").partition(".")[2])
    return (
        math.isclose(result, wanted, rel_tol=0.03 if decimals else 0.0005, abs_tol=1e-9)
        and abs(result - wanted) <= 0.5001 * 10**-decimals
    )


class Builder:
    def __init__(self, vectors: WordVectors, basis: Floats, random: Random) -> None:
        self.vectors, self.basis, self.random = vectors, basis, random

    def examples(self, paper: Paper, cut_share: float) -> Iterator[Example]:
        """Yield each question with its document's most promising tables, and some with the needed part cut out."""
        tables = [
            (table, source, Vocabulary(source, self.vectors))
            for table, nearby in paper.tables
            if (source := source_of(table, nearby))
        ]
        for asked in paper.questions:
            question = read_question(asked.question)
            matched = [
                (table, source, Matcher(question, vocabulary, self.vectors))
                for table, source, vocabulary in tables
                if question.words
            ]
            matched.sort(key=lambda triple: -triple[2].overlap)
            role = "own"
            for table, source, matcher in matched[: MOST_TABLES if asked.kind == "table" else 2]:
                example, plans = self._example(paper.name, asked, source, matcher)
                if example and role == "own" and example.right.any():
                    yield example
                    role = "other"
                    if self.random.random() < cut_share:
                        yield from self._cut(example, plans, table, source, matcher)
                elif example:
                    yield replace(example, role="other")

    def _example(
        self, name: str, asked: Labelled, source: Source, matcher: Matcher
    ) -> tuple[Example | None, list[tuple[Plan, Result]]]:
        if not (plans := enumerate_plans(source, matcher)):
            return None, []
        encoded = encode(plans, matcher, self.basis)
        for field, array in vars(encoded).items():
            if isinstance(array, np.ndarray) and array.dtype == np.float32:
                setattr(encoded, field, array.astype(np.float16))
        verdicts: dict[Result, bool] = {}
        groups: dict[object, int] = {}
        for plan, result in plans:
            if result not in verdicts:
                verdicts[result] = is_right(plan, result, asked)
        places = [groups.setdefault(value_key(plan, result), len(groups)) for plan, result in plans]
        right = np.array([verdicts[result] for _, result in plans])
        return Example(name, asked, "own", encoded, right, np.array(places, np.int16)), plans

    def _cut(
        self, example: Example, plans: list[tuple[Plan, Result]], table: PlacedTable, source: Source, matcher: Matcher
    ) -> Iterator[Example]:
        """Yield the question on its table without a row or column that it spells out and that its answer needs."""
        fit = example.encoded.plan_features
        plan = plans[int(np.argmax(example.right * (2 + fit[:, 0] - fit[:, 8] / 10)))][0]
        columns = [
            plan.column,
            plan.pick.key if plan.pick else None,
            *(test.column for test in plan.selection.filters if test.condition),
        ]
        parts = [(column.filled, False, matcher.match(column.label).mask) for column in columns if column]
        parts += [
            ([entry for row in mention.rows if (entry := mention.column.entries[row])], True, mention.match.mask)
            for test in plan.selection.filters
            for mention in test.mentions
            if test.kind in ("is", "either") and mention.column.role != "band" and plan.operation != "count"
        ]
        if plan.selection.sheet.view == "unpivoted" or not (parts := [part for part in parts if part[2]]):
            return
        entries, is_row, mask = self.random.choice(parts)
        axis = "row" if is_row == (plan.selection.sheet.view == "upright") else "col"
        gone = {getattr(entry.cell, axis) for entry in entries}
        smaller = source_of(
            table.model_copy(update={"cells": [cell for cell in table.cells if getattr(cell, axis) not in gone]}),
            source.nearby,
        )
        if smaller is None:
            return
        matcher = Matcher(matcher.question, Vocabulary(smaller, self.vectors), self.vectors)
        is_missed = any(
            mask >> place & 1 and not strength for place, strength in enumerate(matcher.in_table + matcher.in_caption)
        )
        if (is_missed or (is_row and mask & matcher.question.number_mask)) and (
            cut := self._example(example.paper, example.asked, smaller, matcher)[0]
        ):
            yield replace(cut, role="cut", right=np.zeros_like(cut.right))
