"""Questions made from templates, with answers worked out here and not by the plans under test."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from random import Random
from statistics import fmean, median

from rag_query.agents.table.sheets import Column, Sheet, Source
from scripts.fitting.tables.corpus import Labelled
from scripts.fitting.tables.phrasing import (
    BOUNDS,
    WITHOUT,
    as_typed,
    comparative,
    quantity_of,
    say_extreme,
    say_label,
    say_row,
)

TEMPLATES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("templates.toml").read_text())
WEIGHTS = {"lookup": 12, "which": 5, "extreme": 4, "count_if": 3, "adjective": 5, "at_extreme": 4, "at_adjective": 4, "of_two_adjective": 3, "excess_adjective": 2, "how": 2, "first_if": 2, "count_none": 4, "which_none": 4, "text": 4, "change": 2, "percent_change": 2, "unanswered": 3, "of_two": 2, "excess": 2, "which_if": 2}  # fmt: skip
DATED_WEIGHTS = {"change": 12, "percent_change": 12, "mean_two": 6, "dated_change": 3, "dated_percent_change": 3}

Answers = Mapping[str, float | str | list[str] | None]


def ask(source: Source, random: Random) -> Labelled | None:
    """Return a question about a random part of the table, or None if that part does not lend itself to one."""
    if len(columns := source.sheets[0].columns) == 2 and columns[1].label in ("", "Value", "Details"):
        return _ask_form(columns[0], columns[1], random)
    sheet = random.choice([sheet for sheet in source.sheets if sheet.view != "unpivoted"])
    names = sheet.columns[0] if len(sheet.columns[0].rows_by_text) > 1 and random.random() < 0.7 else sheet.name_column
    numeric = [column for column in sheet.columns if column.kind == "number" and column is not names and column.label]
    if not numeric or sheet.height < 2:
        return None
    if sheet.view == "transposed" and len(source.sheets[0].series) < len(sheet.body) and len(numeric[0].units) > 1:
        return None
    column, second = random.choice(numeric), random.choice(numeric)
    bands = next((other for other in sheet.columns if other.role == "band"), None)
    band = bands.texts[random.choice(sheet.body)] if bands and len(names.rows_by_text) < sheet.height else ""
    rows = [row for row in sheet.body if names.texts[row] and (not band or (bands and bands.texts[row] == band))]
    numbers = column.numbers(rows)
    if len(numbers) < 2 or len({names.texts[row] for row in numbers}) < len(numbers):
        return None
    words, answers = _material(sheet, names, column, second, numbers, random)
    words["q"] += f" {band.lower()}" * bool(band)
    words["subject"] = say_label(re.sub(r"^Table \d+\. |\(.*", "", source.caption), [], random)
    if len(sheet.series) > 1 and quantity_of(words["subject"]) and not quantity_of(column.label):
        everything = [number for other in sheet.series for number in other.numbers(sheet.body).values()]
        answers["overall"] = (max if words["is_high"] else min)(everything)
        words["q"] = random.choice(["{0} at {1}", "{1} {0}"]).format(words["subject"], words["q"])
    possible = [
        name
        for name, answer in answers.items()
        if answer is not None and not (band and name in ("count", "next", "previous", "adjective", "count_is"))
    ]
    weights = WEIGHTS | (DATED_WEIGHTS if names.kind == "year" else {})
    [name] = random.choices(possible, [weights.get(name, 1) for name in possible])
    words["hi"] = words["adjective"] if name.endswith("adjective") else words["hi"]
    return _labelled(random.choice(TEMPLATES[name]).format(**words), answers[name], random)


def _ask_form(names: Column, values: Column, random: Random) -> Labelled | None:
    row = random.randrange(len(names.texts))
    question = random.choice(TEMPLATES["form"]).format(q=say_label(names.texts[row], names.texts, random))
    return _labelled(question, values.texts[row], random) if names.texts[row] and values.texts[row] else None


def _labelled(question: str, answer: float | str | list[str] | None, random: Random) -> Labelled:
    if isinstance(answer, int | float):
        return Labelled(as_typed(question, random), [f"{answer:.6f}"], answer)
    return Labelled(
        as_typed(question, random), [answer if isinstance(answer, str) else ", ".join(answer)] if answer else []
    )


def _material(
    sheet: Sheet, names: Column, column: Column, second: Column, numbers: dict[int, float], random: Random
) -> tuple[dict[str, str], dict[str, float | str | list[str] | None]]:
    """Return words for the templates' slots, and the answer to each template that fits."""
    labels = [other.label for other in sheet.columns]
    noun = say_label(names.label, [], random) or (
        "year" if names.kind == "year" else random.choice(["column", "one", "case"])
    )
    rows, is_high = list(numbers), random.random() < 0.6
    a, b = random.sample(rows, 2)
    if names.kind == "year" or random.random() < 0.5:
        a, b = sorted((a, b), key=lambda row: names.measures[row][0] or row)
    spellings, passes = random.choice(BOUNDS)
    low, high = sorted(float(f"{numbers[row] * random.choice([1, 0.9, 1.1]):.2g}") for row in random.sample(rows, 2))
    unit = random.choice(["", *(f" {unit}" for unit in column.units if unit not in "$€£")])
    quantity = quantity_of(column.label)
    adjectives = (quantity.high if is_high else quantity.low) if quantity else []
    comparatives = ["higher", "larger", "greater", "more"] if is_high else ["lower", "smaller", "less"]
    hi = say_extreme(column.label, is_high, random)
    words = {
        "q": say_label(column.label, labels, random), "q2": say_label(second.label, labels, random), "n": noun, "hi": hi,
        "a": say_row(names, a, noun, random), "b": say_row(names, b, noun, random), "x": column.texts[a], "is_high": "1" * is_high,
        "c": random.choice(spellings).format(f"{low:.10g}{unit}", f"{high:.10g}{unit}"), "without": random.choice(WITHOUT),
        "more": comparative(hi) or random.choice(comparatives), "adjective": random.choice(adjectives or [""]),
    }  # fmt: skip
    words["adjectiver"] = comparative(words["adjective"]) or ""
    words["how"] = next((name for name in quantity.other_names if name.startswith("how")), "") if quantity else ""
    ranked = sorted(rows, key=numbers.__getitem__, reverse=is_high)
    answers = {**_of_two(names, numbers, a, b, is_high), "unanswered": []}
    answers |= _of_series(names, numbers, ranked, a, b) if len(rows) > 2 or names.kind == "year" else {}
    passing = [row for row in rows if passes(numbers[row], low, high)]
    answers |= {
        "count_if": len(passing),
        "which_if": [names.texts[row] for row in passing] if 0 < len(passing) < 5 else None,
    }
    answers |= {
        "first_if": names.texts[passing[0]] if passing else None,
        "adjective": answers.get("which") if adjectives else None,
    }
    if words["adjectiver"]:
        gap = numbers[a] - numbers[b] if is_high else numbers[b] - numbers[a]
        answers |= {"of_two_adjective": answers["of_two"], "excess_adjective": gap if gap > 0 else None}
    zeros = [names.texts[row] for row in rows if not numbers[row]]
    answers |= {
        "how": numbers[a] if words["how"] else None,
        "count_none": len(zeros) or None,
        "which_none": zeros or None,
    }
    if second is not column and len(others := second.numbers(rows)) == len(rows):
        answers |= {
            "at_extreme": others[ranked[0]],
            "mean_if": fmean(others[row] for row in passing) if len(passing) > 1 else None,
        }
        answers["at_adjective"] = others[ranked[0]] if adjectives else None
        if second.units == column.units and quantity_of(second.label) == quantity:
            rises = sorted(rows, key=lambda row: others[row] - numbers[row])
            answers |= {"largest_rise": names.texts[rises[-1]], "largest_fall": names.texts[rises[0]]}
            answers["above_column"] = [names.texts[row] for row in rows if numbers[row] > others[row]] or None
    kinds = [other for other in sheet.columns if other.kind in ("text", "date") and other is not names and other.label]
    if kinds and (kind := random.choice(kinds)).texts[a]:
        words |= {"k": say_label(kind.label, labels, random), "v": kind.texts[a]}
        answers |= _of_kinds(names, kind, numbers, ranked, a)
    return words, dict(answers)


def _of_two(names: Column, numbers: dict[int, float], a: int, b: int, is_high: bool) -> Answers:
    first, second = numbers[a], numbers[b]
    percent = 100 * (second - first) / first if first else None
    return {
        "lookup": first,
        "reverse": names.texts[a] if list(numbers.values()).count(first) == 1 else None,
        "of_two": names.texts[a if (first > second) == is_high else b] if first != second else None,
        "sum_two": first + second,
        "mean_two": (first + second) / 2,
        "both": [f"{first:.10g}", f"{second:.10g}"],
        "difference": abs(first - second),
        "excess": first - second if first > second else None,
        "change": second - first,
        "dated_change": second - first if names.kind == "year" else None,
        "percent_change": percent,
        "dated_percent_change": percent if names.kind == "year" else None,
        "percent_fall": -percent if percent and percent < 0 < first else None,
        "ratio": first / second if second else None,
    }


def _of_series(names: Column, numbers: dict[int, float], ranked: list[int], a: int, b: int) -> Answers:
    rows, values = list(numbers), list(numbers.values())
    rest, span = [row for row in ranked if row != a], [numbers[row] for row in rows if a <= row <= b]
    is_strict, place = len(set(values)) == len(values), rows.index(a)
    answers: dict[str, float | str | list[str] | None] = {
        "extreme": numbers[ranked[0]], "mean": fmean(values), "median": median(values), "sum": sum(values),
        "which": [names.texts[row] for row in rows if numbers[row] == numbers[ranked[0]]],
    }  # fmt: skip
    if len(rows) < 3:
        return answers
    answers |= {
        "spread": max(values) - min(values), "share": 100 * numbers[a] / sum(values) if min(values) > 0 else None,
        "count": len(rows) if len(rows) == len(names.filled) else None, "extreme_except": numbers[rest[0]],
        "mean_except": fmean(numbers[row] for row in rest), "sum_except": sum(numbers[row] for row in rest),
        "mean_span": fmean(span) if len(span) > 2 else None, "sum_span": sum(span) if len(span) > 2 else None,
    }  # fmt: skip
    if names.kind != "year":
        answers |= {"first": values[0], "last": values[-1], "previous": names.texts[rows[place - 1]] if place else None}
        answers["next"] = names.texts[rows[place + 1]] if a != rows[-1] else None
    if is_strict:
        answers |= {
            "second": names.texts[ranked[1]],
            "second_value": numbers[ranked[1]],
            "which_except": names.texts[rest[0]],
        }
        answers |= {
            "more_than": ranked.index(a),
            "order": " > ".join(names.texts[row] for row in ranked) if len(rows) < 8 else None,
        }
    return answers


def _of_kinds(names: Column, kind: Column, numbers: dict[int, float], ranked: list[int], a: int) -> Answers:
    alike = [row for row in ranked if kind.texts[row] == kind.texts[a]]
    counts = Counter(kind.texts[row] for row in numbers).most_common()
    if not 1 < len(counts) < len(numbers) or len(numbers) < len(kind.entries) or len(kind.texts[a]) > 25:
        return {"text": kind.texts[a]}
    return {
        "text": kind.texts[a],
        "count_is": len(alike),
        "which_is": [names.texts[row] for row in alike] if len(alike) < 5 else None,
        "mean_is": fmean(numbers[row] for row in alike) if len(alike) > 1 else None,
        "extreme_is": numbers[alike[0]] if len(alike) > 1 else None,
        "commonest": counts[0][0] if counts[0][1] > counts[1][1] else None,
        "distinct": len(counts),
        "tally": [f"{text}: {count}" for text, count in counts],
    }
