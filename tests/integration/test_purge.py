import re
import shutil
from contextlib import closing

import pytest
from support.documents import write_note
from support.helpers import changes, invoke

from faultbook import (
    Change,
    Complaint,
    Library,
    audit_trail,
    correct,
    flag_answer,
    ingest,
    judge_feedback,
    remove,
    users,
)
from faultbook.doctor import examine_files
from rag_store.index import Filter, open_index
from rag_store.workspace import Workspace

pytestmark = pytest.mark.slow

SECRET = re.compile(rb"(?i)zirconquartz|hushed|KX-?7731")


def files_with_the_secret(home):
    paths = [path for path in home.rglob("*") if path.is_file()]
    return {path.relative_to(home).parts[0] for path in paths if SECRET.search(bytes(path) + path.read_bytes())}


def keyword_scores(home):
    with Library(home) as library, closing(open_index(library.workspace)) as index:
        return index.keyword(["crack"], Filter(library.snapshot().live), 5)


def test_a_purge_leaves_no_byte_and_the_file_stays_out(folder, home, tmp_path, endpoint):
    users.add_user("ada", home, role="admin")
    write_note(folder / "stays.txt", "KX-1001", "The crack was 11 mm long.")
    write_note(folder / "first name.txt", "KX-7731", "The zirconquartz crack was 20 mm long.")
    ingest([folder], home)
    (folder / "first name.txt").rename(folder / "hushed.txt")
    ingest([folder], home)
    write_note(folder / "hushed.txt", "KX-7731", "The zirconquartz crack was 22 mm long.", "What of it?")
    ingest([folder], home)
    correct(Change(doc="hushed", field="component", value="A zirconquartz pin"), home)
    (home / "workers.log").write_text("A reader crashed on hushed.txt")
    with Library(home) as library, Library(home, llm_model="scripted") as assisted:
        ada = library.opened_for("ada")
        assert ada.ask("How long was the zirconquartz crack?").value == "22 mm"
        flag_answer(ada, Complaint(question="What was the crack?", given="An answer that is another document's"))
        ada.sql("SELECT 'zirconquartz, which cites nothing'")
        judge_feedback(
            ada,
            flag_answer(ada, Complaint(question="Is zirconquartz hard?", given="No")).number,
            accept=True,
            right_value="yes",
        )
        invoke("eval", home=home)
        endpoint.replies |= {"Understanding": {"form": "fact", "rewrite": "zirconquartz"}, "Reading": {}}
        assisted.ask("What of the crack?")
        (home / "llm_replies" / "quote.json").write_text("zirconquartz")
        holders = {"catalog.duckdb", "spare.duckdb", "ledger.sqlite", "versions", "index", "history", "evaluations"}
        assert files_with_the_secret(home) >= holders
        entries = len(audit_trail(home))

        assert invoke("remove", "hushed", "--purge", home=home).returncode == 0
        assert files_with_the_secret(home) == set()
        assert [report.question for report in library.feedback()] == ["What was the crack?"]
        assert [context.file for context in library.search("crack")] == ["stays.txt"]
    assert len(audit_trail(home)) == entries + 1
    assert [finding.detail for finding in examine_files(Workspace.open(home), mend=False) if not finding.ok] == []
    assert changes(ingest([folder], home)) == {"stays.txt": "unchanged", "hushed.txt": "excluded"}
    assert files_with_the_secret(home) == set()
    ingest([folder / "stays.txt"], tmp_path / "fresh")
    assert keyword_scores(home) == keyword_scores(tmp_path / "fresh")
    assert changes(ingest([folder / "hushed.txt"], home)) == {"hushed.txt": "added"}


def test_what_was_removed_or_deleted_earlier_can_still_be_purged(folder, home):
    write_note(folder / "stays.txt", "KX-1001", "The crack was 11 mm long.")
    write_note(folder / "hushed.txt", "KX-1002", "The zirconquartz pin broke.")
    write_note(folder / "old" / "hushed too.txt", "KX-7731", "So did the key.")
    ingest([folder], home)
    remove(["hushed.txt"], home)
    shutil.rmtree(folder / "old")
    ingest([folder], home)
    assert files_with_the_secret(home) >= {"versions", "history"}
    remove(["hushed.txt"], home, purge=True)
    assert files_with_the_secret(home) == set()
