"""The one list of what needs attention, each with its cause, what to do, and where to look."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from rag_assets.commit.corrections.applying import NO_DOCUMENT
from rag_assets.commit.history import UNREAD
from rag_assets.keeping.lookout import Lookout, catalog_if_any
from rag_assets.keeping.survey import Survey
from rag_query.correction_notes import subject_of
from rag_query.library import Library
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.files.names import printable
from rag_store.language.text import counted
from rag_store.records import Document, Event, Record
from rag_store.team_records import require_role
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.ledger import open_ledger

Kind = Literal["source", "failed", "blocked", "sheet", "correction", "unread", "date", "table", "unsupported"]
_CHECK_NAME = re.compile(r"(?:^|(?<=; ))[a-z_]+: ")  # a blocked document's reason is "check: detail; check: detail"
_ADVICE_BY_REASON = {
    r"password|locked": "Replace it with a copy that is saved without the password.",
    r"the setting \w+": "Split the file, or have that setting raised.",
    r"LibreOffice": "Save it as DOCX and upload that, or have LibreOffice installed.",
    r"min_pages": "If so short a report is wanted, have the setting strict turned off. Otherwise remove it.",
    r"cannot be opened": "Let the user that runs Faultbook read it.",
    r"crashed|unexpected": "Try it again. If it fails again, print it to a new PDF and replace it.",
}
_BY_CHECK: dict[str, tuple[Kind, str]] = {
    "page_text": ("unread", "Look at the page. If its text matters, replace the file with a better copy."),
    "coverage": ("unread", "Look at what was left out. If it matters, save it as a file of its own and upload that."),
    "case_fields": ("date", "Correct the date under Facts."),
}


class Concern(Record):
    """One thing that needs attention. The fields after `advice` say where, as far as they apply.

    `key` changes with the file and the cause, so that a dismissal lapses then. `source` is a name for `remove`.
    """

    key: str
    kind: Kind
    subject: str
    cause: str
    advice: str
    doc_id: str | None = None
    page: int | None = None
    table_ordinal: int | None = None
    correction: int | None = None
    sheet: str | None = None
    source: str | None = None
    dismissed: bool = False

    @property
    def can_be_dismissed(self) -> bool:
        """Whether it may be left as it is. The rest go only by being put right."""
        return self.kind in ("unread", "date", "table", "unsupported")


def attention(library: Library, *, dismissed: bool = False, survey: Survey | None = None) -> list[Concern]:
    """Return what needs attention in the library and its source folders, gravest first. `dismissed` adds those that were."""
    catalog, survey = catalog_if_any(library), survey or Lookout(library).survey(library.grants)
    due = {entry.doc_id for entry in survey.pending}
    found = [*_of_folders(survey), *(_of_catalog(catalog) if catalog else ())]
    keys = _dismissed_keys(library) if found else set()
    marked = [concern.model_copy(update={"dismissed": concern.key in keys}) for concern in found]
    listed = [concern for concern in marked if concern.doc_id not in due and (dismissed or not concern.dismissed)]
    return sorted(listed, key=lambda concern: get_args(Kind).index(concern.kind))


def dismiss(library: Library, key: str, *, undo: bool = False, survey: Survey | None = None) -> Concern:
    """Accept a concern as it is, which takes it off the list until its file or cause changes, and return it."""
    require_role(library.person, "reviewer")
    concern = next((one for one in attention(library, dismissed=True, survey=survey) if one.key == key), None)
    if concern is None or not concern.can_be_dismissed:
        raise UsageError(f"There is nothing with the key {key!r} that can be left as it is.")
    with library.workspace.committing(), open_ledger(library.workspace) as ledger:
        ledger.set_dismissed(key, is_dismissed=not undo)
        subject = f"{'no longer: ' * undo}{concern.subject}: {concern.cause}"
        audit(ledger, name_of(library.person), "dismissed", subject, filter(None, [concern.doc_id]))
    return concern.model_copy(update={"dismissed": not undo})


def plain_reason(document: Document | Event) -> str:
    """Return why a document failed or was blocked, as a sentence without the names of checks."""
    return _as_sentence(_CHECK_NAME.sub("", document.reason or ""))


def sheet_key(path: Path) -> str:
    """Return the name by which a page asks for a cases.csv, so that no path comes from a request."""
    return _digest(printable(path))


def _of_folders(survey: Survey) -> Iterator[Concern]:
    for absence in survey.absences:
        still = counted(absence.documents, "document still answers", "documents still answer")
        cause = f"{absence.cause} {still} from the stored copy." if absence.documents else absence.cause
        advice = "Bring it back, and nothing more is needed." + " If it is gone for good, remove it." * bool(
            absence.name
        )
        yield _concern("source", printable(absence.path), cause, advice, source=absence.name)
    for path, cause in survey.sheet_problems:
        yield _concern("sheet", printable(path), cause, "Put the sheet right.", sheet=sheet_key(path))
    for path in survey.unsupported:
        cause = "A link to a folder is not followed." if path.is_dir() else "Files of this type are not read."
        yield _concern(
            "unsupported", printable(path), cause, "If it is a report, save it as PDF or DOCX and upload that."
        )


def _of_catalog(catalog: Catalog) -> Iterator[Concern]:
    for document in catalog.documents:
        yield from _of_document(document)
    query = "SELECT * FROM tables WHERE len(problems) > 0 ORDER BY file, ordinal"
    for table in catalog.rows(query):
        yield _concern(
            "table",
            f"{table['file']}, {table['label'] or table['locator']}",
            "; ".join(table["problems"]),
            "Compare it with the page, and correct the cells that are wrong.",
            catalog.live[table["version"]].sha256,
            doc_id=table["doc_id"],
            page=next(iter(table["pages"]), None),
            table_ordinal=table["ordinal"],
        )
    removed = {document.doc_id for document in catalog.removed}  # their corrections wait for them to be put back
    for entry in (entry for entry in catalog.corrections if entry.review and entry.doc_id not in removed):
        remedy = (
            "Attach it to a document"
            if entry.review == NO_DOCUMENT
            else "Confirm it"
            if entry.in_use
            else "Make it anew"
        )
        subject = f"{entry.file}, the correction of {subject_of(entry)}"
        yield _concern("correction", subject, entry.review or "", f"{remedy}, or undo it.", correction=entry.correction)


def _of_document(document: Document) -> Iterator[Concern]:
    if document.status == "indexed":
        for check in (check for check in document.concerns if check.name in _BY_CHECK):
            (kind, advice), page = _BY_CHECK[check.name], next(iter(check.pages), None)
            if kind != "date" or not document.incident_date:
                yield _concern(
                    kind, document.file, check.detail, advice, document.sha256, doc_id=document.doc_id, page=page
                )
    elif document.status in ("failed", "blocked") and document.reason != UNREAD:
        fitting = (advice for pattern, advice in _ADVICE_BY_REASON.items() if re.search(pattern, document.reason or ""))
        advice = next(fitting, "Replace it with a sound copy, or remove it.")
        kind = "failed" if document.status == "failed" else "blocked"
        yield _concern(kind, document.file, plain_reason(document), advice, doc_id=document.doc_id)


def _concern(kind: Kind, subject: str, cause: str, advice: str, sha256: str | None = None, **where: object) -> Concern:
    key = _digest(f"{kind} {sha256 or subject} {where.get('table_ordinal')} {where.get('correction')} {cause}")
    return Concern(key=key, kind=kind, subject=subject, cause=_as_sentence(cause), advice=advice, **where)


def _dismissed_keys(library: Library) -> set[str]:
    if not library.workspace.ledger.exists():
        return set()
    with open_ledger(library.workspace, to_write=False) as ledger:
        return ledger.dismissed()


def _as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}." if text else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
