"""Decides which dated statements are events of the report's own case. scripts/fitting fits the classifier.

The others give the date of a rule or a publication, tell of another incident, or look to the future.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import get_args

import numpy as np

from rag_query.analysis.forms import class_scores, question_vector
from rag_query.cases.dated import Dated
from rag_query.cases.days import Spelling, day_spelling, days_of
from rag_query.toolkit import Toolkit
from rag_store.models.signature import Array

MOST_WORDS = 60  # what a sentence is about shows in its opening, and the embedder's time grows with its length


@dataclass(frozen=True)
class Setting:
    """Where a statement stands in its report.

    `days_after` counts from the incident to the statement's day, or else to the last day that its section gave.
    """

    heading: str = ""
    days_after: int | None = None
    has_time: bool = False
    is_a_row: bool = False
    is_in_timeline: bool = False
    is_of_another: bool = False


def own_events(dated: Sequence[Dated], incident: date | None, kit: Toolkit) -> list[bool]:
    """Return, for each of one report's dated statements, whether it is an event of the report's own case."""
    are_events = [False] * len(dated)
    for index, vector in report_vectors(dated, incident, kit):
        are_events[index] = class_scores("events", vector)[0] > 0
    return are_events


def report_vectors(dated: Sequence[Dated], incident: date | None, kit: Toolkit) -> Iterator[tuple[int, Array]]:
    """Yield the index and the classifier's input of each of one report's statements that could be an event."""
    by_section: dict[str, dict[int, Setting]] = defaultdict(dict)
    for index, setting in enumerate(_settings_of(dated, incident)):
        if dated[index].could_be_an_event:
            by_section[setting.heading][index] = setting
    for settings in by_section.values():
        texts = [dated[index].text for index in settings]
        yield from zip(settings, section_vectors(texts, list(settings.values()), kit), strict=True)


def section_vectors(texts: Sequence[str], settings: Sequence[Setting], kit: Toolkit) -> Iterator[Array]:
    """Yield the classifier's input for each dated statement under one heading.

    It holds the statement's meaning and words, their mean over the section, the heading's meaning, and the setting.
    The mean helps because a section tends to be all events or none. Text under no heading is no section.
    """
    vectors = [question_vector(" ".join(text.split()[:MOST_WORDS]), kit.default_embedder) for text in texts]
    mean = np.mean(vectors, axis=0)
    for text, vector, setting in zip(texts, vectors, settings, strict=True):
        heading = kit.topic_vector(setting.heading or "Report")
        parts = [vector, mean if setting.heading else vector, heading, _setting_features(text, setting)]
        yield np.concatenate(parts, dtype=np.float32)


def _settings_of(dated: Sequence[Dated], incident: date | None) -> Iterator[Setting]:
    """Yield the setting of each of one report's dated statements."""
    days_after: dict[str, int] = {}
    for entry in dated:
        # A date that reads two ways is within a year of the right one in either order, which is near enough here.
        if incident and (days := days_of(entry.source, "day-first", None, incident)):
            days_after[entry.section] = min(((day.day - incident).days for day in days), key=abs)
        yield Setting(
            heading=entry.section,
            days_after=days_after.get(entry.section),
            has_time=entry.time is not None,
            is_a_row=entry.is_a_row,
            is_in_timeline=entry.statement.chunk.section_type == "Timeline",
            is_of_another=entry.statement.is_of_another,
        )


def _setting_features(text: str, setting: Setting) -> list[float]:
    days_after, spelling = setting.days_after or 0, day_spelling(text)
    return [
        setting.days_after is None,
        setting.days_after == 0,
        math.log10(1 + max(days_after, 0)) / 2,
        math.log10(1 + max(-days_after, 0)) / 2,
        setting.has_time,
        setting.is_a_row,
        setting.is_in_timeline,
        setting.is_of_another,
        *(spelling == known for known in get_args(Spelling)),
    ]
