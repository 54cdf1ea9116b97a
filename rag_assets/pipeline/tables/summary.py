"""Summarising a table in a few lines."""

from collections import defaultdict

from rag_store.records import Cell

MAX_NAMED = 8


def summarise_table(caption: str | None, cells: list[Cell]) -> str:
    """Return a table's summary: its caption, its size, the first row labels, and each column with its range."""
    body = [cell for cell in cells if cell.role in ("label", "data") and cell.text]
    columns: dict[str, list[Cell]] = defaultdict(list)
    for cell in body:
        if cell.col_label:
            columns[cell.col_label].append(cell)
    labels = list(dict.fromkeys(cell.text.rstrip(":") for cell in body if cell.role == "label" and cell.number is None))
    count = len({cell.record for cell in body})
    parts = [caption.rstrip(".")] if caption else []
    parts.append(f"{count} {'row' if count == 1 else 'rows'}{f' ({_abridged_list(labels)})' if labels else ''}")
    if columns:
        parts.append(f"Columns: {_abridged_list([name + _range_phrase(column) for name, column in columns.items()])}")
    return ". ".join(parts) + "."


def _abridged_list(names: list[str]) -> str:
    """Return the first few names as one text, with a count of the rest."""
    named = "; ".join(" ".join(name.split()[:12]) for name in names[:MAX_NAMED])
    return named + (f"; and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else "")


def _range_phrase(column: list[Cell]) -> str:
    """Return " from X to Y" for a column that is mostly numbers of one base unit, and otherwise an empty string."""
    measured = [cell for cell in column if cell.number is not None]
    if len(measured) < max(2, len(column) / 2) or len({cell.base_unit for cell in measured}) > 1:
        return ""
    measured.sort(key=lambda cell: cell.base_number if cell.base_number is not None else cell.number or 0)
    return f" from {measured[0].text} to {measured[-1].text}"
