"""Read a chart or a SmartArt diagram from the data that it stores."""

from collections.abc import Iterator
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.characters import one_line, with_superscript
from rag_assets.pipeline.parsed.texts import grid_of
from rag_assets.pipeline.reading.sheets.values import shown

_AXES = ("catAx", "dateAx", "valAx")


def chart_blocks(chart: Any) -> Iterator[Block]:
    """Yield a chart's data as a table with a column for each series, or as several if their categories differ.

    The chart's title is the tables' `title`.
    """
    by_categories: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    label_title = ""
    for series in chart.iterfind(".//{*}ser"):
        values = _points(_first(series, "val", "yVal"))
        categories = _points(_first(series, "cat", "xVal")) or {index: str(index + 1) for index in values}
        label_title, value_title = _axis_titles(series, chart)
        name = " ".join(filter(None, (value.text for value in series.iterfind("{*}tx//{*}v"))))
        if values:
            by_categories.setdefault(tuple(categories.items()), []).append((_column_name(name, value_title), values))
    for points, columns in by_categories.items():
        rows = [[label_title, *(name for name, _ in columns)]]
        rows += [[category, *(values.get(index, "") for _, values in columns)] for index, category in points]
        grid = grid_of([list(map(one_line, row)) for row in rows], header_rows=1)
        yield Block(kind="table", grid=grid, title=_title(chart.find("{*}chart")) or None)


def diagram_blocks(diagram: Any) -> Iterator[Block]:
    """Yield a paragraph for each box of a SmartArt diagram."""
    texts = (one_line(drawn_text(paragraph)) for paragraph in diagram.iterfind(".//{*}pt//{*}p"))
    return (Block(kind="paragraph", text=text) for text in texts if text)


def drawn_text(element: Any) -> str:
    """Return the text of a drawing's paragraph, with its powers, and without what is struck out."""
    text = ""
    for node in element.iter("{*}t", "{*}br", "{*}v"):
        style: Any = next((style.attrib for style in node.itersiblings("{*}rPr", preceding=True)), {})
        if style.get("strike", "noStrike") == "noStrike":
            is_raised = style.get("baseline", "0")[0] not in "-0"
            text = with_superscript(text, node.text or "") if is_raised else text + (node.text or " ")
    return text


def _first(element: Any, *names: str) -> Any:
    return next((child for name in names for child in element.iterfind(f"{{*}}{name}")), None)


def _title(element: Any) -> str:
    title = None if element is None else element.find("{*}title")
    return "" if title is None else one_line(" ".join(map(drawn_text, title.findall(".//{*}rich/{*}p") or [title])))


def _points(data: Any) -> dict[int, str]:
    """Return the cached values of a series or of its categories by index, in their number format.

    Categories on several levels are joined, the outer first. An outer one holds until the next.
    """
    if data is None:
        return {}
    code = data.findtext(".//{*}formatCode")
    levels = [
        {int(point.get("idx", 0)): _formatted(point.findtext("{*}v") or "", code) for point in level.iter("{*}pt")}
        for level in data.findall(".//{*}lvl") or [data]
    ]
    return {
        index: " ".join(
            level[start]
            for level in reversed(levels)
            if (start := max((i for i in level if i <= index), default=-1)) >= 0
        )
        if len(levels) > 1
        else text
        for index, text in sorted(levels[0].items())
    }


def _formatted(text: str, code: str | None) -> str:
    try:
        number = float(text)
    except ValueError:
        return text
    return text if code is None else shown(from_excel(number) if is_date_format(code) else number, code)


def _axis_titles(series: Any, chart: Any) -> tuple[str, str]:
    """Return the titles of the axes that the series is drawn against: that of its categories, then that of its values."""
    ids = [reference.get("val") for reference in series.getparent().iterfind("{*}axId")]
    axes = {axis.find("{*}axId").get("val"): axis for name in _AXES for axis in chart.iter(f"{{*}}{name}")}
    first, second, *_ = [*(_title(axes.get(axis_id)) for axis_id in ids), "", ""]
    return first, second


def _column_name(series: str, axis: str) -> str:
    """Return the series' name under its axis title, which usually gives the quantity and the unit."""
    if series.casefold() in axis.casefold() or axis.casefold() in series.casefold():
        return max(series, axis, key=len)
    return f"{axis} / {series}"
