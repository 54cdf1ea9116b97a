from datetime import date

import pytest
from support.helpers import read

from rag_assets.pipeline.metadata.cases import with_cases
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import CaseFields, Document


def read_lines(tmp_path, *lines, **settings):
    (tmp_path / "a.txt").write_text("\n\n".join(lines), encoding="utf-8")
    return read(tmp_path / "a.txt", **settings)


def test_every_own_id_is_kept_and_another_cases_is_not(tmp_path):
    lines = [
        "Report No. 14/2019",
        "Case number: KX–5001",
        "Customer: Northern Quarry",
        "A similar leak was seen in case KX-4002.",
    ]
    profile = read_lines(tmp_path, *lines).profile
    assert (profile.stated_ids, profile.stated.client_id) == (["KX-5001", "14/2019"], "Northern Quarry")


def test_id_patterns_are_a_setting(tmp_path):
    assert read_lines(tmp_path, "Vorgang 88.123").profile.stated.case_id is None
    assert (
        read_lines(tmp_path, "Vorgang 88.123", case_id_patterns=[r"Vorgang (\S+)"]).profile.stated.case_id == "88.123"
    )


@pytest.mark.parametrize(
    "spelling",
    [
        "14 March 2021",
        "March 14th, 2021",
        "14-Mar-21",
        "2021-03-14",
        "14/03/2021",
        "3/14/21",
        "14.03.2021",
        "14 MAR 2021",
    ],
)
def test_the_incident_date_is_not_the_publication_date(tmp_path, spelling):
    profile = read_lines(
        tmp_path, "Issued: 2 June 2021", f"Date of failure: {spelling}", "Samples received: 20 March 2021"
    ).profile
    assert profile.stated.incident_date == date(2021, 3, 14)


def test_a_date_told_in_the_text_beats_a_bare_date_on_the_cover(tmp_path):
    lines = [
        "Worn hoist drum",
        "2 June 2021",
        "An earlier rope failed on 5 May 2019.",
        "The rope parted on 14 March 2021.",
    ]
    assert read_lines(tmp_path, *lines).profile.stated.incident_date == date(2021, 3, 14)
    assert read_lines(tmp_path, *lines[:2]).profile.stated.incident_date is None


def test_an_ambiguous_date_is_named_until_something_settles_it(tmp_path):
    reading = read_lines(tmp_path, "Date of failure: 03/04/2021")
    assert (reading.profile.stated.incident_date, reading.checks["case_fields"].passed) == (None, False)
    assert "03/04/2021" in reading.checks["case_fields"].detail
    by_neighbour = read_lines(tmp_path, "Date of failure: 03/04/2021", "Issued: 25/04/2021")
    by_setting = read_lines(tmp_path, "Date of failure: 03/04/2021", date_order="month-first")
    assert (by_neighbour.profile.stated.incident_date, by_setting.profile.stated.incident_date) == (
        date(2021, 4, 3),
        date(2021, 3, 4),
    )


@pytest.mark.parametrize(
    ("text", "modes"),
    [
        ("The flanks were pitted and scuffed.", ["pitting", "scuffing"]),
        ("No pitting was found.", []),
        ("There was no sign of spalling, fretting or corrosion.", []),
        ("Fatigue was ruled out, but the ring had overheated.", ["overheating"]),
        ("Pitting and scuffing were not observed.", []),
        ("The marks were false brinelling rather than fluting.", ["false brinelling"]),
        ("The seal was not replaced and the bearing seized.", ["seizure"]),
        ("The failure was not caused by misalignment.", []),
        ("Micro-pitting covered the dedendum.", ["micropitting"]),
        ("Crew fatigue played a part.", []),
        ("Scuffing: none", []),
        ("Bearing No. 2 showed severe pitting.", ["pitting"]),
        ("With no oil, the gear suffered scuffing.", ["scuffing"]),
        ("The coating did not prevent corrosion.", ["corrosion"]),
        ("We could not rule out fatigue.", ["fatigue fracture"]),
        ("None of the teeth showed pitting.", []),
        ("Pitting of the gear teeth was not observed.", []),
        ("The teeth were checked for pitting and none was found.", []),
        ("Corrosion was not a contributing factor.", []),
    ],
)
def test_failure_modes_respect_negation(text, modes):
    assert load_vocabulary(None).modes(text) == modes


def test_users_extend_the_vocabulary(tmp_path):
    (tmp_path / "ours.toml").write_text('[modes]\n"wheel flat" = ["flat spot"]\n')
    reading = read_lines(
        tmp_path, "Two flat spots and some spalling were seen.", vocabulary_file=tmp_path / "ours.toml"
    )
    assert reading.profile.incident_types == ["wheel flat", "spalling"]


def document(name, **sources):
    return Document(
        doc_id=name,
        root="r",
        file=name,
        status="indexed",
        **{key: CaseFields(**value) for key, value in sources.items()},
    )


def test_flags_come_before_the_sheet_and_the_sheet_before_the_text():
    stated = {"case_id": "T-1", "client_id": "text", "incident_date": date(2020, 1, 2)}
    [settled] = with_cases(
        [document("a", flagged={"case_id": "F-1"}, listed={"case_id": "S-1", "client_id": "sheet"}, stated=stated)]
    )
    assert (settled.case_id, settled.client_id, settled.incident_date) == ("F-1", "sheet", date(2020, 1, 2))


def test_one_id_is_one_case_unless_clients_or_dates_differ():
    fields = [
        {"case_id": "A-1", "client_id": "North"},
        {"case_id": "a1"},
        {"case_id": "B-1", "client_id": "North"},
        {"case_id": "B-1", "client_id": "South"},
        {"case_id": "B-1"},
        {"case_id": "C-1", "incident_date": date(2020, 1, 2)},
        {"case_id": "C-1", "incident_date": date(2021, 1, 2)},
    ]
    keys = [
        settled.case_key for settled in with_cases([document(str(n), stated=stated) for n, stated in enumerate(fields)])
    ]
    assert keys == ["A-1", "A-1", "B-1 (North)", "B-1 (South)", "B-1", "C-1 (2020-01-02)", "C-1 (2021-01-02)"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Failure Analysis Report, 12 June 2023", "The bearing seized on 3 March 2023."],
        ["The bearing, installed on 5 January 2020, seized on 3 March 2023."],
        ["The failed bearing was received at the laboratory on 9 March 2023.", "It had seized on 3 March 2023."],
    ],
)
def test_the_words_next_to_a_date_say_what_it_is(tmp_path, lines):
    assert read_lines(tmp_path, *lines).profile.stated.incident_date == date(2023, 3, 3)


@pytest.mark.parametrize(
    ("lines", "case", "client"),
    [
        (["Gear case 6205-2RS bearing failure", "Report No: KX-1001"], "KX-1001", None),
        (["Case No: KX 1001", "Client: Acme Ltd Date: 4 May 2021"], "KX 1001", "Acme Ltd"),
        (
            ["Case ID: KX-12; related case: KX-9", "Customer Ref: PO-8812", "Customer: Acme Steel"],
            "KX-12",
            "Acme Steel",
        ),
    ],
)
def test_fields_as_people_write_them(tmp_path, lines, case, client):
    stated = read_lines(tmp_path, *lines).profile.stated
    assert (stated.case_id, stated.client_id) == (case, client)
