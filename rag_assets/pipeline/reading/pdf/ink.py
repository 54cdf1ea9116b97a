"""Tell, without OCR, whether the ink in a part of a page is text that nothing has read."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pymupdf

from rag_assets.pipeline.reading.pdf.geometry import Box

ZOOM = 2.0  # pixels per point, at which the letters of small print stay apart
MAX_PIXELS = 1700
CONTRAST = 60  # grey levels between ink and its ground
MIN_GROUND_SHARE = 0.4  # a photograph has no one even shade behind everything
MIN_LETTERS = 18
MIN_TEXT_SHARE = 0.6  # of the ink that is neither a straight line nor a filled area


def unread_text_in(pdf_page: Any, region: Box, read: Iterable[Box] = ()) -> bool:
    """Return whether the region, as rendered and less the boxes in `read`, shows mostly rows of letters."""
    clip = pymupdf.Rect(region) & pdf_page.rect
    if clip.is_empty:
        return False
    zoom = min(ZOOM, MAX_PIXELS / max(clip.width, clip.height))
    pixmap = pdf_page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=clip, colorspace=pymupdf.csGRAY)
    grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    unread = np.ones(grey.shape, bool)
    for box in read:
        x0, y0, x1, y1 = (max(0, round(edge * zoom)) for edge in box.expanded(2).moved(-clip.x0, -clip.y0))
        unread[y0:y1, x0:x1] = False
    return shows_text(grey, unread)


def shows_text(grey: Any, unread: Any = True) -> bool:
    """Return whether a grey image shows mostly rows of letters on an even ground, where `unread` is true."""
    shades = np.bincount(grey[::4, ::4].ravel() // 8, minlength=32)
    if min(grey.shape) < 12 or np.convolve(shades, np.ones(4)).max() < MIN_GROUND_SHARE * shades.sum():
        return False
    import cv2

    ink = ((cv2.absdiff(grey, cv2.medianBlur(grey, 31)) > CONTRAST) & unread).astype(np.uint8)
    for shape in ((1, 45), (45, 1)):
        ink &= ~cv2.dilate(cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8)), np.ones((3, 3), np.uint8))
    _, _, width, height, area = (marks := cv2.connectedComponentsWithStats(ink)[2][1:]).T
    letters = marks[(height >= 5) & (height <= 70) & (width <= 5 * height) & (area >= 0.15 * width * height)]
    in_rows = letters[_has_neighbour(letters)]
    return bool(len(in_rows) >= MIN_LETTERS and in_rows[:, 4].sum() >= MIN_TEXT_SHARE * area.sum())


def _has_neighbour(marks: Any) -> Any:
    """Return, for each mark (left, top, width, height, area), whether one of like size stands beside it on its baseline."""
    left, top, width, height, _ = marks.T
    bottom, found = top + height, np.zeros(len(marks), bool)
    order = np.argsort(bottom)
    for start in range(0, len(marks), 500):  # in bands of the page, since comparing all with all takes gigabytes
        a, b = order[start : start + 500, None], order[None, max(0, start - 250) : start + 750]
        gap = np.maximum(left[a] - left[b] - width[b], left[b] - left[a] - width[a])
        is_level = (abs(bottom[a] - bottom[b]) <= 0.15 * height[a]) | (abs(top[a] - top[b]) <= 0.1 * height[a])
        is_alike = (height[a] < 1.8 * height[b]) & (height[b] < 1.8 * height[a])
        found[a[:, 0]] = ((a != b) & is_level & is_alike & (gap > -2) & (gap < 0.8 * height[a])).any(axis=1)
    return found
