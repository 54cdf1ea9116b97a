"""Saying a table's labels and bounds as people type them."""

import re
from collections.abc import Callable
from random import Random

from rag_query.agents.table.sheets import Column
from scripts.fitting.tables.inventions import QUANTITIES, Quantity

HIGH = ["highest", "highest", "largest", "max", "maximum", "greatest", "biggest", "peak", "top", "most"]
LOW = ["lowest", "lowest", "smallest", "min", "minimum", "least"]
MORE_HIGH = [
    "longest",
    "heaviest",
    "deepest",
    "strongest",
    "thickest",
    "widest",
    "furthest",
    "hardest",
    "fastest",
    "tallest",
    "steepest",
    "richest",
]
MORE_LOW = [
    "shortest",
    "lightest",
    "shallowest",
    "weakest",
    "thinnest",
    "narrowest",
    "fewest",
    "softest",
    "slowest",
    "soonest",
    "cheapest",
    "poorest",
]
ASIDES = ["{0} in the {1} study", "In the {1} report, {0}?", "{1} {0}", "{0} {1}", "{0} on the {1}", "{0} in the {1} tests?", "for the {1}, {0}", "{0} according to {1}"]  # fmt: skip
WITHOUT = ["apart from", "excluding", "except", "other than", "not counting", "ignoring"]
BOUNDS: list[tuple[list[str], Callable[[float, float, float], bool]]] = [
    (
        ["above {0}", "over {0}", "more than {0}", "> {0}", "exceeding {0}", "higher than {0}"],
        lambda x, low, _: x > low,
    ),
    (["below {0}", "under {0}", "less than {0}", "< {0}", "lower than {0}"], lambda x, low, _: x < low),
    (["at least {0}", "{0} or more", "not below {0}"], lambda x, low, _: x >= low),
    (
        ["at most {0}", "{0} or less", "not above {0}", "that never exceeded {0}", "no more than {0}"],
        lambda x, low, _: x <= low,
    ),
    (["between {0} and {1}", "from {0} to {1}"], lambda x, low, high: low <= x <= high),
]


def quantity_of(label: str) -> Quantity | None:
    plain = re.sub(r" ?\(.*", "", label).lower()
    known = [
        quantity for quantity in QUANTITIES if re.search(rf"(?<!\w){re.escape(quantity.label.lower())}(?!\w)", plain)
    ]
    return max(known, key=lambda quantity: len(quantity.label), default=None)


def say_label(label: str, rivals: list[str], random: Random) -> str:
    """Return the label without its unit, often with another name for its quantity or without a needless word."""
    levels = re.sub(r" ?[(\[][^)\]]*[)\]]|[,:*]", "", label).lower().split(" / ")
    if len(levels) > 1 and sum(levels[-1] in rival.lower() for rival in rivals) == 1 and random.random() < 0.7:
        levels = levels[-1:]
    text = " ".join(levels)
    if (quantity := quantity_of(label)) and random.random() < 0.35:
        other = random.choice([name for name in quantity.other_names if not name.startswith("how")] or [text])
        if not any(other in rival.lower() for rival in rivals):
            return text.replace(quantity.label.lower(), other)
    words = text.split()
    if len(words) > 1 and random.random() < 0.3:
        fewer = [word for place, word in enumerate(words) if place != random.randrange(len(words))]
        if (
            sum(all(word in rival.lower() for word in fewer) for rival in rivals) == 1
            and max(map(len, fewer), default=0) > 3
        ):
            words = fewer
    return " ".join(words[::-1] if len(words) == 2 and random.random() < 0.15 else words)


def say_row(column: Column, row: int, noun: str, random: Random) -> str:
    text = column.texts[row]
    if column.role == "heading":
        years = re.findall(r"\b20\d\d\b", text)
        is_year = years and sum(years[-1] in other for other in column.texts) == 1
        return years[-1] if is_year else say_label(text, column.texts, random)
    if re.fullmatch(r"[\d.]{1,3}|[A-Z]", text) or (len(text) < 6 and random.random() < 0.4):
        return f"{noun} {text}"
    if re.fullmatch(rf"(?i){re.escape(noun[:1])}\d", text) and random.random() < 0.3:
        return f"{noun} {text[1:]}"
    return say_label(text, column.texts, random) if column.kind == "text" and not re.search(r"\d", text) else text


def say_extreme(label: str, is_high: bool, random: Random) -> str:
    quantity = quantity_of(label)
    if quantity and quantity.polarity and random.random() < 0.35:
        return "best" if is_high == (quantity.polarity == "+") else "worst"
    adjectives = [word for word in (quantity.high if is_high else quantity.low) if " " not in word] if quantity else []
    if random.random() < 0.3:
        return random.choice(adjectives or (MORE_HIGH if is_high else MORE_LOW))
    return random.choice(HIGH if is_high else LOW)


def comparative(superlative: str) -> str | None:
    irregular = {"best": "better", "worst": "worse", "most": "more", "least": "less"}
    first, _, rest = superlative.partition(" ")
    return (
        f"{irregular[first]} {rest}".strip()
        if first in irregular
        else first[:-2] + "r"
        if first.endswith("est")
        else None
    )


def with_aside(question: str, context: list[str], random: Random) -> str:
    """Return the question with a few words that only say which report is meant."""
    words = " ".join(random.sample(context, min(len(context), random.randint(1, 3))))
    return random.choice(ASIDES).format(question.rstrip("?"), words)


def as_typed(question: str, random: Random) -> str:
    """Return the question, sometimes in lower case, without its question mark, or with a slip in one word."""
    if random.random() < 0.5:
        question = question.lower().rstrip("?")
    long = list(re.finditer(r"[a-z]{7,}", question))
    if long and random.random() < 0.12:
        place = random.choice(long).start() + random.randint(2, 4)
        slip = random.choice([question[place + 1], question[place + 1] + question[place]])
        question = question[:place] + slip + question[place + 2 :]
    return question
