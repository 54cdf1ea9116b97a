"""Leave out text that is struck through, and put a correction that was typed beside it in its place."""

from bisect import bisect_left, bisect_right

from rag_assets.pipeline.reading.pdf.annotations import Markup, Note
from rag_assets.pipeline.reading.pdf.geometry import Box, enclosing
from rag_assets.pipeline.reading.pdf.repairs.spans import Char, Span, box_of, chars_across, level_spans, text_of
from rag_assets.pipeline.reading.pdf.text_layer import Line

STRIKE_HEIGHT = (0.17, 0.45)  # type sizes above the baseline
CORRECTION_REACH = 2.0  # type sizes
EXTRA_WORDS = 2  # a typed text that is longer than what is struck by more than this is a remark

Struck = list[tuple[Span, Char]]


def remove_struck_text(lines: list[Line], rules: list[Box], markup: Markup) -> None:
    """Remove text under a drawn line or a strike-out annotation. The lines leave `rules`, and corrections `markup`."""
    spans = list(level_spans(lines))
    annotated = [[pair for box in boxes for pair in _chars_in(box, spans)] for boxes in markup.strikes]
    for struck in filter(None, [*annotated, *_under_drawn_lines(spans, rules)]):
        correction = _correction_of(struck, markup.notes)
        first_span, first_char = next(((span, char) for span, char in struck if char["c"].strip()), struck[0])
        place = box_of([char for span, char in struck if span is first_span])
        gone = {id(char) for _, char in struck}
        for span in {id(span): span for span, _ in struck}.values():
            kept = []
            for char in span["chars"]:
                if char is first_char and correction:
                    kept += chars_across(correction.text, place)
                elif id(char) not in gone or (char["c"].isspace() and char in (struck[0][1], struck[-1][1])):
                    kept.append(char)
            span["chars"] = kept
        if correction:
            markup.notes.remove(correction)


def _chars_in(box: Box, spans: list[Span]) -> Struck:
    """Return the characters whose middles lie in the box."""
    return [
        (span, char)
        for span in spans
        if box.y0 <= span["origin"][1] - 0.3 * span["size"] <= box.y1
        for char in span["chars"]
        if box.x0 <= Box(*char["bbox"]).x_mid <= box.x1
    ]


def _under_drawn_lines(spans: list[Span], rules: list[Box]) -> list[Struck]:
    """Return the characters under each rule that runs through whole words and ends with them, and remove those rules."""
    by_height = sorted(set(rules), key=lambda rule: rule.y0)
    heights = [rule.y0 for rule in by_height]
    crossed: dict[Box, list[Span]] = {}
    for span in spans:
        lowest, highest = (span["origin"][1] - share * span["size"] for share in STRIKE_HEIGHT)
        for rule in by_height[bisect_left(heights, highest) : bisect_right(heights, lowest)]:
            crossed.setdefault(rule, []).append(span)
    found = []
    for rule, its_spans in crossed.items():
        struck = _chars_in(rule._replace(y0=float("-inf"), y1=float("inf")), its_spans)
        if struck and _ends_with_words(rule, struck):
            found.append(struck)
            rules[:] = [other for other in rules if other != rule]
    return found


def _ends_with_words(rule: Box, struck: Struck) -> bool:
    """Return whether the rule begins and ends where words do, which a chart's grid line or tick does not."""
    (first_span, first), (last_span, last) = struck[0], struck[-1]
    before = first_span["chars"][: first_span["chars"].index(first)][-1:]
    after = last_span["chars"][last_span["chars"].index(last) + 1 :][:1]
    box, slack = box_of([char for _, char in struck]), 0.3 * first_span["size"]
    return bool(
        any(char["c"].isalnum() for _, char in struck)
        and not any(char["c"].isalnum() for char in (*before, *after))
        and abs(rule.x0 - box.x0) < slack
        and abs(rule.x1 - box.x1) < slack
    )


def _correction_of(struck: Struck, notes: list[Note]) -> Note | None:
    """Return the nearest short text that was typed beside the struck one, and that has digits only if that has."""
    old, place = text_of([char for _, char in struck]), enclosing(Box(*char["bbox"]) for _, char in struck)
    candidates = [
        note
        for note in notes
        if note.is_typed
        and note.box.touches(place.expanded(CORRECTION_REACH * struck[0][0]["size"]))
        and len(note.text.split()) <= len(old.split()) + EXTRA_WORDS
        and any(map(str.isdigit, note.text)) == any(map(str.isdigit, old))
    ]
    return min(candidates, key=lambda note: -note.box.x_overlap(place) - note.box.y_overlap(place), default=None)
