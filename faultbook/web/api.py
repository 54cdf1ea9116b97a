"""The JSON API."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from faultbook import tools
from faultbook.web.rendering import FolderSurvey, OpenLibrary
from faultbook.web.streaming import start
from rag_assets.keeping import concerns
from rag_assets.keeping.survey import Pending
from rag_query.answers import Answer, Context
from rag_query.cases.brief import Brief
from rag_query.cases.comparison import Comparison
from rag_query.cases.precedents import Precedents
from rag_query.cases.record import CaseRecord
from rag_query.cases.register import Register
from rag_query.cases.timeline import Timeline
from rag_query.formatting import jsonable
from rag_store.errors import FaultbookError
from rag_store.records import Correction, Document, PlacedTable

router = APIRouter(prefix="/api")


@router.post("/ask", description=tools.ask.__doc__)
def ask(library: OpenLibrary, given: tools.Ask) -> Answer:
    return tools.ask(library, given)


@router.post("/ask/steps")
def ask_with_steps(library: OpenLibrary, given: tools.Ask) -> StreamingResponse:
    """Answers as /api/ask does, in JSON lines: {"step"} as each step of an LLM begins, and then {"answer"} or {"detail"}."""
    steps, result = start(partial(tools.ask, library, given))

    def lines() -> Iterator[object]:
        yield from ({"step": step} for step in steps)
        try:
            yield {"answer": jsonable(result.result())}
        except FaultbookError as error:
            yield {"detail": str(error)}

    return StreamingResponse((f"{json.dumps(line)}\n" for line in lines()), media_type="application/x-ndjson")


@router.post("/search", description=tools.search.__doc__)
def search(library: OpenLibrary, given: tools.Search) -> list[Context]:
    return tools.search(library, given)


@router.get("/documents", description=tools.documents.__doc__)
def documents(library: OpenLibrary, given: Annotated[tools.OfDocument, Query()]) -> list[Document]:
    return tools.documents(library, given)


@router.get("/tables", description=tools.tables.__doc__)
def tables(library: OpenLibrary, given: Annotated[tools.OfDocument, Query()]) -> list[PlacedTable]:
    return tools.tables(library, given)


@router.post("/sql", description=tools.sql.__doc__)
def sql(library: OpenLibrary, given: tools.Sql) -> tools.Rows:
    return tools.sql(library, given)


@router.post("/precedents", description=tools.precedents.__doc__)
def precedents(library: OpenLibrary, given: tools.Like) -> Precedents:
    return tools.precedents(library, given)


@router.post("/compare", description=tools.compare.__doc__)
def compare(library: OpenLibrary, given: tools.Compare) -> Comparison:
    library.audit("viewed", f"comparison of {', '.join(given.cases)}")
    return tools.compare(library, given)


@router.get("/timeline", description=tools.timeline.__doc__)
def timeline(library: OpenLibrary, given: Annotated[tools.OfCase, Query()]) -> Timeline:
    return tools.timeline(library, given)


@router.get("/facts", description=tools.facts.__doc__)
def facts(library: OpenLibrary, given: Annotated[tools.OfDocument, Query()]) -> list[CaseRecord]:
    return tools.facts(library, given)


@router.get("/brief", description=tools.brief.__doc__)
def brief(library: OpenLibrary, given: Annotated[tools.OfCase, Query()]) -> Brief:
    return tools.brief(library, given)


@router.get("/recommendations", description=tools.recommendations.__doc__)
def recommendations(library: OpenLibrary, given: Annotated[tools.OfRegister, Query()]) -> Register:
    return tools.recommendations(library, given)


@router.get("/corrections", description=tools.corrections.__doc__)
def corrections(library: OpenLibrary, given: Annotated[tools.OfDocument, Query()]) -> list[Correction]:
    return tools.corrections(library, given)


@router.get("/attention", description=tools.attention.__doc__)
def attention(library: OpenLibrary, survey: FolderSurvey, dismissed: bool = False) -> list[concerns.Concern]:
    return concerns.attention(library, dismissed=dismissed, survey=survey)


@router.get("/progress")
def progress(survey: FolderSurvey) -> list[Pending]:
    """Lists the files that are waiting, being read, or about to leave."""
    return survey.pending
