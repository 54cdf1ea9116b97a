from datetime import datetime, timedelta

import openpyxl
import pytest
import xlsxwriter
from support.archive import RUNOUT, parse, rewritten, tables_of, workbook_bytes
from support.helpers import read

from rag_assets.pipeline.reading.sheets.values import shown
from rag_store.errors import UnreadableFile
from rag_store.records import Reading


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.034, "0.0%", "3.4%"),
        (0.1 + 0.2, "General", "0.3"),
        (0.05, "0.0000", "0.0500"),
        (0.0375, "0.00", "0.0375"),
        (2 / 3, "0.00", "0.67"),
        (0.0001234, "0.00", "0.0001234"),
        (12500, '0.0," kN"', "12.5 kN"),
        (0.35, 'General" mm"', "0.35 mm"),
        (-5, '+0.0" µm";-0.0" µm"', "-5.0 µm"),
        (1234567, "000-0000", "1234567"),
        (7, "000", "007"),
        (12500, '#,##0 "rpm";[Red]-#,##0', "12500 rpm"),
        (4.5, "[$€-407] 0.00", "€ 4.50"),
        (0.000012, "0.00E+00", "1.2e-05"),
        (datetime(2023, 4, 3), "dd/mm/yy", "2023-04-03"),
        (datetime(2023, 4, 3, 8, 29, 59, 999_900), "h:mm", "2023-04-03 08:30:00"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05:00"),
    ],
)
def test_values_are_written_as_their_format_means_them(value, number_format, text):
    assert shown(value, number_format) == text


def test_a_sheet_has_its_title_merges_stored_values_and_addresses(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title = "Oil tests"
    rows = [["Gear oil, case KX-4410"], [], ["Sample", "Metal (ppm)", None, "Taken"], [None, "Iron", "Total"]]
    for row in [*rows, ["Sump", 40, "=B5+2", datetime(2023, 4, 3)], [], ["Filter", 95, "=B7+2", datetime(2023, 5, 1)]]:
        sheet.append(row)
    for merged in ("A1:D1", "A3:A4", "B3:C3", "D3:D4"):
        sheet.merge_cells(merged)
    workbook.save(tmp_path / "a.xlsx")
    rewritten(
        tmp_path / "a.xlsx",
        lambda name, data: data.replace(b"B5+2</f><v></v>", b"B5+2</f><v>42</v>").replace(
            b"B5+2</f><v />", b"B5+2</f><v>42</v>"
        ),
    )
    reading = read(tmp_path / "a.xlsx")
    [table], total = reading.tables, reading.cell("42")
    assert (table.caption, reading.profile.stated.case_id) == ("Gear oil, case KX-4410", "KX-4410")
    assert (total.address, total.row_label, total.col_label, total.unit) == (
        "'Oil tests'!C5",
        "Sump",
        "Metal (ppm) / Total",
        "ppm",
    )
    assert reading.cell("2023-05-01").address == "'Oil tests'!D7"
    assert "1 formula with no stored value" in reading.checks["coverage"].detail


def test_tables_side_by_side_and_below_each_other_stay_apart(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook_bytes([*([*row, None, *row] for row in RUNOUT), [], *RUNOUT]))
    assert tables_of(tmp_path / "a.xlsx") == [RUNOUT] * 3


@pytest.mark.parametrize(
    ("separator", "mark", "encoding"), [(",", ".", "utf-8"), (";", ",", "cp1252"), ("\t", ",", "utf-16")]
)
def test_a_csv_is_read_whatever_its_separator(tmp_path, separator, mark, encoding):
    lines = ["Journals, as found", *(separator.join(row).replace(".", mark) for row in RUNOUT)]
    (tmp_path / "a.csv").write_text("\r\n".join(lines), encoding=encoding)
    cell = read(tmp_path / "a.csv").cell(f"0{mark}127")
    assert (cell.address, cell.row_label, cell.number, cell.unit) == ("B4", "Rear", 0.127, "mm")


def test_an_open_quotation_mark_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text('Part,Size\nPin,"3\nKey,4\nNut,5\n')
    with pytest.raises(UnreadableFile, match=r"row 2 .* quotation mark"):
        parse(tmp_path / "a.csv")


def test_a_log_goes_to_sql_and_only_its_statistics_are_embedded(tmp_path):
    rows = (f"{second};{second % 90},5;ok" for second in range(9000))
    (tmp_path / "a.csv").write_text("\n".join(["Logger 4", "Time (s);Temperature (°C);State", *rows]), encoding="utf-8")
    reading = read(tmp_path / "a.csv")
    assert reading.rows()[2][:4] == ["Temperature (°C)", "9000", "0.5", "89.5"]
    assert reading.cell("89.5").address == "B3:B9002"
    assert len(reading.chunks) == 2 and reading.checks["coverage"].passed
    cells = reading.files.read(Reading)
    assert len(cells) == 27_000
    assert {(cell.col_label, cell.number) for cell in cells if cell.row == 4} == {
        ("Time (s)", 1),
        ("Temperature (°C)", 1.5),
        ("State", None),
    }


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_too_many_cells_are_refused(tmp_path, name):
    (tmp_path / name).write_bytes(workbook_bytes() if name == "a.xlsx" else b"a,b,c\n1,2,3\n4,5,6\n")
    with pytest.raises(UnreadableFile, match="max_cells"):
        parse(tmp_path / name, max_cells=8)


def test_full_width_digits_are_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("Pad,Wear (mm)\nUpper,０．４５\nLower,0.2\n", encoding="utf-8")
    assert read(tmp_path / "a.csv").cell("0.45").number == 0.45


def test_statistics_are_of_all_a_columns_values_or_are_not_given(tmp_path):
    rows = (f"{i};{900 + i // 50:,};2,5 kN;{'1x2' if i == 7 else 3}".replace(";1,", ";1.") for i in range(8000))
    lines = ["Time;Speed;Load;Gear", *rows, "Total;9;9;9"]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
    [[_, _, *statistics]] = tables_of(tmp_path / "a.csv")
    assert [row[:4] for row in statistics] == [["Speed", "8000", "900", "1059"], ["Load (kN)", "8000", "2.5", "2.5"]]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (b"Part,Finding\r\r\nPin,worn\r\r\n", [["Part", "Finding"], ["Pin", "worn"]]),
        (b"Depth (mm)\n0,35\n0,42\n1,20\n", [["Depth (mm)"], ["0,35"], ["0,42"], ["1,20"]]),
        (b"Pin,HV\nA,212\nB,350,again\nC,360\n", [["Pin", "HV"], ["A", "212"], ["B", "350", "again"], ["C", "360"]]),
    ],
)
def test_untidy_files_keep_their_rows(tmp_path, content, rows):
    (tmp_path / "a.csv").write_bytes(content)
    assert tables_of(tmp_path / "a.csv") == [rows]


def test_a_cells_power_is_kept_and_its_struck_text_is_not(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:  # it stores texts as Excel does
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Hardness", "Cycles"])
        sheet.write_rich_string(1, 0, workbook.add_format({"font_strikeout": True}), "45", "54")
        sheet.write_rich_string(1, 1, "2 x 10", workbook.add_format({"font_script": 1}), "6")
    assert tables_of(tmp_path / "a.xlsx") == [[["Hardness", "Cycles"], ["54", "2 x 10^6"]]]
