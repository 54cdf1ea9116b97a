"""Read the words and rules of a scanned page with RapidOCR."""

import os
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Any

import numpy as np
import pymupdf

from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.pdf.geometry import Box, Word

LONG_SIDE_PIXELS = 2000  # about 170 dpi on A4, and the most that RapidOCR reads without shrinking
MIN_SKEW_DEGREES = 0.15
LINE_PIXELS = 48  # the height at which RapidOCR reads a line
REGION_ZOOM = 3.0  # pixels per point
REGION_MARGIN = 2  # points
MIN_SIDE_PIXELS = 736
SHORT_RULES = 15  # a rule is at least the picture's side divided by this
PREVIEW_PIXELS = 1040  # enough to see where the lines are, at a quarter of the cost
WORD_GAP = 0.45  # type sizes
WORD_ASPECT = 1.5  # the length of a word in line heights, set low so that doubt leads to reading the page


@dataclass(frozen=True)
class Scan:
    """The words and rules that OCR found on a page, after turning it clockwise by `turn` degrees."""

    words: list[Word]
    h_rules: list[Box]
    v_rules: list[Box]
    turn: int


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    # A batch pads each line to the length of its longest, which on one thread only costs time.
    speed = {"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Rec.rec_batch_num": 1}
    return RapidOCR(params={"Global.log_level": "critical", **speed})


def _line_corners(page: Any, turn: int = 0) -> list[Any]:
    """Return the four corners of each line of text on a preview of the page, without reading them."""
    zoom = PREVIEW_PIXELS / max(page.rect.width, page.rect.height)
    image = np.array(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom).prerotate(turn)).pil_image())
    boxes = _engine()(image, use_det=True, use_cls=False, use_rec=False).boxes
    return list(boxes) if boxes is not None else []


def estimate_max_words(page: Any) -> float:
    """Return a high estimate of the page's word count, from the size of its lines and without reading them."""
    extents = [np.ptp(corners, axis=0) + 1 for corners in _line_corners(page)]
    return float(sum(max(1, max(extent) / min(extent) / WORD_ASPECT) for extent in extents))


def read_line(page: Any, box: Box) -> str:
    """Return the one line of text that the page shows in the box."""
    clip = pymupdf.Rect(box) & page.rect
    if clip.is_empty:
        return ""
    zoom = min(LINE_PIXELS / clip.height, LONG_SIDE_PIXELS / clip.width)
    image = np.array(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=clip).pil_image())
    return one_line(" ".join(_engine()(image, use_det=False, use_cls=False, use_rec=True).txts or ()))


def read_scan(page: Any) -> Scan:
    """Return the page's words and rules by OCR. Their boxes are on the page as turned clockwise by `Scan.turn`."""
    zoom = LONG_SIDE_PIXELS / max(page.rect.width, page.rect.height)
    turn, (image, result) = 0, _recognise(page, zoom, 0)
    if result.txts and _confidence(result) < 0.85:
        trials = {turn: _recognise(page, zoom, turn) for turn in ((90, 270) if _is_sideways(result) else (180,))}
        trials[0] = (image, result)
        turn = max(trials, key=lambda turn: _confidence(trials[turn][1]))
        image, result = trials[turn]
    return Scan(_words(result, zoom), _rules(image, "horizontal", zoom), _rules(image, "vertical", zoom), turn)


def read_region(page: Any, region: Box) -> Scan:
    """Return the words and rules of one upright picture on the page."""
    clip = pymupdf.Rect(region.expanded(REGION_MARGIN)) & page.rect
    zoom = min(REGION_ZOOM, LONG_SIDE_PIXELS / max(clip.width, clip.height))
    picture = np.array(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=clip).pil_image())
    # RapidOCR enlarges a picture until its shorter side has this size, which makes a strip of text huge and slow.
    image = np.pad(
        picture, [(0, max(0, MIN_SIDE_PIXELS - side)) for side in picture.shape[:2]] + [(0, 0)], constant_values=255
    )
    words = _words(_engine()(image, use_det=True, use_cls=False, use_rec=True), zoom)
    for word in words:
        word.box = word.box.moved(clip.x0, clip.y0)
    h_rules, v_rules = (
        [rule.moved(clip.x0, clip.y0) for rule in _rules(image, direction, zoom, SHORT_RULES)]
        for direction in ("horizontal", "vertical")
    )
    return Scan(words, h_rules, v_rules, 0)


def _recognise(page: Any, zoom: float, turn: int) -> tuple[Any, Any]:
    """Return the page's image, turned and straightened, and its OCR result. `zoom` is pixels per point."""
    from PIL import Image

    skew = _skew(_line_corners(page, turn))
    picture = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom).prerotate(turn)).pil_image()
    image = np.array(picture.rotate(skew, Image.Resampling.BICUBIC, fillcolor="white") if skew else picture)
    # The classifier that flips single lines would hide an upside-down page, and it turns a lone 6 into a 9.
    return image, _engine()(image, use_det=True, use_cls=False, use_rec=True)


def _is_sideways(result: Any) -> bool:
    """Return whether the lines that OCR found are, in total, taller than they are wide."""
    extents = np.ptp(result.boxes, axis=1).sum(axis=0)
    return bool(extents[1] > extents[0])


def _confidence(result: Any) -> float:
    """Return the mean OCR score weighted by line length, or 0 if there is no text or it lies sideways."""
    if not result.txts or _is_sideways(result):
        return 0.0
    return float(np.average(result.scores, weights=[len(text) + 1 for text in result.txts]))


def _skew(lines: list[Any]) -> float:
    """Return the median slope of a preview's long lines in degrees, or 0 if it is too slight to matter."""
    tops = [corners[1] - corners[0] for corners in lines]
    skew = median([np.degrees(np.arctan2(dy, dx)) for dx, dy in tops if dx > PREVIEW_PIXELS / 8] or [0])
    return float(skew) if abs(skew) > MIN_SKEW_DEGREES else 0.0


def _words(result: Any, zoom: float) -> list[Word]:
    """Return the recognised words, with boxes estimated from their offsets in each line. `zoom` is pixels per point."""
    if not result.txts:
        return []
    boxes = [
        Box(*(corners.min(axis=0) / zoom).tolist(), *(corners.max(axis=0) / zoom).tolist()) for corners in result.boxes
    ]
    usual_height = median(box.height for box in boxes)
    words = []
    for run, (text, line) in enumerate(zip(result.txts, boxes, strict=True)):
        # A line's box grows and shrinks with its letters, so only a clear difference is a larger type.
        size = 0.75 * (line.height if line.height > 1.35 * usual_height else usual_height)
        text, offset = one_line(text), 0
        step = line.width / max(1, len(text))
        for token in text.split():
            x0 = line.x0 + offset * step
            # A typewriter's space is so wide that it would be taken for the gap between two columns.
            x1 = min(line.x1, x0 + (len(token) + 1) * step - min(step, WORD_GAP * size))
            box = Box(x0, line.y_mid - size / 2, x1, line.y_mid + size / 2)
            words.append(Word(token, box, size, run=run))
            offset += len(token) + 1
    return words


def _rules(image: Any, direction: str, zoom: float, scale: int = 35) -> list[Box]:
    """Return the "horizontal" or "vertical" drawn lines in the image, in points. `zoom` is pixels per point."""
    from camelot.image_processing import adaptive_threshold, find_lines

    _, lines = find_lines(adaptive_threshold(image, c=-15)[1], direction=direction, line_scale=scale)
    return [Box(x0 / zoom, min(y0, y1) / zoom, x1 / zoom, max(y0, y1) / zoom) for x0, y0, x1, y1 in lines]
