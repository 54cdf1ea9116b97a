"""Write stacked and superscript fractions on the line, as 3/16."""

import re
from itertools import pairwise

from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.repairs.spans import Span, box_of, chars_across, level_spans, text_of
from rag_assets.pipeline.reading.pdf.text_layer import Line

MAX_BAR_WIDTH = 40  # points
BAR_HEIGHT = 0.3  # type sizes above the baseline of the text around it


def level_fractions(lines: list[Line], rules: list[Box], uprights: list[Box]) -> None:
    """Rewrite the fractions in the lines, and remove their bars from `rules`, the page's horizontal rules.

    A rule that meets one of `uprights`, the vertical rules, is a cell's border and no bar.
    """
    spans = list(level_spans(lines))
    numbers = [span for span in spans if re.fullmatch(r"\s*[0-9]{1,3}\s*", text_of(span["chars"]))]
    for numerator, following in pairwise(spans):
        if _is_raised_before_slash(numerator, following) and any(numerator is number for number in numbers):
            _write_on_line(numerator, text_of(numerator["chars"]).strip(), following["size"], following["origin"][1])
    for bar in [rule for rule in rules if rule.width < MAX_BAR_WIDTH] if len(numbers) > 1 else []:
        on_bar = [span for span in numbers if span["chars"] and _is_centred_on(span, bar)]
        above = [span for span in on_bar if -0.1 < (bar.y0 - span["origin"][1]) / span["size"] < 0.6]
        below = [span for span in on_bar if 0.5 < (span["origin"][1] - bar.y0) / span["size"] < 1.3]
        if len(above) != 1 or len(below) != 1 or any(map(bar.expanded(1).touches, uprights)):
            continue
        top, bottom = (int(text_of(span["chars"])) for span in (*above, *below))
        beside = [span for span in spans if span["chars"] and _is_beside(span, bar)]
        # Alone in a cell, only an inch's fractions can be told from a column that is ruled off above its sum.
        if top < bottom and (beside or bottom in (2, 4, 8, 16, 32, 64)):
            size = (beside or above)[0]["size"]
            baseline = beside[0]["origin"][1] if beside else bar.y0 + BAR_HEIGHT * size
            _write_on_line(above[0], f"{top}/{bottom}", size, baseline, bar)
            below[0]["chars"] = [char for char in below[0]["chars"] if char["c"].isspace()]
            rules.remove(bar)


def _is_raised_before_slash(span: Span, following: Span) -> bool:
    is_raised = 0.15 < (following["origin"][1] - span["origin"][1]) / following["size"] < 0.8
    return is_raised and bool(re.match(r"[/⁄∕](?:\d|$)", text_of(following["chars"])))


def _is_centred_on(span: Span, bar: Box) -> bool:
    box = box_of([char for char in span["chars"] if not char["c"].isspace()] or span["chars"])
    return bool(abs(box.x_mid - bar.x_mid) < 0.4 * span["size"] and bar.width < box.width + 1.8 * span["size"])


def _is_beside(span: Span, bar: Box) -> bool:
    """Return whether the span is text that runs up to the bar or on from it, at the bar's height."""
    is_level = 0.1 < (span["origin"][1] - bar.y0) / span["size"] < 0.55
    return bool(is_level and -1.5 * span["size"] < box_of(span["chars"]).x_overlap(bar) < 0.5 * span["size"])


def _write_on_line(span: Span, text: str, size: float, baseline: float, box: Box | None = None) -> None:
    """Set the span's text at this size and baseline. A space parts it from a whole number before it: 1 3/8."""
    box = box or box_of(span["chars"])
    span["chars"] = [*chars_across(" ", box._replace(x1=box.x0)), *chars_across(text, box)]
    span["size"], span["origin"] = size, (box.x0, baseline)
