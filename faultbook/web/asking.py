"""The page that answers, and the one that shows a single passage on its page."""

import re
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from faultbook.web.evidence import evidence_for
from faultbook.web.rendering import OpenLibrary, Snapshot, render
from rag_query.answers import Answer, Citation
from rag_query.cases.case import cases_of
from rag_query.filters import filters_of
from rag_query.formatting import as_markdown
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
) -> Response:
    answer, problem = None, None
    if q.strip():
        try:
            answer = library.ask(q, filters_of(doc, case, client, first, last, None), explain=True, scope=scope or [])
        except UsageError as error:
            problem = str(error)
    live = list(catalog.live.values())
    names = {case.key: case.name for case in cases_of(live)}
    return render(
        request,
        "ask.html",
        400 if problem else 200,
        asked={"q": q, "case": case, "client": client, "doc": doc, "first": first, "last": last},
        documents=[(one.doc_id, one.file) for one in live],
        cases=sorted({(one.case_key, one.case_key) for one in live if one.case_key}),
        clients=sorted({(one.client_id, one.client_id) for one in live if one.client_id}),
        problem=problem,
        active=[(key, names.get(key, key)) for key in (answer.scope if answer else scope or [])],
        answer=answer,
        pieces=_pieces(answer) if answer else [],
        evidence=evidence_for(answer.citations, library.snapshot()) if answer else [],
        markdown=as_markdown(answer) if answer else "",
    )


def _pieces(answer: Answer) -> list[tuple[str, int | None]]:
    """The answer's text, each piece with the citation that follows it. A report's own "[12]" stays text."""
    pieces: list[tuple[str, int | None]] = []
    rest = answer.answer
    is_marked = answer.agent == "summary" or rest.endswith("]")
    for number in range(1, len(answer.citations) + 1) if is_marked else ():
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
    """The characters from `start` to `end` are marked, or `length` of them from where `quote` stands."""
    for found in catalog.passages([chunk]):
        if quote and quote in found.text:
            start = found.text.index(quote)
            end = start + length
        own = found.model_dump(include={"file", "doc_id", "chunk_id"})
        citations = [
            Citation(**own, page=span.page, locator=span.locator, quote=words)
            for span in found.spans
            if (words := found.text[max(start, span.start) : min(end, span.end)].strip())
        ]
        return render(request, "passage.html", passage=found, evidence=evidence_for(citations, catalog))
    raise HTTPException(404, "There is no such passage; its document may have changed.")
