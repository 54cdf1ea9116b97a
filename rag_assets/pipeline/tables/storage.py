"""Table and cell records, with a CSV and a Markdown file for each table."""

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell, ParsedDocument
from rag_assets.pipeline.parsed.captions import caption_label
from rag_assets.pipeline.parsed.outline import outline_places
from rag_assets.pipeline.tables.formats import to_csv, to_markdown
from rag_assets.pipeline.tables.headers import column_labels, count_header_rows, is_form, matrix_of
from rag_assets.pipeline.tables.numbers import read_numbers
from rag_assets.pipeline.tables.structure import CellMeaning, cell_meanings
from rag_assets.pipeline.tables.summary import summarise_table
from rag_store.files.atomic import write_file
from rag_store.language.quantities import DecimalMark, Quantity, decimal_mark
from rag_store.language.text import counted
from rag_store.language.units import to_base
from rag_store.records import Cell, Table
from rag_store.workspace.versions import VersionFiles

MAX_EMPTY_SHARE = 0.6


def document_decimal_mark(parsed: ParsedDocument) -> DecimalMark | None:
    """Return the decimal mark that the document's tables and text use, or None if they do not show it."""
    cells = (cell.text for block in parsed.blocks if block.grid for cell in block.grid.cells)
    return decimal_mark(cells, (block.text for block in parsed.blocks))


def write_tables(parsed: ParsedDocument, files: VersionFiles) -> tuple[list[Table], list[Cell]]:
    """Write the files of every table in the document, and return the table and cell records."""
    mark = document_decimal_mark(parsed)
    tables: list[Table] = []
    cells: list[Cell] = []
    for block, place in zip(parsed.blocks, outline_places(parsed.blocks), strict=True):
        if block.grid:
            table, table_cells = write_table(block, block.grid, len(tables) + 1, place.locator, mark, files)
            tables.append(table)
            cells += table_cells
    return tables, cells


def write_table(
    block: Block,
    grid: Grid,
    ordinal: int,
    locator: str,
    mark: DecimalMark | None,
    files: VersionFiles,
    suffix: str = "",
) -> tuple[Table, list[Cell]]:
    """Write one table's CSV and Markdown, and return its record and its cells. `suffix` goes into the file names.

    `ordinal` is its number in the document, from 1, and `mark` is the document's decimal mark.
    """
    name = f"tables/{ordinal}{suffix}"
    table_id = f"{files.version}-t{ordinal}"
    meanings_by_position, header_rows = cell_meanings(grid), count_header_rows(grid)
    quantities, ambiguous = read_numbers(grid, meanings_by_position, block.caption, mark)
    cells = [
        _cell_record(
            cell,
            table_id,
            files.version,
            meanings_by_position[cell.row, cell.col],
            quantities.get((cell.row, cell.col)),
        )
        for cell in grid.cells
    ]
    labels = column_labels(matrix_of(grid), range(header_rows))
    write_file(files.folder / f"{name}.csv", to_csv(grid))
    write_file(files.folder / f"{name}.md", to_markdown(grid, block.caption, labels, header_rows))
    table = Table(
        table_id=table_id,
        version=files.version,
        ordinal=ordinal,
        pages=sorted({cell.page for cell in grid.cells if cell.page}),
        locator=locator,
        label=caption_label(block.caption),
        caption=block.caption,
        summary=summarise_table(block.caption, cells),
        kind="form" if is_form(grid) else "grid",
        row_count=grid.row_count,
        col_count=grid.col_count,
        header_rows=header_rows,
        column_names=labels,
        csv=files.relative(f"{name}.csv"),
        markdown=files.relative(f"{name}.md"),
        problems=_problems(cells, ambiguous),
    )
    return table, cells


def _cell_record(cell: GridCell, table_id: str, version: str, meaning: CellMeaning, quantity: Quantity | None) -> Cell:
    """Return the cell's catalog record, with its number also in SI base units. Money is not converted."""
    base_number, base_unit = None, None
    if quantity and quantity.number is not None and quantity.unit:
        is_money = quantity.unit in "$€£"
        base_number, base_unit = (
            (quantity.number, quantity.unit) if is_money else to_base(quantity.number, quantity.unit)
        )
    return Cell(
        table_id=table_id,
        version=version,
        base_number=base_number,
        base_unit=base_unit,
        **cell.model_dump(exclude={"bold"}),
        **vars(meaning),
        **(vars(quantity) if quantity else {}),
    )


def _problems(cells: list[Cell], ambiguous: list[GridCell]) -> list[str]:
    """Return a message for each doubt about a table: ambiguous numbers, mostly empty cells, or merged values."""
    problems = []
    if ambiguous:
        first = ambiguous[0]
        problems.append(
            f"{counted(len(ambiguous), 'number')} left as text, such as {first.text} in row {first.row + 1}, column {first.col + 1}: "
            "nothing shows whether the comma marks decimals or thousands"
        )
    data = [cell for cell in cells if cell.role == "data"]
    if (empty := sum(not cell.text for cell in data)) > MAX_EMPTY_SHARE * len(data):
        problems.append(f"{empty} of its {len(data)} data cells are empty")
    if fused := [cell for cell in data if _holds_several_values(cell)]:
        problems.append(
            f"{counted(len(fused), 'cell seems', 'cells seem')} to hold several values, such as {fused[0].text[:40]!r}"
        )
    return problems


def _holds_several_values(cell: Cell) -> bool:
    parts = cell.text.replace(";", "").split()
    return cell.number is None and len(parts) > 1 and all(part.replace(".", "").isdigit() for part in parts)
