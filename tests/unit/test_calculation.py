"""An LLM's expression, worked out with units."""

import pytest

from rag_query.agents.table.entries import read_measure
from rag_query.agents.table.written import InvalidPlan
from rag_query.llm.calculation import calculate, term_of


def worked_out(expression, amounts, unit=None, asked=()):
    operands = {f"a{n}": term_of(*read_measure(amount, None), amount) for n, amount in enumerate(amounts, start=1)}
    return calculate(expression, operands, unit, asked)


@pytest.mark.parametrize(
    ("expression", "amounts", "unit", "value"),
    [
        ("a1 - a2", ["1.2 kN", "900 N"], None, "0.3 kN"),
        ("a1 - a2", ["1.2 kN", "900 N"], "N", "300 N"),
        ("(a1 - a2) / a2 * 100", ["60 mm", "4 cm"], "%", "50 %"),
        ("a1 / a2", ["120 km", "2 h"], None, "60 km/h"),
        ("abs(a1 - a2)", ["$200", "$350"], None, "$150"),
        ("a1 - a2", ["15 June 2023", "22 May 2023"], None, "24 d"),
        ("a1 > a2", ["2 h", "90 min"], None, "yes"),
        ("a1 < a2", ["212 °F", "99 °C"], None, "no"),
        ("a1 - a2", ["80 °C", "60 °C"], "°F", "36 °F"),
    ],
)
def test_results_keep_their_units(expression, amounts, unit, value):
    assert worked_out(expression, amounts, unit).value == value


def test_the_working_is_shown_with_the_printed_amounts():
    assert worked_out("(a1 + a2) / 2", ["4 mm", "7 mm"]).equation == "(4 mm + 7 mm) / 2 = 5.5 mm."


def test_a_number_must_be_small_or_come_from_the_question():
    assert worked_out("a1 > 415", ["420 V"], asked=[415]).value == "yes"
    with pytest.raises(InvalidPlan, match="may not have 415"):
        worked_out("a1 > 415", ["420 V"])


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("a1 + a2", "units that cannot be compared"),
        ("3 + 4", "none of the operands"),
        ("a1 / (a2 - a2)", "cannot be worked out"),
        ("a1 +", "cannot be worked out"),
        ("a1 ** 9", "may not have"),
        ("a1 + a3", "may not have a3"),
        ("len(a1)", "may not have"),
    ],
)
def test_what_cannot_be_worked_out_is_refused_with_the_reason(expression, cause):
    with pytest.raises(InvalidPlan, match=cause):
        worked_out(expression, ["4 mm", "7 kg"])
