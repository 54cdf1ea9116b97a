import pytest
from support.documents import NEW_PAGE, heading, write_pdf
from support.helpers import read


def findings_in(path):
    return [fact for fact in read(path).facts if fact.kind not in ("kind", "title")]


def facts_of(tmp_path, text):
    path = tmp_path / "report.md"
    path.write_text(
        f"# Broken shaft\n\nCase number: FA-2101\n\nDate of failure: 4 May 2021\n\n{text}\n", encoding="utf-8"
    )
    return findings_in(path)


def said(facts, kind, *fields):
    return [tuple(getattr(fact, field) for field in fields or ["value"]) for fact in facts if fact.kind == kind]


@pytest.mark.parametrize(
    ("text", "certainty"),
    [
        ("## Conclusions\n\nThe shaft failed by fatigue.", "confirmed"),
        ("## Examination\n\nThe shaft broke because of fatigue at the keyway.", "confirmed"),
        ("Failure mode: fatigue", "confirmed"),
        ("## Conclusions\n\nThe shaft most likely failed by fatigue.", "likely"),
        ("## Conclusions\n\nFatigue is suspected, as the faces were too battered to read.", "likely"),
        ("## Examination\n\nThe marks point to fatigue, but this is not proven.", "likely"),
        ("## Examination\n\nThere was no sign of fatigue on either face.", "ruled_out"),
        ("## Conclusions\n\nFatigue was ruled out.", "ruled_out"),
        (
            "## Analysis\n\nThese were discounted for lack of evidence:\n\n- a fracture due to fatigue\n- a flaw",
            "ruled_out",
        ),
        ("## Conclusions\n\nFatigue could not be ruled out.", "mentioned"),
        ("## Background\n\nShafts of this kind can fail by fatigue.", "mentioned"),
        ("## Examination\n\nThe faces were examined for fatigue.", "mentioned"),
        ("## Recommendations\n\nInspect the other shafts, which were made alike, for fatigue.", "mentioned"),
        ("## Previous failures\n\nThe shaft failed by fatigue.", "mentioned"),
        ("## Summary\n\nIn 2016 a shaft on the other line failed by fatigue.", "mentioned"),
        ("## Summary\n\nCase FA-1907 was alike. That shaft failed by fatigue.", "mentioned"),
    ],
)
def test_certainty(tmp_path, text, certainty):
    assert said(facts_of(tmp_path, text), "mode", "value", "certainty") == [("fatigue fracture", certainty)]


@pytest.mark.parametrize(
    ("sentence", "qualifier"),
    [
        ("Corrosion due to sea spray was ruled out.", "only that due to sea spray"),
        ("Corrosion was ruled out by the laboratory.", None),
    ],
)
def test_ruling_out_one_kind_says_which(tmp_path, sentence, qualifier):
    facts = facts_of(tmp_path, f"## Conclusions\n\n{sentence}")
    assert said(facts, "mode", "certainty", "qualifier") == [("ruled_out", qualifier)]


def test_an_earlier_incident_gives_the_report_none_of_its_facts(tmp_path):
    facts = facts_of(
        tmp_path,
        "## Summary\n\nIn a similar incident at another plant, the impeller failed by cavitation. "
        "The root cause was a blocked strainer. It had run for 900 hours.\n\n"
        "The coupling bolt fractured due to hydrogen embrittlement. The bolt had been in service for 14 days. "
        "The root cause was plating without baking.",
    )
    assert [(fact.kind, fact.value) for fact in facts if fact.certainty != "mentioned"] == [
        ("component", "Coupling bolt"),
        ("mode", "hydrogen embrittlement"),
        ("cause", "Plating without baking"),
        ("service_life", "14 days"),
    ]
    assert said(facts, "mode", "value", "qualifier")[1] == ("cavitation", "another incident")


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        (
            "The immediate cause was a dry seal. The underlying cause was a closed valve.",
            [("immediate", "A dry seal"), ("underlying", "A closed valve")],
        ),
        ("The board finds the probable cause of this failure to be:\n\nA loose nut.", [("probable", "A loose nut")]),
        ("A bent spacer was the root cause.", [("root", "A bent spacer")]),
        ("Root cause: wrong grease", [("root", "Wrong grease")]),
        ("The belt failed because it rubbed the guard.", [(None, "The belt failed because it rubbed the guard")]),
        ("The root cause was not determined.", []),
        ("The grease was not the root cause.", []),
    ],
)
def test_causes(tmp_path, text, causes):
    assert said(facts_of(tmp_path, f"## Conclusions\n\n{text}"), "cause", "qualifier", "value") == causes


@pytest.mark.parametrize(
    ("text", "life"),
    [
        ("The gear failed after 12,400 hours.", [(12400, "hours")]),
        ("The gear had run 12.400 h when it failed.", [(12400, "hours")]),
        ("The axle had covered 1.2 million km.", [(1.2e6, "km")]),
        ("Operating hours: 830", [(830, "hours")]),
        ("The gear has a design life of 50,000 hours in service.", []),
        pytest.param(
            "The pilot had accumulated 310 hours.",
            [],
            marks=pytest.mark.xfail(reason="the arbiter gives it about an even chance, so rounding decides"),
        ),
        ("The engine had accumulated 45 hours since its inspection.", []),
    ],
)
def test_service_life(tmp_path, text, life):
    assert said(facts_of(tmp_path, text), "service_life", "number", "unit") == life


def test_a_report_that_finds_nothing_has_no_facts(tmp_path):
    assert facts_of(tmp_path, "The parts arrived in a crate and were washed. Photographs are kept on file.") == []


def test_each_fact_has_its_quote_and_page(tmp_path):
    path = write_pdf(
        tmp_path / "report.pdf",
        heading("Conclusions"),
        "The planet gear failed by scuffing.",
        NEW_PAGE,
        heading("Recommendations"),
        "1. Raise the oil level by 20 mm.",
        "2. The supplier should check the other units.",
    )
    assert said(findings_in(path), "recommendation", "label") == [("1",), ("2",)]
    assert [(fact.kind, fact.page, fact.quote) for fact in findings_in(path)] == [
        ("component", 1, "The planet gear failed by scuffing."),
        ("mode", 1, "The planet gear failed by scuffing."),
        ("recommendation", 2, "Raise the oil level by 20 mm."),
        ("recommendation", 2, "The supplier should check the other units."),
    ]
