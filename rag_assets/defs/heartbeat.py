"""Progress signals from a document's run to whatever supervises this process."""

from collections.abc import Callable

listeners: list[Callable[[int | None], None]] = []


def beat(page: int | None = None) -> None:
    """Tell every listener that the run is making progress, and on which page if it is reading one."""
    for listener in listeners:
        listener(page)
