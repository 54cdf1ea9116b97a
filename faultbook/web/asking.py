"""The page that answers questions, and the page that shows a single passage in its report."""

import re
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from faultbook.web.evidence import evidence_for
from faultbook.web.rendering import OpenLibrary, Snapshot, render
from rag_query.answers import Answer, Citation
from rag_query.cases.case import cases_of
from rag_query.filters import filters_of
from rag_query.formatting import about_line, as_markdown
from rag_store.errors import UsageError

router = APIRouter()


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
    """Render the question form and, if `q` is given, the answer with its evidence."""
    answer, problem = None, None
    if q.strip():
        try:
            answer = library.ask(
                q,
                filters_of(doc, case, client, first, last, None),
                explain=True,
                scope=scope or [],
                previous=previous or None,
            )
        except UsageError as error:
            problem = str(error)
    live = list(catalog.live.values())
    names = {case.key: case.name for case in cases_of(live)}
    return render(
        request,
        "ask.html",
        400 if problem else 200,
        asked={"q": q, "case": case, "client": client, "doc": doc, "first": first, "last": last},
        documents=[(document.doc_id, document.file) for document in live],
        cases=sorted({(document.case_key, document.case_key) for document in live if document.case_key}),
        clients=sorted({(document.client_id, document.client_id) for document in live if document.client_id}),
        problem=problem,
        active=[(key, names.get(key, key)) for key in (answer.scope if answer else scope or [])],
        answer=answer,
        pieces=_split_at_citations(answer) if answer else [],
        evidence=evidence_for(answer.citations or answer.closest, library.snapshot()) if answer else [],
        about=about_line(answer) if answer else "",
        markdown=as_markdown(answer) if answer else "",
    )


def _split_at_citations(answer: Answer) -> list[tuple[str, int | None]]:
    """Return the answer's text in pieces, each with the number of the citation that follows it, or None.

    A report's own "[12]" stays text.
    """
    pieces: list[tuple[str, int | None]] = []
    rest = answer.answer
    has_marks = answer.agent == "summary" or rest.endswith("]")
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
        return render(request, "passage.html", passage=stored_chunk, evidence=evidence_for(citations, catalog))
    raise HTTPException(404, "There is no such passage; its document may have changed.")
