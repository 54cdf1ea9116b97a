"""Signs of life from a document's run to whatever supervises this process."""

from collections.abc import Callable

listeners: list[Callable[[int | None], None]] = []


def beat(page: int | None = None) -> None:
    for listener in listeners:
        listener(page)
