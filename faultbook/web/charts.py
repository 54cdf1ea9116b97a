"""The geometry of the charts, in percent of their boxes. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """One bar of a chart, with its start and length in percent of the chart's width."""

    name: str
    text: str
    start: float
    length: float
    is_marked: bool


def bars(values: Sequence[tuple[str, float, str, bool]]) -> list[Bar]:
    """Return a bar for each (name, number, text, is_marked). Each starts at zero, so that lengths can be compared."""
    numbers = [0.0, *(number for _, number, _, _ in values)]
    low, span = min(numbers), (max(numbers) - min(numbers)) or 1.0
    return [
        Bar(name, text, round(100 * (min(number, 0) - low) / span, 2), round(100 * abs(number) / span, 2), is_marked)
        for name, number, text, is_marked in values
    ]


def trend(shares: Sequence[float]) -> str:
    """Return the points of an SVG line through the shares, which lie from 0 to 1 and come oldest first."""
    shares = [*shares, *shares] if len(shares) == 1 else shares
    return " ".join(
        f"{100 * index / (len(shares) - 1):.1f},{100 * (1 - share):.1f}" for index, share in enumerate(shares)
    )
