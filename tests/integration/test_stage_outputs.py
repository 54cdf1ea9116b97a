"""A stage's output on the sample reports may change only together with its declared version.

Otherwise a workspace would keep what the older code made, and differ from a fresh build's.
"""

import json
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest
from support.stage_outputs import RECORD, measure, verify

from rag_assets.pipeline.versioning import STAGE_VERSIONS
from rag_query import Library
from rag_store.records import Chunk
from rag_store.workspace.versions import VersionFiles

RECORDED = Path(__file__).with_name("stage_outputs.json")
NOTE = "lab-note-GW-2304.docx"


@pytest.fixture(scope="module")
def outputs(demo):
    return measure(demo)


@pytest.fixture
def recorded(outputs, tmp_path):
    (tmp_path / "recorded.json").write_text(json.dumps(outputs))
    return tmp_path / "recorded.json"


def test_no_stage_has_changed_its_output_under_the_same_version(outputs, pytestconfig):
    problems = verify(outputs, RECORDED, record=pytestconfig.option.record_stages)
    assert not problems, "\n".join(problems)


def test_a_change_is_recorded_only_once_the_number_is_raised(demo_copy, recorded, monkeypatch):
    before = recorded.read_text()
    with Library(demo_copy) as library:
        files = VersionFiles(library.workspace, library.lineage(NOTE).version)
        files.write(Chunk, [chunk.model_copy(update={"summary": "Another."}) for chunk in files.read(Chunk)])
        [refusal] = verify(measure(library), recorded, record=True)
        assert (refusal.startswith(f"The output of chunks changed for {NOTE},"), recorded.read_text()) == (True, before)

        monkeypatch.setitem(STAGE_VERSIONS, "chunks", replace(STAGE_VERSIONS["chunks"], number=1000))
        raised = measure(library)
    [reminder] = verify(raised, recorded, record=False)
    assert (reminder.startswith("The record of chunks, case_facts"), reminder.endswith(RECORD)) == (True, True)
    assert verify(raised, recorded, record=True) == verify(raised, recorded, record=False) == []


@pytest.mark.parametrize(("shift", "problems"), [(0.01, 0), (0.05, 1)])
def test_vectors_may_differ_only_as_much_as_cpus_do(outputs, recorded, shift, problems):
    shifted = deepcopy(outputs)
    vectors = shifted["indexed_chunks"]["vectors"]
    vectors[NOTE] = " ".join(str(float(number) + shift) for number in vectors[NOTE].split())
    assert len(verify(shifted, recorded, record=False)) == problems


def test_an_edited_sample_report_needs_a_new_record_and_no_new_version(outputs, recorded):
    edited = deepcopy(outputs)
    for stage in edited.values():
        stage["digests"][NOTE] = "another"
    assert len(verify(edited, recorded, record=False)) == 1
    assert verify(edited, recorded, record=True) == verify(edited, recorded, record=False) == []
