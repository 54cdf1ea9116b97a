"""SQL for a column's cells and for their numbers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date

from rag_query.agents.table.plans import Filter
from rag_query.agents.table.sheets import Column
from rag_query.analysis.operations import DATE
from rag_store.records import Cell, PlacedTable

Tables = Mapping[str, PlacedTable]


def cells_at(column: Column, rows: Iterable[int]) -> list[Cell]:
    return [entry.cell for row in rows if (entry := column.entries[row])]


def where(cells: list[Cell], tables: Tables) -> str:
    """Return the test that picks out exactly these cells."""
    by_table = defaultdict(list)
    for cell in cells:
        by_table[cell.table_id].append(cell)
    tests = [
        f"table_id = {_literal(table_id)} AND {_selection(own, tables[table_id])}" for table_id, own in by_table.items()
    ]
    return "false" if not tests else tests[0] if len(tests) == 1 else f"({' OR '.join(f'({test})' for test in tests)})"


def _selection(cells: list[Cell], table: PlacedTable) -> str:
    """Return a test by as few labels as pick out exactly these cells, which a reader can check; else by position."""
    wanted = {(cell.row, cell.col) for cell in cells}
    body, tests = [cell for cell in table.cells if cell.role == cells[0].role], [f"role = '{cells[0].role}'"]
    if all(cell.number is not None for cell in cells):
        body = [cell for cell in body if cell.number is not None]
        tests.append("number IS NOT NULL")
    for name in ("col_label", "band", "row_label"):
        labels = dict.fromkeys(getattr(cell, name) for cell in cells)
        narrowed = [cell for cell in body if getattr(cell, name) in labels]
        if None not in labels and len(narrowed) < len(body) and len(labels) <= 20:
            body, literals = narrowed, ", ".join(map(_literal, labels))
            tests.append(f"{name} IN ({literals})" if len(labels) > 1 else f"{name} = {literals}")
    if {(cell.row, cell.col) for cell in body} == wanted:
        return " AND ".join(tests)
    if len({col for _, col in wanted}) == 1:
        return f"col = {cells[0].col} AND row IN ({', '.join(str(row) for row, _ in sorted(wanted))})"
    return f"[row, col] IN ({', '.join(f'[{row}, {col}]' for row, col in sorted(wanted))})"


def measure(column: Column, numbers: Mapping[int, float], *, in_base_units: bool) -> str:
    """Return an expression for these rows' numbers. Those that the catalog does not hold are spelled out."""
    stored = "base_number" if in_base_units else "number"
    entries = [(entry, number) for row, number in numbers.items() if (entry := column.entries[row])]
    read = [(entry, number) for entry, number in entries if getattr(entry.cell, stored) != number]
    if not read:
        return stored
    is_mixed = len({entry.cell.table_id for entry, _ in entries}) > 1
    are_dates = _are_dates(column, numbers)
    cases = " ".join(
        f"WHEN {f'table_id = {_literal(entry.cell.table_id)} AND ' * is_mixed}"
        f"row = {entry.cell.row} AND col = {entry.cell.col} THEN {_number(number, are_dates)}"
        for entry, number in read
    )
    return f"CASE {cases} {f'ELSE {stored} ' * (len(read) < len(entries))}END"


def bound_test(test: Filter, rows: Iterable[int]) -> str:
    assert test.condition is not None
    numbers = test.column.numbers(rows)
    value = measure(test.column, numbers, in_base_units=len(test.column.units) > 1)
    low, high = (_number(limit, _are_dates(test.column, numbers)) for limit in test.limits)
    comparator = test.condition.comparator
    if comparator in ("between", "outside"):
        return f"{value} {'NOT ' * (comparator == 'outside')}BETWEEN {low} AND {high}"
    return f"{value} {comparator} {low if comparator in ('<', '>=') else high}"


def _are_dates(column: Column, rows: Collection[int]) -> bool:
    """Return whether the rows hold only dates. SQL cannot mix them with numbers, so among those they are day numbers."""
    return bool(rows) and all(entry.unit == DATE for row in rows if (entry := column.entries[row]))


def _number(number: float, is_date: bool) -> str:
    return f"DATE '{date.fromordinal(int(number))}'" if is_date else f"{number:.15g}"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
