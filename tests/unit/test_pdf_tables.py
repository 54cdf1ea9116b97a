import csv

import pymupdf
import pytest
from reportlab.lib import colors
from reportlab.platypus import Paragraph
from support.documents import BODY, FILLER, GRID, NEW_PAGE, heading, table, write_pdf
from support.helpers import read

ROWS = [
    ["Shaft", "Runout (µm)", "Speed (rpm)"],
    ["Input", "12", "1480"],
    ["Middle", "31", "412"],
    ["Output", "18", "96"],
    ["Spare", "7", "55"],
]
THREE_LINES = [("LINEABOVE", (0, 0), (-1, 1), 0.5, colors.black), ("LINEBELOW", (0, -1), (-1, -1), 0.5, colors.black)]
STYLES = {"ruled": GRID, "three lines": THREE_LINES, "borderless": []}
each_style = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


def read_table(tmp_path, rows, style=GRID, caption="Table 1. Readings", **options):
    return read(
        write_pdf(tmp_path / "a.pdf", heading("Findings"), FILLER, caption, table(rows, style, **options), FILLER)
    )


@each_style
def test_a_table_has_cells_files_and_a_summary(tmp_path, style):
    reading = read_table(tmp_path, ROWS, style, colWidths=110)
    [found] = reading.tables
    assert reading.rows() == ROWS
    assert found.summary == (
        "Table 1. Readings. 4 rows (Input; Middle; Output; Spare). "
        "Columns: Shaft; Runout (µm) from 7 to 31; Speed (rpm) from 55 to 1480."
    )
    home = reading.files.workspace.home
    assert list(csv.reader((home / found.csv).read_text("utf-8-sig").splitlines())) == ROWS
    assert "| Middle | 31 | 412 |" in (home / found.markdown).read_text("utf-8")
    cell = reading.cell("31")
    assert (cell.row_label, cell.col_label, cell.number, cell.unit, cell.page) == ("Middle", "Runout (µm)", 31, "µm", 1)
    with pymupdf.open(tmp_path / "a.pdf") as pdf:
        assert pymupdf.Point(pdf[0].search_for("31")[0].tl + (3, 6)) in pymupdf.Rect(cell.box)  # noqa: RUF005
    assert reading.prose == f"Findings\n{FILLER}\n{FILLER}"


def test_captions_below_go_to_the_table_above(tmp_path):
    parts = [FILLER, table(ROWS), "Table 1. Before", table(ROWS[:3]), "Table 2. After", "Table 2 shows little change."]
    reading = read(write_pdf(tmp_path / "a.pdf", *parts))
    assert [(found.caption, found.row_count) for found in reading.tables] == [
        ("Table 1. Before", 5),
        ("Table 2. After", 3),
    ]


@each_style
def test_a_wrapped_cell_is_one_cell(tmp_path, style):
    remark = "Rough when turned by hand and warm to the touch after a short run"
    rows = [
        ["Part", "Play (mm)", "Remark"],
        ["Idler", "0.4", remark],
        ["Drum", "0.1", "Smooth"],
        ["Snub", "0.2", "Dry"],
    ]
    wrapped = [[Paragraph(text, BODY) for text in row] for row in rows]
    assert (
        read_table(tmp_path, wrapped, [*style, ("VALIGN", (0, 0), (-1, -1), "TOP")], colWidths=[80, 90, 150]).rows()
        == rows
    )


@each_style
def test_headers_on_two_levels(tmp_path, style):
    rows = [["Roll", "Gap (mm)", "", "Load (kN)", ""], ["", "Cold", "Hot", "Cold", "Hot"]]
    rows += [
        ["Top", "1.1", "0.9", "40", "46"],
        ["Bottom", "1.3", "0.7", "42", "57"],
        ["Back", "1.2", "0.8", "41", "49"],
    ]
    spans = [
        ("SPAN", (1, 0), (2, 0)),
        ("SPAN", (3, 0), (4, 0)),
        ("SPAN", (0, 0), (0, 1)),
        ("ALIGN", (1, 0), (-1, -1), "CENTER"),
    ]
    lines = [("LINEABOVE", (0, 2), (-1, 2), 0.5, colors.black)] if style is THREE_LINES else style
    reading = read_table(tmp_path, rows, lines + spans, colWidths=60)
    assert reading.tables[0].column_names == [
        "Roll",
        "Gap (mm) / Cold",
        "Gap (mm) / Hot",
        "Load (kN) / Cold",
        "Load (kN) / Hot",
    ]
    assert (reading.cell("57").row_label, reading.cell("57").unit) == ("Bottom", "kN")


@each_style
def test_bands_label_the_rows_below_them(tmp_path, style):
    rows = [["Place", "Depth (mm)", "Width (mm)"], ["Left rail", "", ""], ["Head", "2.1", "14"], ["Foot", "0.4", "9"]]
    rows += [["Right rail", "", ""], ["Head", "3.3", "17"], ["Foot", "0.6", "8"]]
    reading = read_table(tmp_path, rows, [*style, ("SPAN", (0, 1), (-1, 1)), ("SPAN", (0, 4), (-1, 4))], colWidths=100)
    assert [(reading.cell(text).band, reading.cell(text).row_label) for text in ("0.4", "3.3")] == [
        ("Left rail", "Foot"),
        ("Right rail", "Head"),
    ]
    assert len({cell.record for cell in reading.cells if cell.role == "data"}) == 4


def test_columns_set_tight_stay_apart(tmp_path):
    rows = [
        ["Fan", "Mean", "Peak", "State"],
        ["One", "10.214", "22.871", "Calm"],
        ["Two", "11.902", "64.115", "Rough"],
        ["Six", "13.377", "29.046", "Calm"],
    ]
    padding = [("LEFTPADDING", (0, 0), (-1, -1), 2), ("RIGHTPADDING", (0, 0), (-1, -1), 2)]
    assert read_table(tmp_path, rows, padding, colWidths=[50, 39, 39, 50]).rows() == rows


@each_style
@pytest.mark.parametrize("repeated_header", [0, 1])
def test_a_table_over_three_pages_is_one_table(tmp_path, style, repeated_header):
    rows = [
        ["Hour", "Oil temperature (°C)", "Flow"],
        *([str(hour), f"{50 + hour * 7 % 31}.5", str(300 + hour)] for hour in range(1, 91)),
    ]
    reading = read_table(tmp_path, rows, style, colWidths=130, repeatRows=repeated_header)
    assert (len(reading.tables), reading.rows()) == (1, rows)
    assert [reading.cell(text).page for text in ("301", "350", "390")] == [1, 2, 3]
    assert reading.checks["coverage"].passed
    parts = [chunk for chunk in reading.chunks if chunk.table_id]
    assert all(chunk.text.startswith("Table 1. Readings\n| Hour | Oil temperature (°C) | Flow |") for chunk in parts)
    assert [row for chunk in parts for row in range(chunk.first_row, chunk.last_row + 1)] == list(range(1, 91))


def test_another_table_on_the_next_page_is_not_a_continuation(tmp_path):
    other = [["Seal", "Leak (ml)", "Age (h)"], ["Front", "3", "900"], ["Rear", "8", "700"]]
    reading = read(
        write_pdf(tmp_path / "a.pdf", FILLER, table(ROWS, colWidths=100), NEW_PAGE, table(other, colWidths=100))
    )
    assert [reading.rows(0), reading.rows(1)] == [ROWS, other]


@pytest.mark.parametrize("how", ["drawn sideways", "rotated page"])
def test_a_sideways_table(tmp_path, how):
    with (
        pymupdf.open(write_pdf(tmp_path / "plain.pdf", "Table 1. Readings", table(ROWS))) as plain,
        pymupdf.open() as pdf,
    ):
        page = pdf.new_page(width=842, height=595)
        page.show_pdf_page(page.rect, plain, 0, rotate=90)
        page.set_rotation(90 if how == "rotated page" else 0)
        pdf.save(tmp_path / "a.pdf")
        shown = page.search_for("1480")[0] * page.rotation_matrix
    reading = read(tmp_path / "a.pdf")
    assert (reading.tables[0].caption, reading.rows()) == ("Table 1. Readings", ROWS)
    assert pymupdf.Rect(reading.cell("1480").box).contains((shown.tl + shown.br) / 2)


def test_column_groups_side_by_side_are_separate_records(tmp_path):
    reading = read_table(tmp_path, [["Tooth", "Wear (µm)"] * 2, ["A", "11", "C", "35"], ["B", "22", "D", "47"]])
    data = [(cell.record, cell.row_label, cell.number) for cell in reading.cells if cell.role == "data"]
    assert data == [(0, "A", 11), (1, "C", 35), (2, "B", 22), (3, "D", 47)]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "borderless"])
def test_a_form_pairs_each_value_with_its_key(tmp_path, style):
    rows = [
        ["Maker:", "Example Works", "Serial:", "0071"],
        ["Power:", "90 kW", "Built:", "2009"],
        ["Duty:", "Hoist", "Mass (kg):", "640"],
    ]
    reading = read(write_pdf(tmp_path / "a.pdf", heading("Nameplate"), table(rows, style, colWidths=105), FILLER))
    assert reading.tables[0].kind == "form"
    assert {cell.row_label: cell.text for cell in reading.cells if cell.role == "data"} == {
        "Maker": "Example Works", "Serial": "0071", "Power": "90 kW", "Built": "2009", "Duty": "Hoist", "Mass (kg)": "640",
    }  # fmt: skip
    assert reading.cell("640").unit == "kg"


def test_prose_is_never_a_table(tmp_path):
    framed = table([[Paragraph(FILLER * 3, BODY)]], colWidths=400)
    numbered = table([[f"{number}.", Paragraph(FILLER, BODY)] for number in range(1, 5)], [], colWidths=[40, 380])
    reading = read(write_pdf(tmp_path / "a.pdf", framed, numbered))
    assert reading.tables == []
    assert reading.checks["coverage"].value == 1
