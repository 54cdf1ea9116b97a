import pytest

from rag_query.analysis.abbreviations import with_abbreviations
from rag_query.analysis.asides import named_parts, without_instructions
from rag_query.analysis.expectation import expectation_of


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("How deep was the pit?", ["2-3 mm"]),
        ("How heavy was it?", ["1.2 tonnes"]),
        ("What torque was applied?", ["90 inch pounds"]),
        ("What did the repair cost?", ["£4,000"]),
        ("In what year was it built?", ["1998"]),
        ("What hardness was measured?", []),
    ],
)
def test_only_things_of_the_kind_asked_for_can_answer(question, found):
    text = "Built in 1998, it weighs 1.2 tonnes, had a 2-3 mm pit, was set to 90 inch pounds and took £4,000 to mend."
    assert [text[start:end] for start, end in expectation_of(question).spans(text)] == found


def test_instructions_and_named_parts_are_told_from_the_question():
    assert without_instructions("What was the load? Answer in kN.") == "What was the load?"
    assert named_parts("What is listed in the oil analysis section?") == [{"oil", "analysi"}]


def test_only_a_true_abbreviation_is_added():
    definitions = ["by the Bureau of Shipping (BS)", "at the depot (LEEDS)"]
    assert with_abbreviations("Did the bureau of shipping visit the depot?", definitions) == (
        "Did the bureau of shipping (BS) visit the depot?"
    )
