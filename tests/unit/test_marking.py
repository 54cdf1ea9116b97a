import pytest

from rag_query.evaluation.marking import is_same_value


@pytest.mark.parametrize(
    ("given", "expected", "is_right"),
    [
        ("451 µm", "0.451 mm", True),
        ("319.17 µm", "319.2", True),
        ("up to 14 µm", "14 µm", True),
        ("700 ft (213 m)", "700 ft", True),
        ("3", "three", True),
        ("2022-08-22", "22 August 2022", True),
        ("electrical erosion", "The bearing failed by electrical erosion.", True),
        ("451 mm", "451 µm", False),
        ("12.39 mm", "12.38 mm", False),
        ("-5 °C", "5 °C", False),
        ("7, 10", "7", False),
        ("BRG-6316", "BRG-6319", False),
        ("Non-drive end", "Drive end", False),
    ],
)
def test_marking(given, expected, is_right):
    assert is_same_value(given, expected) == is_right
