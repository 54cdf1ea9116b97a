"""Find where the figures are on a page."""

from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Phrase, enclosing

MIN_SIDE = 30
MIN_UNCAPTIONED_SHARE = 0.04
LABEL_REACH = 14


def figure_boxes(page: Page, captions: list[Box], phrases: list[Phrase], tables: list[Box]) -> list[Box]:
    """Return the box of the drawing above (or else below) each caption, and of each large picture with no caption."""
    marks = [
        mark
        for mark in (*page.images, *page.curves, *page.shades, *page.h_rules, *page.v_rules)
        if mark.area < 0.8 * page.box.area and not any(table.expanded(3).contains_centre(mark) for table in tables)
    ]
    barriers = [phrase.box for phrase in phrases if _is_prose(phrase, page)] + captions + tables
    figures: list[Box] = []
    for caption in sorted(captions, key=lambda box: box.y0):
        unused_marks = [mark for mark in marks if not any(box.contains_centre(mark) for box in figures)]
        box = _drawing_beside(caption, unused_marks, barriers, above=True) or _drawing_beside(
            caption, unused_marks, barriers, above=False
        )
        if box:
            figures.append(
                _with_labels(box, [phrase.box for phrase in phrases if phrase.box not in barriers], captions)
            )
    for image in page.images:
        is_large = MIN_UNCAPTIONED_SHARE < image.area / page.box.area < 0.8
        overlaps = any(image.contains_centre(box) or box.contains_centre(image) for box in (*figures, *barriers))
        if is_large and not overlaps and image.width < 0.95 * page.box.width:
            figures.append(image)
    return figures


def _is_prose(phrase: Phrase, page: Page) -> bool:
    """Return whether the phrase is running text: at least seven words, and not printed on a picture."""
    return len(phrase.words) >= 7 and not any(
        image.contains_centre(phrase.box) for image in page.images if image.area < 0.8 * page.box.area
    )


def _drawing_beside(caption: Box, marks: list[Box], barriers: list[Box], *, above: bool) -> Box | None:
    """Return the box of the drawing above or below the caption, or None if there is none.

    `marks` are the lines, shapes and pictures on the page. The search stops at `barriers`: prose, captions and tables.
    """

    def distance(box: Box) -> float:
        return caption.y0 - box.y_mid if above else box.y_mid - caption.y1

    def near_edge(box: Box) -> float:
        return distance(box) - box.height / 2

    barrier_distances = [
        distance(barrier)
        for barrier in barriers
        if distance(barrier) > 0
        and barrier.x_overlap(caption) > 0
        and not any(
            mark.expanded(-4).contains_centre(barrier) and mark.height > 60 and not mark.contains_centre(caption)
            for mark in marks
        )
    ]
    reach = min(barrier_distances, default=float("inf"))
    in_reach = [mark for mark in marks if 0 < distance(mark) < reach and near_edge(mark) > -max(8, 0.2 * mark.height)]
    aligned = [mark for mark in in_reach if mark.x_overlap(caption) >= 0]
    solid = [mark for mark in aligned if min(mark.width, mark.height) > 0] or aligned
    if not solid or min(near_edge(mark) for mark in aligned) > 80:
        return None
    # A rule far from the rest belongs to the page, such as the rule under its header.
    core = enclosing(solid)
    box = enclosing(
        [core, *(mark for mark in aligned if core.expanded(40).touches(mark) and mark.width < 1.5 * core.width)]
    )
    neighbours = [
        barrier
        for barrier in barriers
        if barrier != caption and barrier.y0 > box.y1 - 2 and abs(barrier.y0 - caption.y0) < 20
    ]
    for mark in sorted(in_reach, key=lambda mark: abs(mark.x_mid - box.x_mid)):
        if (
            box.expanded(LABEL_REACH).touches(mark)
            and mark.height
            and not any(mark.x_overlap(barrier) > 0 for barrier in neighbours)
        ):
            box = enclosing([box, mark])
    # A picture's blank margin may run under its caption.
    box = box._replace(y1=min(box.y1, caption.y0 - 1)) if above else box._replace(y0=max(box.y0, caption.y1 + 1))
    return box if min(box.width, box.height) >= MIN_SIDE else None


def _with_labels(box: Box, labels: list[Box], captions: list[Box]) -> Box:
    """Return the box widened to include axis titles and tick labels, which stand just outside the drawn lines."""
    for _ in range(2):
        nearby_labels = [
            label
            for label in labels
            if box.expanded(LABEL_REACH).touches(label)
            and label.height < 14 + 200 * (label.height > label.width)
            and label.width < 0.6 * box.width
            and not any(caption.contains_centre(label) for caption in captions)
            and ((box.x0 < label.x_mid < box.x1 and label.y_mid > box.y0) or box.y0 < label.y_mid < box.y1)
        ]
        box = enclosing([box, *nearby_labels])
    return box
