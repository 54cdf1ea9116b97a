"""Build a document's figure records: each figure's caption, the sentences that refer to it, and a PNG."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument
from rag_assets.pipeline.parsed.captions import FIGURE_WORD, NUMBER, caption_kind, caption_label
from rag_assets.pipeline.parsed.outline import outline_places
from rag_store.files.atomic import write_file
from rag_store.language.text import sentences
from rag_store.records import Figure
from rag_store.workspace.versions import VersionFiles

CROP_DPI = 110
MAX_PIXELS = 1600
_REFERENCE = re.compile(rf"\b({FIGURE_WORD})s?\.?\s*((?:{NUMBER})(?:\s*(?:,|and|&|to)\s*(?:{NUMBER}))*)")


def figure_positions(parsed: ParsedDocument) -> list[int]:
    """Return the indexes of the blocks that are figures, counting a caption whose drawing was not found."""
    outline = outline_places(parsed.blocks)
    return [
        position
        for position, block in enumerate(parsed.blocks)
        if block.kind == "figure"
        or (block.kind == "caption" and caption_kind(block.text) == "figure" and outline[position].matter == "body")
    ]


def write_figures(parsed: ParsedDocument, files: VersionFiles) -> Iterator[Figure]:
    """Yield a record for each figure, writing its PNG to the version's folder if it has a picture."""
    outline, mentions = outline_places(parsed.blocks), _mentions_by_figure(parsed.blocks)
    for ordinal, position in enumerate(figure_positions(parsed), start=1):
        block = parsed.blocks[position]
        has_drawing = block.kind == "figure"
        caption = block.caption if has_drawing else block.text
        png = _figure_png(block, files.readable, files.workspace.settings.max_megapixels * 1e6) if has_drawing else None
        name = f"figures/{ordinal}.png"
        if png:
            write_file(files.folder / name, png)
        yield (
            Figure(
                figure_id=f"{files.version}-f{ordinal}",
                version=files.version,
                ordinal=ordinal,
                page=block.page,
                locator=outline[position].locator,
                label=caption_label(caption),
                caption=caption,
                mentions=next((mentions.get(key, []) for key in _figure_references(caption or "")), []),
                box=block.box if has_drawing else None,
                png=files.relative(name) if png else None,
            )
        )


def _figure_references(text: str) -> Iterator[tuple[str, str]]:
    """Yield a key such as ("fig", "3") for each figure that the text names, expanding lists and ranges."""
    for match in _REFERENCE.finditer(text):
        numbers = [re.sub(r"(?<=\d)[a-z]$", "", number) for number in re.findall(NUMBER, match[2])]
        if " to " in match[2] and len(numbers) == 2 and all(number.isdigit() and len(number) < 4 for number in numbers):
            numbers = [str(number) for number in range(int(numbers[0]), int(numbers[1]) + 1)]
        yield from ((match[1][:3].casefold(), number) for number in numbers)


def _mentions_by_figure(blocks: list[Block]) -> dict[tuple[str, str], list[str]]:
    """Return the sentences that refer to each figure, under the keys that `_figure_references` gives."""
    mentions: dict[tuple[str, str], list[str]] = {}
    for block in blocks:
        if block.kind in ("paragraph", "footnote") and "…" not in block.text:
            for sentence in sentences(block.text):
                for key in set(_figure_references(sentence)):
                    mentions.setdefault(key, []).append(sentence)
    return mentions


def _figure_png(block: Block, file: Path, max_pixels: float) -> bytes | None:
    """Return the figure as a PNG, taken from the Office file or cropped from the PDF page, or None if that fails."""
    if block.image:
        return _embedded_png(file, block.image, max_pixels)
    import pymupdf

    with pymupdf.open(file) as pdf:
        page = pdf[(block.page or 1) - 1]
        clip = (pymupdf.Rect(block.box) + (-3, -3, 3, 3)) & page.rect  # noqa: RUF005 (a rectangle, not a list)
        if clip.is_empty:
            return None
        zoom = min(CROP_DPI / 72, MAX_PIXELS / max(clip.width, clip.height))
        return _encode_png(
            page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom).prerotate(block.turn), clip=clip).pil_image()
        )


def _embedded_png(archive: Path, name: str, max_pixels: float) -> bytes | None:
    """Return a picture stored in an Office file as a PNG, or None if it cannot be read."""
    try:
        with zipfile.ZipFile(archive) as members, Image.open(members.open(name)) as image:
            if image.width * image.height > max_pixels:
                return None
            image.thumbnail((MAX_PIXELS, MAX_PIXELS))
            return _encode_png(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    except (OSError, Image.DecompressionBombError):
        return None  # such as a Windows metafile; the structure check counts figures without a picture


def _encode_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
