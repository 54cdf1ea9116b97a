import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.helpers import read

from rag_assets.pipeline.tables.numbers import unit_of_label
from rag_store.language.quantities import AmbiguousNumber, Quantity, parse_quantity, quantities_in


@pytest.mark.parametrize(
    ("text", "quantity"),
    [
        *((f"{minus}318", Quantity(-318)) for minus in "-−–—‐"),
        ("0.0500", Quantity(0.05)),
        ("4,705,218.62", Quantity(4705218.62)),
        ("4.705.218,62", Quantity(4705218.62)),
        ("12 400", Quantity(12400)),
        ("12'400", Quantity(12400)),
        ("6,45 g", Quantity(6.45, "g")),
        ("0,125", Quantity(0.125)),
        ("2.5 × 10^6 cycles", Quantity(2.5e6, "cycles")),
        ("2.5 x 10⁻³", Quantity(0.0025)),
        ("1.2E-3", Quantity(0.0012)),
        ("3–4 mm", Quantity(None, "mm", None, 3, 4)),
        ("-20 to -5 °C", Quantity(None, "°C", None, -20, -5)),
        ("> 5", Quantity(5, None, ">")),
        ("≤0.8 μm", Quantity(0.8, "µm", "<=")),
        ("60 ± 2 HRC", Quantity(60, "HRC", None, 58, 62)),
        ("62 Nm", Quantity(62, "N·m")),
        ("85 Hrs", Quantity(85, "h")),
        ("38 [1]", Quantity(38)),
    ],
)
def test_spellings(text, quantity):
    assert parse_quantity(text) == quantity


@pytest.mark.parametrize(
    "text", ["", "2022-05-17", "17/05/2022", "2:45", "12-3", "3.1.2", "6205-2RS", "4 bolts", "5 at", "1e999"]
)
def test_what_is_not_one_quantity(text):
    assert parse_quantity(text) is None


def test_a_lone_comma_before_three_digits_is_never_guessed():
    with pytest.raises(AmbiguousNumber):
        parse_quantity("1,234")
    assert [parse_quantity("1,234", mark).number for mark in ".,"] == [1234, 1.234]


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", " ."]))
def test_any_number_reads_back_in_any_convention(number, marks):
    assert parse_quantity(f"{number:,.2f}".translate(str.maketrans(",.", marks))).number == float(number)


@given(st.text("0123456789.,-−–±<>e^x× %m°C()", max_size=12))
def test_no_text_breaks_the_parser(text):
    assert isinstance(parse_quantity(text, "."), Quantity | None)


def test_amounts_in_prose_need_a_real_unit():
    found = quantities_in("In the 1990s, 12 in the sump weighed 3.5 kg at 80 °C.", ".")
    assert found == [("3.5 kg", 3.5, "kg"), ("80 °C", 80, "°C")]


def read_rows(tmp_path, *rows, before=""):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|-" * len(rows[0]) + "|")
    (tmp_path / "a.md").write_text(f"{before}\n\n" + "\n".join(lines), encoding="utf-8")
    return read(tmp_path / "a.md")


def test_units_come_from_the_cell_the_header_or_the_row_label(tmp_path):
    reading = read_rows(
        tmp_path, ["Item", "First", "Force (kN)"], ["Gap (mm)", "0.0500", "14.2"], ["Code", "007", "8250 N"]
    )
    assert [(cell.text, cell.number, cell.unit, cell.base_number) for cell in reading.cells if cell.role == "data"] == [
        ("0.0500", 0.05, "mm", 0.00005),
        ("14.2", 14.2, "kN", 14200),
        ("007", 7, None, None),
        ("8250 N", 8250, "N", 8250),
    ]


@pytest.mark.parametrize(
    ("neighbour", "before", "number"),
    [
        ("6,45", "", 3.875),
        ("6.45", "", 3875),
        ("9", "The gap was 0,4 mm.", 3.875),
        ("9", "The gap was 0.4 mm.", 3875),
        ("9", "", None),
    ],
)
def test_the_column_or_the_document_settles_a_comma(tmp_path, neighbour, before, number):
    reading = read_rows(tmp_path, ["Wheel", "Loss"], ["A", neighbour], ["B", "3,875"], before=before)
    assert reading.cell("3,875").number == number
    assert (
        ("3,875" in reading.checks["table_quality"].detail)
        == (not reading.checks["table_quality"].passed)
        == (number is None)
    )


def test_formulas_stay_text_in_a_csv_and_negative_numbers_stay_numbers(tmp_path):
    texts = ["=1+2", "@SUM(A1)", "+cmd", "-2+3", "−318", "-1.5e3"]
    reading = read_rows(
        tmp_path, ["Name", "Entry"], *([f"Row {name}", text] for name, text in zip("ABCDEF", texts, strict=True))
    )
    rows = list(csv.reader((reading.files.workspace.home / reading.tables[0].csv).read_text("utf-8-sig").splitlines()))
    assert [row[1] for row in rows[1:]] == ["'=1+2", "'@SUM(A1)", "'+cmd", "'-2+3", "-318", "-1.5e3"]


@pytest.mark.parametrize(
    ("label", "unit"),
    [
        ("Load [KN]", "kN"),
        ("Load, kN", "kN"),
        ("Stiffness (Nm/deg)", "N·m/deg"),
        ("Current (A)", "A"),
        ("Viscosity at 40 °C (cSt)", "cSt"),
        *(
            (label, None)
            for label in ["Viscosity at 40 °C", "Magnesium (Mg)", "Planet (A)", "Vibration (g)", "Sample size (N)"]
        ),
    ],
)
def test_what_counts_as_a_labels_unit(label, unit):
    assert unit_of_label(label) == unit


def test_a_row_of_units_belongs_to_the_header(tmp_path):
    reading = read_rows(
        tmp_path, ["Run", "Load", "Oil"], ["-", "kN", "°C"], ["A", "12", "61"], ["B", "", ""], ["C", "14", "66"]
    )
    assert [(cell.unit, cell.band) for cell in map(reading.cell, ("14", "66"))] == [("kN", None), ("°C", None)]
