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
    "case": lambda document: document.case_key or document.file,
    "client": lambda document: document.client_id or "No client",
    "year": lambda document: str(document.incident_date.year) if document.incident_date else "No date",
}


@router.get("")
def overview(request: Request, catalog: Snapshot, by: By = "case", page: int = 1) -> Response:
    """Render how many passages name each failure mode, by case, client or year."""
    query = "SELECT version, mode, count(*) AS n FROM (SELECT version, unnest(incident_types) AS mode FROM chunks WHERE matter = 'body') GROUP BY ALL ORDER BY mode"
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    cases = defaultdict(set)
    for row in catalog.rows(query):
        document = catalog.live[row["version"]]
        counts[_GROUPS[by](document)][row["mode"]] += row["n"]
        cases[row["mode"]].add(_GROUPS["case"](document))
    totals = Counter({mode: len(case_keys) for mode, case_keys in cases.items()}).most_common()
    titles = {_GROUPS["case"](document): document.title for document in catalog.live.values()} if by == "case" else {}
    return render(
        request, "failures.html", by=by, totals=totals, titles=titles, listed=paged(sorted(counts.items()), page)
    )


@router.get("/passages")
def passages(
    request: Request, catalog: Snapshot, mode: str, by: By = "case", group: str = "", page: int = 1
) -> Response:
    """Render the passages that name a failure mode, in one group or in all."""
    versions = {version for version, document in catalog.live.items() if group in ("", _GROUPS[by](document))}
    query = "SELECT chunk_id, version FROM chunks WHERE matter = 'body' AND list_contains(incident_types, ?) ORDER BY file, ordinal"
    listed = paged([row["chunk_id"] for row in catalog.rows(query, [mode]) if row["version"] in versions], page)
    vocabulary, rows = load_vocabulary(catalog.workspace.settings.vocabulary_file), []
    for passage in catalog.passages(listed.shown):
        naming_sentences = (
            mention.sentence
            for mention in vocabulary.mentions(passage.text)
            if mention.mode == mode and not mention.denied
        )
        sentence = next(naming_sentences, passage.summary)
        start = max(0, passage.text.find(sentence))
        rows.append((passage, span_at(passage, start), sentence, start))
    return render(request, "mentions.html", mode=mode, group=group, listed=listed, found=rows)
