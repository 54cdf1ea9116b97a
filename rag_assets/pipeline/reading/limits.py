"""Refuse a file that is past a limit, naming the setting that raises it."""

from rag_store.errors import UnreadableFile
from rag_store.settings import Settings


def check_pages(pages: int, settings: Settings) -> None:
    _check(pages, settings.max_pages, f"it holds about {pages:,} pages", "max_pages")


def check_pixels(pixels: int, settings: Settings) -> None:
    _check(pixels / 1e6, settings.max_megapixels, f"it has {pixels / 1e6:,.1f} megapixels", "max_megapixels")


def check_cells(cells: int, settings: Settings) -> None:
    _check(cells, settings.max_cells, f"it has at least {cells:,} cells", "max_cells")


def _check(amount: float, limit: float, statement: str, setting: str) -> None:
    if amount > limit:
        raise UnreadableFile(f"{statement}, over the limit of {limit:,.10g} (the setting {setting})")
