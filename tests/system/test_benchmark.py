"""The command reports what it did; how fast that was is no test's business."""

from support.documents import write_note
from support.helpers import faultbook, invoke, json_lines


def test_it_reports_each_stage_and_leaves_no_workspace(folder, home, tmp_path):
    write_note(folder / "a.txt", "KX-1001", "The crack was 11 mm long.")
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7 cut short")
    (questions := tmp_path / "questions.csv").write_text("question,answer,file\nHow long was the crack?,11 mm,a.txt\n")
    result = faultbook("benchmark", folder, "--questions", questions, "--json", home=home, workers=1)
    measures = {measure["name"]: measure["value"] for measure in json_lines(result)}
    assert (result.returncode, measures["documents"], measures["documents that failed"]) == (0, 1, 1)
    assert measures.keys() >= {
        "ingest, parsed_document, over all workers",
        "ingest, indexed_chunks, over all workers",
        "ingest, peak memory of one process",
        "cold question, median",
        "warm question, retrieval, mean",
    }
    assert not home.exists()


def test_a_missing_folder_is_named(home, tmp_path):
    result = invoke("benchmark", tmp_path / "absent", home=home)
    assert (result.returncode, "absent" in result.stderr, result.stdout) == (1, True, "")
