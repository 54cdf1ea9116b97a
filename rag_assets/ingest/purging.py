"""Erasing what a removal leaves of a document: in people's work, the logs, the caches and the free pages of files."""

import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing

from rag_assets.commit.state import LibraryState, checked_revision, commit
from rag_assets.ingest.upkeep import prune, rebuild_embedded_index
from rag_assets.ingest.writer import Writer
from rag_store.catalog.reader import Catalog
from rag_store.language.text import STOPWORDS
from rag_store.records import Document
from rag_store.workspace import Workspace
from rag_store.workspace.audit import PURGED, blank_audit
from rag_store.workspace.evaluations import load_evaluations, save_evaluation
from rag_store.workspace.feedback import all_feedback, delete_feedback
from rag_store.workspace.folder import SET_ASIDE
from rag_store.workspace.ledger import TAKEN_OVER_FILE, open_ledger
from rag_store.workspace.replies import forget_replies

_WORD = re.compile(r"[^\W_]{3,}")
_OWN_WORDS = r"""
    SELECT word FROM (
        SELECT doc_id, unnest(regexp_extract_all(lower(text), '[\pL\pN]{3,}')) AS word FROM (
            SELECT doc_id, text FROM pages UNION ALL SELECT doc_id, text FROM chunks
            UNION ALL SELECT doc_id, text FROM readings
            UNION ALL SELECT doc_id, concat_ws(' ', doc_id, file, case_id) FROM documents
            UNION ALL SELECT doc_id, concat_ws(' ', doc_id, file) FROM removed))
    GROUP BY word HAVING bool_and(list_contains(?, doc_id))"""


def erase_mentions(catalog: Catalog, going: list[Document]) -> None:
    """Erase people's work on these documents, and take the words that only they have out of questions and evaluations."""
    workspace, doc_ids = catalog.workspace, {document.doc_id for document in going}
    words = {row["word"] for row in catalog.rows(_OWN_WORDS, [list(doc_ids)])} - STOPWORDS if going else set()

    def redact(text: str) -> str:
        return _WORD.sub(lambda word: PURGED if word[0].lower() in words else word[0], text)

    checked_revision(catalog)  # erasing raises the revision, which would hide that a ledger is too old
    with workspace.committing(), open_ledger(workspace) as ledger:
        ledger.erase(doc_ids)
        blank_audit(ledger, doc_ids, redact)
        for report in all_feedback(ledger):
            typed = [report.question, report.given, report.right_value, report.note, *dict(report.asking).values()]
            text = " ".join(str(part) for part in typed if part)
            could_see = any(row.status == "removed" or report.grants.admits(row) for row in going)
            if doc_ids.intersection(report.doc_ids) or (could_see and redact(text) != text):
                delete_feedback(ledger, report.number)
    _redact_evaluations(workspace, redact)


def _redact_evaluations(workspace: Workspace, redact: Callable[[str], str]) -> None:
    for evaluation in load_evaluations(workspace):
        questions = [
            question.model_copy(
                update={name: redact(getattr(question, name)) for name in ("question", "expected", "given")}
                | {"errors": {name: redact(error) for name, error in question.errors.items()}}
            )
            for question in evaluation.questions
        ]
        save_evaluation(evaluation.model_copy(update={"questions": questions}), workspace)


def erase_traces(writer: Writer, gone: list[Document]) -> None:
    """Erase whatever the workspace still holds of documents that the committed catalog does not have."""
    from rag_assets.workers.run_history import erase_runs  # Dagster is slow to import

    workspace = writer.workspace
    # Dropped rows stay in a patched file's free blocks.
    commit(workspace, LibraryState.committed(workspace), whole=True)
    with Catalog(workspace) as catalog:
        live = {version: document.entries for version, document in catalog.live.items()}
        prune(workspace, writer.index, set(live), at_once=[folder.name for folder in workspace.versions.glob("*/")])
        erase_runs(catalog, gone)
    if workspace.settings.weaviate_url:
        shutil.rmtree(workspace.embedded_index, ignore_errors=True)  # left from before Weaviate was set
    else:
        rebuild_embedded_index(workspace, list(live))
    forget_replies(workspace)
    marks = [workspace.uncommitted / document.doc_id for document in gone]
    for path in (*marks, *workspace.home.glob(f"*{SET_ASIDE}"), workspace.home / TAKEN_OVER_FILE):
        path.unlink(missing_ok=True)
    (workspace.home / "workers.log").write_bytes(b"")
    with closing(sqlite3.connect(workspace.ledger, timeout=60)) as ledger:
        ledger.execute("VACUUM")
