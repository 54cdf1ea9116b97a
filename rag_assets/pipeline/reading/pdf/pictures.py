"""Read the tables and text that a page with a text layer shows only as pictures."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.reading.pdf.columns import page_columns
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, enclosing
from rag_assets.pipeline.reading.pdf.ink import unread_text_in
from rag_assets.pipeline.reading.pdf.ocr import read_region
from rag_assets.pipeline.reading.pdf.paragraphs import body_style

MIN_AREA = 2000  # square points, which is about one line of text
MARGIN_SHARE = 0.12  # of the page's height, where each page repeats a logo
GRID_POINTS = 2


def pictured_texts(page: Page, pdf_page: Any) -> Iterator[Page]:
    """Yield a page for each picture of text, whose box is the picture's and whose words and rules are by OCR."""
    read = [word.box for word in page.words]
    for region in [] if page.ocr else ink_regions(page.images, page.box, is_first_page=page.number == 1):
        if unread_text_in(pdf_page, region, read):
            scan = read_region(pdf_page, region)
            words = [word for word in scan.words if not any(box.contains_centre(word.box) for box in read)]
            yield Page(page.number, region, words, scan.h_rules, scan.v_rules, to_viewer=page.to_viewer, ocr=True)


def read_whole_picture(pdf_page: Any) -> list[Block]:
    """Return the paragraphs and tables on a page that is one upright picture."""
    scan = read_region(pdf_page, box := Box(*pdf_page.rect))
    page = Page(1, box, scan.words, scan.h_rules, scan.v_rules, ocr=True)
    return [block for column in page_columns(page, None, body_style([page]), []) for block in column]


def ink_regions(marks: Iterable[Box], page: Box, *, is_first_page: bool, reach: float = 0) -> list[Box]:
    """Return the boxes of the groups of marks that lie within `reach` of each other and could hold a line of text.

    A printer driver cuts one picture into strips. What lies in a later page's top or bottom margin is left out.
    """
    if not (marks := [mark for mark in marks if mark.touches(page)]):
        return []
    import cv2

    step = max(GRID_POINTS, max(page.width, page.height) / 1000)
    covered = np.zeros((int(page.y1 / step) + 2, int(page.x1 / step) + 2), np.uint8)
    corners = np.clip(np.array([mark.expanded(reach / 2) for mark in marks]) // step, 0, None).astype(int)
    for x0, y0, x1, y1 in corners:
        covered[y0 : y1 + 1, x0 : x1 + 1] = 1
    labels = cv2.connectedComponents(covered)[1]
    groups: dict[int, list[Box]] = {}
    for mark, (x0, y0, _, _) in zip(marks, corners, strict=True):
        groups.setdefault(labels[y0, x0], []).append(mark)
    margin = 0 if is_first_page else MARGIN_SHARE * page.height
    regions = map(enclosing, groups.values())
    return [box for box in regions if box.area >= MIN_AREA and box.y1 > margin and box.y0 < page.y1 - margin]
