import pytest
from support.endpoint import exam_with
from support.helpers import stored_files
from support.lab import write_archive

from faultbook import Library, ingest

pytestmark = pytest.mark.slow


def filled(data):
    def number(words):
        return next(int(key) for group in data["sentences"].values() for key, text in group.items() if words in text)

    return {
        "kind": "investigation",
        "title": "A title that the report lacks",
        "case_id": "FA-9999",
        "asset": {"sentence": number("failed by"), "value": "pump"},
        "component": {"sentence": number("failed by"), "value": "impeller"},
        "modes": [
            {"sentence": number("failed by"), "name": "corrosion", "certainty": "likely"},
            {"sentence": number("no sign"), "name": "fatigue fracture", "certainty": "confirmed"},
        ],
        "causes": [{"sentence": 99, "certainty": "confirmed"}],
    }


@pytest.fixture
def library(direct, folder, home, endpoint, monkeypatch):
    ingest([write_archive(folder, ["derby-pump.md"])], home)
    endpoint.replies["FilledRecord"] = filled
    with Library(home) as library:
        monkeypatch.setenv("FAULTBOOK_LLM_MODEL", "scripted")
        yield library


def test_an_llm_fills_only_what_the_report_bears_out_and_no_file_is_read_again(
    library, folder, home, endpoint, monkeypatch
):
    own, files = library.record("FA-2103"), stored_files(home)
    for _ in range(2):
        ingest([folder], home)
    record = library.record("FA-2103")
    assert [(fact.kind, fact.value, fact.certainty) for fact in record.facts if fact.llm] == [
        ("kind", "investigation", None),
        ("asset", "Pump", None),
        ("mode", "corrosion", "likely"),
    ]
    assert (record.title, record.component, record.cause, record.modes) == (
        own.title,
        own.component,
        own.cause,
        ["corrosion"],
    )
    assert (endpoint.forms, files.items() <= stored_files(home).items()) == (["Exam", "FilledRecord"], True)
    monkeypatch.delenv("FAULTBOOK_LLM_MODEL")
    ingest([folder], home)
    assert library.record("FA-2103") == own


@pytest.mark.parametrize(
    ("replies", "warning"), [({"Exam": exam_with(5)}, ""), ({"FilledRecord": "no"}, "without the LLM")]
)
def test_a_weak_or_failing_llm_changes_no_record(library, folder, home, endpoint, caplog, replies, warning):
    own = library.record("FA-2103")
    endpoint.replies |= replies
    ingest([folder], home)
    assert (library.record("FA-2103"), warning in caplog.text) == (own, True)
