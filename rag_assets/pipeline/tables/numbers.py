"""The number and unit in each cell."""

import re
from collections import defaultdict
from dataclasses import replace

from rag_assets.pipeline.parsed.blocks import Grid, GridCell
from rag_assets.pipeline.tables.headers import split_inline_label
from rag_assets.pipeline.tables.structure import CellMeaning
from rag_store.language.quantities import AmbiguousNumber, DecimalMark, Quantity, decimal_mark, parse_quantity
from rag_store.language.units import parse_unit

_UNIT_IN_LABEL = re.compile(r"[(\[]\s*(?:in\s+)?([^()\[\]]{1,20}?)\s*[)\]]|(?:\bin|,| /) ([^\s,()]{1,12})$")
_COUNT_LABEL = r"number|count|\bno\b|sample size|\byear\b|\bqty\b|quantity"
_NOT_A_UNIT_AFTER = {
    "N": _COUNT_LABEL,
    "g": "vibration|accel|envelope|shock|rms|peak",
    "A": r"^(?!.*(?:current|amp|draw))",
}

Position = tuple[int, int]


def unit_of_label(label: str | None) -> str | None:
    """Return the unit that a label names, or None. The innermost level of the label wins.

    It reads "Load (kN)", "Load [kN]", "Load, kN", "Load in kN" and a header row of units.
    """
    for depth, level in enumerate(reversed((label or "").split(" / "))):
        written = [bracketed or trailing for bracketed, trailing in _UNIT_IN_LABEL.findall(level)][::-1]
        if depth == 0 and " / " in (label or "") and level not in ("Min", "min", "N"):
            written.append(level)
        # After a number, a unit belongs to a test condition: "Viscosity at 40 °C".
        written += re.findall(r"[^\d\s]\s(%|°[CF]|[kMµm](?:m|N|Pa|Hz)|rpm|ppm|Hz|HV|HRC)$", level)
        for text in written:
            if (unit := parse_unit(text)) and not re.search(_NOT_A_UNIT_AFTER.get(text, "(?!)"), level.lower()):
                return unit
    return None


def read_numbers(
    grid: Grid, meanings: dict[Position, CellMeaning], caption: str | None, document_mark: DecimalMark | None
) -> tuple[dict[Position, Quantity], list[GridCell]]:
    """Return the quantities by (row, column), and the cells whose number could be read two ways, such as 1,234.

    A number without a unit takes one from its labels or the caption. `document_mark` is the decimal mark to assume if
    the table's own numbers do not show one.
    """
    columns: dict[int, list[GridCell]] = defaultdict(list)
    for cell in grid.cells:
        if cell.text and meanings[cell.row, cell.col].role in ("label", "data"):
            columns[cell.col].append(cell)
    cells = [cell for column in columns.values() for cell in column]
    row_units = {cell.row: parse_unit(cell.text) for cell in cells if _is_unit_column(meanings[cell.row, cell.col])}
    # A caption's unit is for the whole table only if no header names one: "Table 1. Vibration (mm/s)".
    has_header_unit = any(unit_of_label(meaning.col_label) for meaning in meanings.values())
    table_unit = None if has_header_unit else unit_of_label((caption or "").rstrip("."))
    table_mark = decimal_mark(cell.text for cell in cells) or document_mark
    quantities, ambiguous = {}, []
    for column in columns.values():
        mark = decimal_mark(cell.text for cell in column) or table_mark
        for cell in column:
            meaning = meanings[cell.row, cell.col]
            try:
                labelled_value = split_inline_label(cell.text)
                has_inline_label = labelled_value and labelled_value[0] == meaning.row_label
                quantity = parse_quantity(labelled_value[1] if labelled_value and has_inline_label else cell.text, mark)
            except AmbiguousNumber:
                ambiguous.append(cell)
                continue
            if quantity:
                unit = quantity.unit or unit_of_label(meaning.col_label)
                if meaning.role == "data":
                    inherited = (
                        row_units.get(cell.row) or unit_of_label(meaning.row_label) or unit_of_label(meaning.band)
                    )
                    is_a_count = re.search(_COUNT_LABEL, (meaning.col_label or "").lower())
                    unit = unit or (None if is_a_count else inherited or table_unit)
                quantities[cell.row, cell.col] = replace(quantity, unit=unit)
    return quantities, ambiguous


def _is_unit_column(meaning: CellMeaning) -> bool:
    return (meaning.col_label or "").casefold() in ("unit", "units")
