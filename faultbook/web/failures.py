"""The overview of incident types, and the passages behind each count."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Request, Response

from faultbook.web.rendering import Snapshot, paged, render
from rag_query.citations import span_at
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import Document

router = APIRouter(prefix="/failures")

By = Literal["case", "client", "year"]
_GROUPS: dict[By, Callable[[Document], str]] = {
    "case": lambda one: one.case_key or one.file,
    "client": lambda one: one.client_id or "No client",
    "year": lambda one: str(one.incident_date.year) if one.incident_date else "No date",
}


@router.get("")
def overview(request: Request, catalog: Snapshot, by: By = "case", page: int = 1) -> Response:
    query = "SELECT version, mode, count(*) AS n FROM (SELECT version, unnest(incident_types) AS mode FROM chunks WHERE matter = 'body') GROUP BY ALL ORDER BY mode"
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    cases = defaultdict(set)
    for row in catalog.rows(query):
        document = catalog.live[row["version"]]
        counts[_GROUPS[by](document)][row["mode"]] += row["n"]
        cases[row["mode"]].add(_GROUPS["case"](document))
    totals = Counter({mode: len(own) for mode, own in cases.items()}).most_common()
    titles = {_GROUPS["case"](one): one.title for one in catalog.live.values()} if by == "case" else {}
    return render(
        request, "failures.html", by=by, totals=totals, titles=titles, listed=paged(sorted(counts.items()), page)
    )


@router.get("/passages")
def passages(
    request: Request, catalog: Snapshot, mode: str, by: By = "case", group: str = "", page: int = 1
) -> Response:
    versions = {version for version, one in catalog.live.items() if group in ("", _GROUPS[by](one))}
    query = "SELECT chunk_id, version FROM chunks WHERE matter = 'body' AND list_contains(incident_types, ?) ORDER BY file, ordinal"
    listed = paged([row["chunk_id"] for row in catalog.rows(query, [mode]) if row["version"] in versions], page)
    vocabulary, found = load_vocabulary(catalog.workspace.settings.vocabulary_file), []
    for passage in catalog.passages(listed.shown):
        naming = (one.sentence for one in vocabulary.mentions(passage.text) if one.mode == mode and not one.denied)
        sentence = next(naming, passage.summary)
        start = max(0, passage.text.find(sentence))
        found.append((passage, span_at(passage, start), sentence, start))
    return render(request, "mentions.html", mode=mode, group=group, listed=listed, found=found)
