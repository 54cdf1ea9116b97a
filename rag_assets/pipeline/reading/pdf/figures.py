"""Where a page's figures are."""

from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Phrase, enclosing

MIN_SIDE = 30
MIN_UNCAPTIONED_SHARE = 0.04
LABEL_REACH = 14


def figure_boxes(page: Page, captions: list[Box], phrases: list[Phrase], tables: list[Box]) -> list[Box]:
    """The drawing above (or else below) each caption, and any large picture that has no caption."""
    marks = [
        mark
        for mark in (*page.images, *page.curves, *page.shades, *page.h_rules, *page.v_rules)
        if mark.area < 0.8 * page.box.area and not any(table.grown(3).holds(mark) for table in tables)
    ]
    walls = [phrase.box for phrase in phrases if _is_prose(phrase, page)] + captions + tables
    found: list[Box] = []
    for caption in sorted(captions, key=lambda box: box.y0):
        free = [mark for mark in marks if not any(box.holds(mark) for box in found)]
        box = _beside(caption, free, walls, above=True) or _beside(caption, free, walls, above=False)
        if box:
            found.append(_with_labels(box, [p.box for p in phrases if p.box not in walls], captions))
    for image in page.images:
        is_large = MIN_UNCAPTIONED_SHARE < image.area / page.box.area < 0.8
        covered = any(image.holds(box) or box.holds(image) for box in (*found, *walls))
        if is_large and not covered and image.width < 0.95 * page.box.width:
            found.append(image)
    return found


def _is_prose(phrase: Phrase, page: Page) -> bool:
    return len(phrase.words) >= 7 and not any(
        image.holds(phrase.box) for image in page.images if image.area < 0.8 * page.box.area
    )


def _beside(caption: Box, marks: list[Box], walls: list[Box], *, above: bool) -> Box | None:
    def distance(box: Box) -> float:
        return caption.y0 - box.y_mid if above else box.y_mid - caption.y1

    def near_edge(box: Box) -> float:
        return distance(box) - box.height / 2

    blocking = [
        distance(wall)
        for wall in walls
        if distance(wall) > 0
        and wall.x_overlap(caption) > 0
        and not any(mark.grown(-4).holds(wall) and mark.height > 60 and not mark.holds(caption) for mark in marks)
    ]
    reach = min(blocking, default=float("inf"))
    between = [mark for mark in marks if 0 < distance(mark) < reach and near_edge(mark) > -max(8, 0.2 * mark.height)]
    over = [mark for mark in between if mark.x_overlap(caption) >= 0]
    solid = [mark for mark in over if min(mark.width, mark.height) > 0] or over
    if not solid or min(near_edge(mark) for mark in over) > 80:
        return None
    # A rule far from the rest is the page's own, under its header.
    core = enclosing(solid)
    box = enclosing([core, *(mark for mark in over if core.grown(40).meets(mark) and mark.width < 1.5 * core.width)])
    others = [wall for wall in walls if wall != caption and wall.y0 > box.y1 - 2 and abs(wall.y0 - caption.y0) < 20]
    for mark in sorted(between, key=lambda mark: abs(mark.x_mid - box.x_mid)):
        if box.grown(LABEL_REACH).meets(mark) and mark.height and not any(mark.x_overlap(wall) > 0 for wall in others):
            box = enclosing([box, mark])
    # A picture's blank margin may run under its caption.
    box = box._replace(y1=min(box.y1, caption.y0 - 1)) if above else box._replace(y0=max(box.y0, caption.y1 + 1))
    return box if min(box.width, box.height) >= MIN_SIDE else None


def _with_labels(box: Box, labels: list[Box], captions: list[Box]) -> Box:
    """Takes in axis titles and tick labels, which stand just outside the drawn lines."""
    for _ in range(2):
        near = [
            label
            for label in labels
            if box.grown(LABEL_REACH).meets(label)
            and label.height < 14 + 200 * (label.height > label.width)
            and label.width < 0.6 * box.width
            and not any(caption.holds(label) for caption in captions)
            and ((box.x0 < label.x_mid < box.x1 and label.y_mid > box.y0) or box.y0 < label.y_mid < box.y1)
        ]
        box = enclosing([box, *near])
    return box
