"""What is drawn on a page: rules, shaded areas, curves and pictures."""

from itertools import pairwise
from typing import Any

from rag_assets.reading.pdf.geometry import Box, Page

MAX_RULE_THICKNESS = 3.5
STRAIGHT = 1.0


def add_graphics(page: Page, source: Any) -> None:
    for path in source.get_cdrawings():
        stroked, filled = "s" in path["type"], "f" in path["type"]
        if not all(_is_square(item) for item in path["items"]):
            bounds = _box(*path["rect"])
            if filled and min(bounds.width, bounds.height) <= MAX_RULE_THICKNESS:
                _add_rule(page, bounds)  # a border with mitred ends
            else:
                page.curves.append(bounds)
            continue
        boxes = [_item_box(item) for item in path["items"]]
        if filled and not stroked and path["items"] and path["items"][0][0] == "l":
            boxes = [_box(*path["rect"])] if len(boxes) <= 5 else boxes
        for box in boxes:
            if min(box.width, box.height) <= MAX_RULE_THICKNESS:
                _add_rule(page, box)
                continue
            if stroked:
                corners = [(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1), (box.x0, box.y0)]
                for start, end in pairwise(corners):
                    _add_rule(page, _box(*start, *end))
            if filled and min(path.get("fill") or (1,)) < 0.99:
                page.shades.append(box)
    for image in source.get_image_info():
        box = _box(*image["bbox"])
        if min(box.width, box.height) <= MAX_RULE_THICKNESS:
            _add_rule(page, box)
        elif box.meets(page.box):
            page.images.append(box)


def _box(x0: float, y0: float, x1: float, y1: float) -> Box:
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _item_box(item: Any) -> Box:
    if item[0] == "re":
        return _box(*item[1])
    xs, ys = zip(*(item[1] if item[0] == "qu" else item[1:]), strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_square(item: Any) -> bool:
    if item[0] == "l":
        box = _item_box(item)
        return min(box.width, box.height) <= STRAIGHT
    if item[0] == "qu":
        (x0, y0), (x1, y1) = item[1][:2]
        return bool(min(abs(x1 - x0), abs(y1 - y0)) <= STRAIGHT)
    return bool(item[0] == "re")


def _add_rule(page: Page, box: Box) -> None:
    if box.width > max(box.height, 2):
        page.h_rules.append(Box(box.x0, box.y_mid, box.x1, box.y_mid))
    elif box.height > 2:
        page.v_rules.append(Box(box.x_mid, box.y0, box.x_mid, box.y1))
