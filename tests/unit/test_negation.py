import pytest

from rag_store.language.negation import RULING_OUT, has_exclusion, has_negation, is_denied


@pytest.mark.parametrize(
    ("text", "negates"),
    [
        ("No pitting was found.", True),
        ("The seal was NEVER changed.", True),
        ("Neither ring had turned.", True),
        ("It ran without oil.", True),
        ("The alarm didn't sound.", True),
        ("The alarm didn’t sound.", True),
        ("Fatigue was ruled out.", True),
        ("Bearing No. 2 was not worn.", True),
        ("Bearing No. 2 was worn.", False),
        ("Pump no 3 seized.", False),
        ("The non-drive end was hot.", False),
        ("Another notch was noted on the north side.", False),
        ("", False),
    ],
)
def test_what_negates(text, negates):
    assert has_negation(text) == negates


@pytest.mark.parametrize(
    ("text", "excludes"),
    [
        ("the tests other than T3", True),
        ("every tooth except the first", True),
        ("Excluding June, which month was worst?", True),
        ("Which bolts were not loose?", True),
        ("Which bolts weren’t loose?", True),
        ("the non-ferrous particles", True),
        ("the other tests", False),
        ("an exceptional notch", False),
    ],
)
def test_what_leaves_something_out(text, excludes):
    assert has_exclusion(text) == excludes


@pytest.mark.parametrize(
    ("question", "rules_out"),
    [
        ("Which cases ruled out fatigue?", True),
        ("Which reports rule fatigue out?", True),
        ("Where was corrosion excluded?", True),
        ("Which cases found no evidence of fatigue?", True),
        ("Which cases involved fatigue?", False),
        ("Which cases broke the rule on oil changes?", False),
    ],
)
def test_what_asks_for_things_ruled_out(question, rules_out):
    assert bool(RULING_OUT.search(question)) == rules_out


@pytest.mark.parametrize(
    ("sentence", "denied"),
    [
        ("no pitting was found.", True),
        ("there was no sign of wear, scuffing or pitting.", True),
        ("the flanks were free of pitting.", True),
        ("it was wear rather than pitting.", True),
        ("pitting was ruled out.", True),
        ("pitting of the flanks was not observed.", True),
        ("pitting and scuffing were absent.", True),
        ("pitting: none", True),
        ("we looked for pitting but none was found.", True),
        ("pitting covered the flank.", False),
        ("gear no. 2 showed pitting.", False),
        ("there is no doubt that pitting began here.", False),
        ("there was not only wear and pitting.", False),
        ("we could not rule out pitting.", False),
        ("the coating did not prevent pitting.", False),
        ("there was no wear, but pitting was severe.", False),
        ("there was no wear; pitting was severe.", False),
        ("the oil was not changed and the teeth suffered pitting.", False),
        ("running without oil led to pitting.", False),
        ("pitting was severe and no oil was left.", False),
    ],
)
def test_how_far_a_denial_reaches(sentence, denied):
    start = sentence.index("pitting")
    assert is_denied(sentence, start, start + len("pitting")) == denied
