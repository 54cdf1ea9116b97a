"""Read pictures by OCR: JPG, PNG and TIFF files, and the pictures inside other files."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageOps, ImageSequence

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, ReadOptions
from rag_assets.pipeline.parsed.texts import on_page
from rag_assets.pipeline.reading.limits import check_pages, check_pixels
from rag_assets.pipeline.reading.pdf import ink
from rag_assets.pipeline.reading.pdf.document import read_pdf
from rag_assets.pipeline.reading.pdf.pictures import read_whole_picture
from rag_store.errors import UnreadableFile
from rag_store.files.atomic import write_file
from rag_store.settings import Settings

KEPT_PIXELS = 3000  # the longer side, which is more than OCR or the page viewer uses
PAGE_POINTS = 842  # the longer side of A4
WORDLESS_CAPTION = "A picture in which no text was found"


def read_image(path: Path, converted: Path, options: ReadOptions) -> ParsedDocument:
    """Return an image file as a parsed document with a page and a figure for each picture in it.

    The pictures are written to `converted` as a PDF, which is what is read and shown.
    """
    with pymupdf.open() as pdf:
        for picture in _pictures(path.read_bytes(), options.settings):
            options.on_page(None)
            _add_page(pdf, picture, PAGE_POINTS / max(picture.size))
        boxes = [list(page.rect) for page in pdf]
        write_file(converted, pdf.tobytes(deflate=True, no_new_id=True))
    parsed = read_pdf(converted, options)
    figures = []
    for source, box in zip(parsed.source, boxes, strict=True):
        source.blank = not source.text.strip()
        figures.append(
            Block(kind="figure", page=source.page, box=box, caption=WORDLESS_CAPTION if source.blank else None)
        )
        source.restated = [WORDLESS_CAPTION] if source.blank else source.restated
    parsed.blocks = sorted([*parsed.blocks, *figures], key=lambda block: block.page or 0)
    return parsed


def text_in_picture(data: bytes, options: ReadOptions) -> list[Block]:
    """Return the paragraphs and tables in a picture of text, and nothing for any other picture."""
    if not shows_text(data, options.settings):
        return []
    picture = next(_pictures(data, options.settings))
    with pymupdf.open() as pdf:
        _add_page(pdf, picture, min(0.5, PAGE_POINTS / max(picture.size)))
        return on_page(read_whole_picture(pdf[0]), None)


def shows_text(data: bytes, settings: Settings) -> bool:
    """Return whether the picture is mostly rows of letters. One that cannot be opened is not."""
    try:
        picture = next(_pictures(data, settings, ink.MAX_PIXELS)).convert("L")
    except UnreadableFile:
        return False
    if max(picture.size) < ink.MAX_PIXELS / 2:  # the letters of a screenshot are only a few pixels high
        picture = picture.resize((2 * picture.width, 2 * picture.height))
    return ink.shows_text(np.array(picture))


def _pictures(data: bytes, settings: Settings, pixels: int = KEPT_PIXELS) -> Iterator[Image.Image]:
    """Yield each page of an image file upright, in RGB on white, and at most `pixels` long. Raise UnreadableFile."""
    Image.MAX_IMAGE_PIXELS = None  # the setting max_megapixels takes its place
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            # The further frames of any other format are previews or an animation.
            check_pages(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1, settings)
            for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
                check_pixels(frame.width * frame.height, settings)
                frame.draft("RGB", (pixels, pixels))
                yield _flattened(frame, pixels)
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise UnreadableFile("the picture is truncated or damaged; get a complete copy") from error


def _flattened(frame: Image.Image, pixels: int) -> Image.Image:
    across, down = (float(dpi) or 1 for dpi in frame.info.get("dpi", (1, 1)))
    if across > 1.5 * down:  # a fax has half as many lines to the inch as dots
        frame = frame.resize((frame.width, round(frame.height * across / down)))
    if frame.mode.startswith(("I", "F")):  # a microscope's 16 bits, which converting would clip to white
        levels = np.array(frame, np.float32)
        frame = Image.fromarray((levels * (255 / max(1, levels.max()))).astype(np.uint8))
    picture = ImageOps.exif_transpose(frame).convert("RGBA" if frame.has_transparency_data else "RGB")
    picture.thumbnail((pixels, pixels))
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    return picture


def _add_page(pdf: pymupdf.Document, picture: Image.Image, points_per_pixel: float) -> None:
    picture.save(buffer := io.BytesIO(), "JPEG", quality=92)
    page = pdf.new_page(width=picture.width * points_per_pixel, height=picture.height * points_per_pixel)
    page.insert_image(page.rect, stream=buffer.getvalue())
