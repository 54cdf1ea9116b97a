"""The page that answers questions, and the page that shows a single passage in its report."""

import os
import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from faultbook.web.evidence import evidence_for
from faultbook.web.rendering import OpenLibrary, Snapshot, page_parts, render
from faultbook.web.streaming import start
from rag_assets.commit.state import source_path
from rag_query.answers import Answer, Citation
from rag_query.cases.case import cases_of
from rag_query.filters import filters_of
from rag_query.formatting import about_line, as_markdown
from rag_query.progress import OnStep
from rag_store.catalog.reader import Catalog
from rag_store.errors import FaultbookError, UsageError
from rag_store.team_records import Asking

router = APIRouter()


class _Outcome(NamedTuple):
    """An answer with its evidence, or the problem that prevented one."""

    answer: Answer | None = None
    problem: str | None = None
    evidence: Sequence[object] = ()


@router.get("/")
def ask(
    request: Request,
    library: OpenLibrary,
    catalog: Snapshot,
    q: str = "",
    case: str = "",
    client: str = "",
    doc: str = "",
    first: str = "",
    last: str = "",
    scope: Annotated[list[str] | None, Query()] = None,
    previous: str = "",
) -> Response:
    """Render the question form and, if `q` is given, the answer with its evidence.

    An LLM takes a while, so with one the page is sent as it grows, and lists each step until the answer follows.
    """

    def outcome(on_step: OnStep | None) -> _Outcome:
        try:
            filters = filters_of(doc, case, client, first, last, None)
            answer = library.ask(
                q, filters, explain=True, scope=scope or [], previous=previous or None, on_step=on_step
            )
        except FaultbookError as error:
            if not on_step and not isinstance(error, UsageError):  # while the status can still say so
                raise
            return _Outcome(problem=str(error))
        evidence = evidence_for(answer.citations or answer.closest, latest := library.snapshot())
        return _Outcome(_with_missing_files(answer, latest), evidence=evidence)

    live = list(catalog.live.values())
    values: dict[str, Any] = {
        "asked": {"q": q, "case": case, "client": client, "doc": doc, "first": first, "last": last},
        "documents": [(document.doc_id, document.file) for document in live],
        "cases": sorted({(document.case_key, document.case_key) for document in live if document.case_key}),
        "clients": sorted({(document.client_id, document.client_id) for document in live if document.client_id}),
        "case_names": {case.key: case.name for case in cases_of(live)},
        "scope": scope or [],
        "asking": Asking(
            doc=doc,
            case=case,
            client=client,
            date_from=first,
            date_to=last,
            scope=scope or [],
            previous=previous or None,
        ).model_dump(),
        "split_at_citations": _split_at_citations,
        "about_line": about_line,
        "as_markdown": as_markdown,
    }
    if q.strip() and library.workspace.settings.llm_model:
        steps, result = start(outcome)
        parts = page_parts(request, "ask.html", steps=steps, outcome=result.result, **values)
        return StreamingResponse(parts, media_type="text/html")
    finished = outcome(None) if q.strip() else _Outcome()
    return render(request, "ask.html", 400 if finished.problem else 200, steps=None, outcome=lambda: finished, **values)


def _with_missing_files(answer: Answer, catalog: Catalog) -> Answer:
    """Return the answer with a note on each cited file that is no longer in its folder."""
    cited = {citation.doc_id for citation in answer.citations}
    notes = [
        f"{row.file} is not in its folder any more, so this is from the stored copy."
        for row in catalog.live.values()
        if row.doc_id in cited and not row.attached_to and not os.path.lexists(source_path(row, catalog.roots))
    ]
    return answer.model_copy(update={"notes": [*answer.notes, *notes]})


def _split_at_citations(answer: Answer) -> list[tuple[str, int | None]]:
    """Return the answer's text in pieces, each with the number of the citation that follows it, or None.

    A report's own "[12]" stays text.
    """
    pieces: list[tuple[str, int | None]] = []
    rest = answer.answer
    has_marks = answer.agent == "summary" or answer.llm or rest.endswith("]")
    for number in range(1, len(answer.citations) + 1) if has_marks else ():
        if mark := re.search(rf"(?<=\S)\[{number}\]|^\[{number}\]", rest):
            pieces.append((rest[: mark.start()], number))
            rest = rest[mark.end() :]
    return [*pieces, (rest, None)]


@router.get("/passage")
def passage(
    request: Request,
    catalog: Snapshot,
    chunk: str,
    start: int = 0,
    end: int = 1_000_000,
    quote: str = "",
    length: int = 0,
) -> Response:
    """Render a chunk with its text marked from `start` to `end`, or for `length` characters from where `quote` is."""
    for stored_chunk in catalog.passages([chunk]):
        if quote and quote in stored_chunk.text:
            start = stored_chunk.text.index(quote)
            end = start + length
        source_fields = stored_chunk.model_dump(include={"file", "doc_id", "chunk_id"})
        citations = [
            Citation(**source_fields, page=span.page, locator=span.locator, quote=marked_text)
            for span in stored_chunk.spans
            if (marked_text := stored_chunk.text[max(start, span.start) : min(end, span.end)].strip())
        ]
        locator = citations[0].locator if citations else stored_chunk.locator
        evidence = evidence_for(citations, catalog)
        return render(request, "passage.html", file=stored_chunk.file, locator=locator, evidence=evidence)
    raise HTTPException(404, "There is no such passage; its document may have changed.")
