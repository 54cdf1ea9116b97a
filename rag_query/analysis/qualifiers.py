"""Words that pick one of a closed set, such as left or right. The outer ring's value is not the inner ring's."""

from collections.abc import Collection

from rag_store.language.text import words

_POSITIONS = [
    frozenset(members.split())
    for members in (
        "inner outer", "internal external", "inboard outboard", "left right", "port starboard", "upper lower",
        "top bottom", "front rear", "forward aft", "leading trailing", "input output", "inlet outlet",
        "upstream downstream", "axial radial tangential", "horizontal vertical", "north south east west",
    )
]  # fmt: skip
_ORDERS = [frozenset(["before", "after"]), frozenset(["first", "second", "third", "fourth", "last"])]
_QUALIFIERS = frozenset().union(*_POSITIONS, *_ORDERS)


def qualifiers_in(text: str) -> frozenset[str]:
    """Return the qualifiers that the text uses."""
    return _QUALIFIERS.intersection(words(text))


def is_other_position(asked: Collection[str], stated: Collection[str]) -> bool:
    """Return whether one position is asked for, such as inner, and only another of its set is stated."""
    return _conflict(_POSITIONS, asked, stated)


def is_other_order(asked: Collection[str], stated: Collection[str]) -> bool:
    """Return whether one place in time is asked for, such as before or second, and only another is stated."""
    return _conflict(_ORDERS, asked, stated)


def _conflict(sets: list[frozenset[str]], asked: Collection[str], stated: Collection[str]) -> bool:
    return any(
        (wanted := members.intersection(asked)) and not members.isdisjoint(stated) and wanted.isdisjoint(stated)
        for members in sets
    )
