"""The data-quality dashboard."""

import re
from collections import Counter, defaultdict

from fastapi import APIRouter, Request, Response

from faultbook.web.charts import bars, trend
from faultbook.web.rendering import Snapshot, paged, render
from rag_store.catalog.reader import Catalog
from rag_store.records import Document
from rag_store.workspace.evaluations import Evaluation, kept

router = APIRouter()

MOST_LISTED = 25
MOST_POINTS = 60
BIN_TOKENS = 50
BAND = range(250, 500)
_ADVICE = {
    r"password|locked": "Save a copy without the password, in its place.",
    r"the setting \w+": "Raise that setting, or split the file.",
    r"LibreOffice": "Install LibreOffice, or save it as DOCX.",
    r"min_pages": "Ingest it without --strict, if so short a report is wanted.",
    r"not been read": "Nothing yet; the next batch reads it.",
    r"cannot be opened": "Let the user that runs Faultbook read it.",
    r"crashed|unexpected": "Ingest it again; if it fails again, print it to a new PDF.",
}


@router.get("/quality")
def quality(request: Request, catalog: Snapshot, page: int = 1) -> Response:
    documents = catalog.documents
    results = defaultdict(list)
    for check in (check for document in documents for check in document.checks):
        results[check.name].append(check.passed)
    past, evaluations = _past(catalog), kept(catalog.workspace)
    worst_first = sorted(
        (one for one in documents if one.checks),
        key=lambda one: sum(check.passed for check in one.checks) / len(one.checks),
    )
    coverage = [(check.value or 0, one, check) for one in documents for check in one.checks if check.name == "coverage"]
    return render(
        request,
        "quality.html",
        statuses=Counter(document.status for document in documents),
        checks=[(name, sum(own), len(own), trend(past[f"pass_rate_{name}"])) for name, own in results.items()],
        commits=len(past["documents"]),
        by_document=paged(worst_first, page, MOST_LISTED),
        histogram=bars([(str(low), count, f"{count:,}", low in BAND) for low, count in _histogram(catalog)]),
        coverage=sorted(coverage, key=lambda one: one[0])[:5],
        scanned=catalog.rows(
            "SELECT doc_id, file, list(page ORDER BY page) AS pages FROM pages WHERE ocr GROUP BY ALL ORDER BY count(*) DESC, file"
        ),
        weak=catalog.rows(
            "SELECT doc_id, file, label, locator, pages, problems FROM tables WHERE len(problems) > 0 ORDER BY file, ordinal"
        ),
        failed=[(one, _advice(one)) for one in documents if one.status in ("failed", "blocked")],
        most=MOST_LISTED,
        evaluation=evaluations[-1] if evaluations else None,
        score_trends=_score_trends(evaluations),
    )


def _past(catalog: Catalog) -> dict[str, list[float]]:
    query = "SELECT name, list(value ORDER BY rowid)[-?::INT:] AS own FROM quality GROUP BY name"
    return defaultdict(list, {row["name"]: row["own"] for row in catalog.rows_since(2, query, [MOST_POINTS])})


def _histogram(catalog: Catalog) -> list[tuple[int, int]]:
    query = f"SELECT tokens // {BIN_TOKENS} * {BIN_TOKENS} AS low, count(*) AS n FROM chunks WHERE table_id IS NULL AND figure_id IS NULL GROUP BY low"
    counts = {row["low"]: row["n"] for row in catalog.rows(query)}
    return [(low, counts.get(low, 0)) for low in range(0, max([550, *counts]) + 1, BIN_TOKENS)]


def _advice(document: Document) -> str:
    fitting = (advice for pattern, advice in _ADVICE.items() if re.search(pattern, document.reason or ""))
    return next(fitting, "Replace it with a sound copy, or take it out with faultbook remove.")


def _score_trends(evaluations: list[Evaluation]) -> dict[str, str]:
    """Over the runs of the latest one's questions and judge."""
    like = [
        one
        for one in evaluations
        if (one.digest, one.judge_model) == (evaluations[-1].digest, evaluations[-1].judge_model)
    ]
    values: dict[str, list[float]] = defaultdict(list)
    for score in (score for one in like[-MOST_POINTS:] for score in one.scores):
        values[score.name] += [] if score.value is None else [score.value]
    return {name: trend(own) for name, own in values.items()}
