"""Collect what is drawn on a page: rules, shaded areas, curves and pictures."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from rag_assets.pipeline.reading.pdf.geometry import Box, Page

MAX_RULE_THICKNESS = 3.5
MAX_SLANT = 1.0
SQUARE_SIDE = (6, 16)  # points
MIN_PALE_BRIGHTNESS = 0.7


def add_graphics(page: Page, pdf_page: Any) -> None:
    """Add the rules, shaded areas, curves and pictures of the PyMuPDF page to `page`."""
    thin_fills, shades = [], defaultdict(list)
    for path in pdf_page.get_cdrawings():
        stroked, colour = "s" in path["type"], (path.get("fill") or (0,)) if "f" in path["type"] else None
        bounds = _ordered_box(*path["rect"])
        if not all(_is_axis_aligned(item) for item in path["items"]):
            if colour and _is_thin(bounds):
                thin_fills.append((bounds, colour))  # a border with mitred ends
            else:
                page.curves.append(bounds)
            continue
        is_outline = not stroked and len(path["items"]) <= 5 and all(item[0] == "l" for item in path["items"])
        for box in [bounds] if is_outline else map(_item_box, path["items"]):
            if stroked:
                _add_strokes(page, box)
                page.squares += [box] * _is_small_square(box)
            elif colour and _is_thin(box):
                thin_fills.append((box, colour))
            if colour and min(colour) < 0.99 and not _is_thin(box):
                shades[colour].append(box)
    page.shades = [box for boxes in shades.values() for box in boxes]
    for box, colour in thin_fills:
        # Word shades a cell's padding separately, in strips as thin as rules.
        if min(colour) < MIN_PALE_BRIGHTNESS or not any(
            shade.expanded(1).touches(box) for shade in shades.get(colour, [])
        ):
            _add_rule(page, box)
    for image in pdf_page.get_image_info():
        box = _ordered_box(*image["bbox"])
        if _is_thin(box):
            _add_rule(page, box)
        elif box.touches(page.box):
            page.images.append(box)


def _ordered_box(x0: float, y0: float, x1: float, y1: float) -> Box:
    """Return the box between two opposite corners, given in any order."""
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _item_box(item: Any) -> Box:
    """Return the box around one PyMuPDF drawing item: a line ("l"), a rectangle ("re") or a quadrilateral ("qu")."""
    if item[0] == "re":
        return _ordered_box(*item[1])
    xs, ys = zip(*(item[1] if item[0] == "qu" else item[1:]), strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_axis_aligned(item: Any) -> bool:
    """Return whether a drawing item is a horizontal or vertical line, or an upright rectangle."""
    if item[0] == "l":
        box = _item_box(item)
        return min(box.width, box.height) <= MAX_SLANT
    if item[0] == "qu":
        (x0, y0), (x1, y1) = item[1][:2]
        return bool(min(abs(x1 - x0), abs(y1 - y0)) <= MAX_SLANT)
    return bool(item[0] == "re")


def _add_rule(page: Page, box: Box) -> None:
    """Add a thin box to the page as a horizontal or vertical rule, unless it is only a dot."""
    if box.width > max(box.height, 2):
        page.h_rules.append(Box(box.x0, box.y_mid, box.x1, box.y_mid))
    elif box.height > 2:
        page.v_rules.append(Box(box.x_mid, box.y0, box.x_mid, box.y1))


def _is_small_square(box: Box) -> bool:
    return SQUARE_SIDE[0] <= box.width <= SQUARE_SIDE[1] and abs(box.width - box.height) < 0.15 * box.width


def _is_thin(box: Box) -> bool:
    return min(box.width, box.height) <= MAX_RULE_THICKNESS


def _add_strokes(page: Page, box: Box) -> None:
    """Add the four sides of an outlined box to the page as rules, or a single rule if the box is thin."""
    corners = [(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1), (box.x0, box.y0)]
    for side in [box] if _is_thin(box) else [_ordered_box(*start, *end) for start, end in pairwise(corners)]:
        _add_rule(page, side)
