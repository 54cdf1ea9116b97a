"""A question, a table's labels and the plans over them, as the arrays that the ranker reads."""

from dataclasses import dataclass
from math import log1p

import numpy as np
from numpy.typing import NDArray

from rag_query.agents.table.evaluation import Result
from rag_query.agents.table.features import LABEL_FEATURES, label_features, word_features
from rag_query.agents.table.matching import Match, Matcher
from rag_query.agents.table.mentions import Mention
from rag_query.agents.table.plans import TEXTUAL, Plan, Selection
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.agents.table.traits import plan_traits, selection_traits
from rag_query.agents.table.wording import Floats

ROLES = ("shown", "measured", "highest", "lowest", "named", "paired", "anchor", "named_in", "tested")
SELECTION_SLOTS = 6
PLAN_FEATURES = 10


@dataclass
class Encoded:
    """Label 0 is empty. A plan's `slots` are label * len(ROLES) + role, and its `traits` index `trait_names`.

    `label_matches` and `cover` give, for each word of the question, its match by spelling and then by meaning.
    """

    words: list[str]
    word_vectors: Floats
    word_features: Floats
    label_vectors: Floats
    label_features: Floats
    label_matches: Floats
    trait_names: list[str]
    traits: NDArray[np.int16]
    slots: NDArray[np.int16]
    cover: Floats
    plan_features: Floats


def encode(plans: list[tuple[Plan, Result]], matcher: Matcher, basis: Floats) -> Encoded:
    """Return the arrays for one table's plans. `basis` projects word vectors onto their main directions."""
    labels, names = _Labels(matcher), {"": 0}
    selections: dict[Selection, tuple[list[int], list[str], int]] = {}
    slots, traits, places = [], [], []
    for plan, result in plans:
        if plan.selection not in selections:
            own = selection_traits(plan.selection, matcher)
            selections[plan.selection] = labels.of_selection(plan.selection), own, len(selections)
        own_slots, own, place = selections[plan.selection]
        slots.append(labels.of_plan(plan) + own_slots)
        traits.append([names.setdefault(name, len(names)) for name in own + plan_traits(plan, result, matcher)])
        places.append(place)
    slot_array, size = np.array(slots, np.int16), len(matcher.question.words)
    matches = np.array([np.concatenate([match.spelled, match.meant]) for match in labels.matches], np.float32)
    bounds = np.array([_bound_words(selection, size) for selection in selections], np.float32)[places]
    used = matches[slot_array // len(ROLES)]
    cover = np.maximum(used.max(1), np.tile(bounds, 2))
    return Encoded(
        matcher.question.words,
        matcher.vectors @ basis,
        word_features(matcher),
        np.array([labels.vector(match) for match in labels.matches], np.float32) @ basis,
        np.array(labels.features, np.float32),
        matches,
        list(names),
        np.array(traits, np.int16),
        slot_array,
        cover,
        _plan_features(cover, used[:, :, :size].sum(1), matcher),
    )


def _bound_words(selection: Selection, size: int) -> list[int]:
    mask = sum(test.mask for test in selection.filters if test.condition)
    return [mask >> place & 1 for place in range(size)]


def _plan_features(cover: Floats, uses: Floats, matcher: Matcher) -> Floats:
    """Return, for each plan, how much of the question it accounts for, alone and against the other plans."""
    question, size = matcher.question, len(matcher.question.words)
    spelled, meant, content = cover[:, :size], cover[:, size:], np.array(question.content, np.float32)
    numbers = np.array([question.number_mask >> place & 1 for place in range(size)], np.float32)
    left = (1 - np.maximum(spelled, matcher.in_caption)) * content
    total, total_meant, count = spelled @ content, meant**2 @ content, max(1.0, float(content.sum()))
    columns = [
        total / count,
        total_meant / count,
        (total - total.max()).clip(-4) / 2,
        (total_meant - total_meant.max()).clip(-4) / 2,
        total == total.max(),
        (left @ matcher.in_table).clip(0, 4) / 2,
        (left @ numbers).clip(0, 3),
        left.sum(1) / count,
        (uses - 1).clip(0).sum(1).clip(0, 3) / 2,
        np.full(len(cover), log1p(len(cover)) / 5),
    ]
    return np.stack(columns, 1).astype(np.float32)


class _Labels:
    """The columns and mentions that plans use, numbered as they come up."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.places: dict[Column | Mention, int] = {}
        self.matches, self.features = [matcher.match("")], [[0.0] * LABEL_FEATURES]

    def slot(self, label: Column | Mention | None, role: str, sheet: Sheet) -> int:
        if label is None:
            return 0
        if label not in self.places:
            self.places[label] = len(self.matches)
            self.matches.append(self.matcher.match(label.label) if isinstance(label, Column) else label.match)
            self.features.append(label_features(label, self.matches[-1], sheet, self.matcher))
        return self.places[label] * len(ROLES) + ROLES.index(role)

    def of_selection(self, selection: Selection) -> list[int]:
        slots = []
        for test in selection.filters:
            role = "named" if test.kind == "is" else "paired" if test.kind in ("either", "span") else "anchor"
            slots += [self.slot(mention, role, selection.sheet) for mention in test.mentions]
            is_own = test.mentions and test.mentions[0].column is test.column
            if test.kind not in ("bound_on_all", "bound_on_any"):
                slots.append(self.slot(test.column, "named_in" if is_own else "tested", selection.sheet))
            if test.other and not test.mentions:
                slots.append(self.slot(test.other, "anchor", selection.sheet))
        return (slots + [0] * SELECTION_SLOTS)[:SELECTION_SLOTS]

    def of_plan(self, plan: Plan) -> list[int]:
        sheet, pick = plan.selection.sheet, plan.pick
        own = self.slot(plan.column, "shown" if plan.operation in TEXTUAL else "measured", sheet)
        if pick is None:
            return [own, 0, 0]
        first, second = ("lowest", "highest") if pick.kind == "lowest" else ("highest", "lowest")
        return [own, self.slot(pick.key, first, sheet), self.slot(pick.minus, second, sheet)]

    def vector(self, match: Match) -> Floats:
        vocabulary = self.matcher.vocabulary
        rows = vocabulary.vectors[[vocabulary.places[word] for word in match.words if word in vocabulary.places]]
        return np.asarray(rows.sum(0) / max(1, len(rows)), np.float32)
