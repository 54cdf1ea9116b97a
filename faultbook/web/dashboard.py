"""The data-quality dashboard."""

from collections import Counter, defaultdict

from fastapi import APIRouter, Request, Response

from faultbook.web.charts import bars, trend
from faultbook.web.rendering import FolderSurvey, OpenLibrary, Snapshot, paged, render
from rag_assets.keeping.concerns import attention
from rag_store.catalog.reader import Catalog
from rag_store.records import ADVICE
from rag_store.workspace.evaluations import Evaluation

router = APIRouter()

MAX_LISTED = 25
MAX_TREND_POINTS = 60
BIN_TOKENS = 50
TARGET_TOKENS = range(250, 500)


@router.get("/quality")
def quality(
    request: Request,
    library: OpenLibrary,
    catalog: Snapshot,
    survey: FolderSurvey,
    page: int = 1,
    concerns_page: int = 1,
) -> Response:
    """Render the dashboard of what needs attention, checks, chunk sizes and evaluation scores."""
    documents, concerns = catalog.documents, attention(library, dismissed=True, survey=survey)
    results = defaultdict(list)
    for check in (check for document in documents for check in document.checks):
        results[check.name].append(check.passed)
    history, evaluations = _measure_history(catalog), library.evaluations()
    worst_first = sorted(
        (document for document in documents if document.checks),
        key=lambda document: (-len(document.concerns), sum(check.passed for check in document.checks)),
    )
    coverage = [
        (check.value or 0, document, check)
        for document in documents
        for check in document.checks
        if check.name == "coverage"
    ]
    return render(
        request,
        "quality.html",
        statuses=Counter(document.status for document in documents),
        checks=[
            (name, sum(passes), len(passes), trend(history[f"pass_rate_{name}"]))
            for name, passes in sorted(results.items(), key=lambda pair: pair[0] in ADVICE)
        ],
        advice=ADVICE,
        commits=len(history["documents"]),
        by_document=paged(worst_first, page, MAX_LISTED),
        histogram=bars([(str(low), count, f"{count:,}", low in TARGET_TOKENS) for low, count in _histogram(catalog)]),
        coverage=sorted(coverage, key=lambda row: row[0])[:5],
        scanned=catalog.rows(
            "SELECT doc_id, file, list(page ORDER BY page) AS pages FROM pages WHERE ocr GROUP BY ALL ORDER BY count(*) DESC, file"
        ),
        concerns=paged([concern for concern in concerns if not concern.dismissed], concerns_page, MAX_LISTED),
        dismissed=[concern for concern in concerns if concern.dismissed],
        most=MAX_LISTED,
        evaluation=evaluations[-1] if evaluations else None,
        score_trends=_score_trends(evaluations),
    )


def _measure_history(catalog: Catalog) -> dict[str, list[float]]:
    """Return each quality measure's values at the latest commits, oldest first."""
    query = "SELECT name, list(value ORDER BY rowid)[-?::INT:] AS own FROM quality GROUP BY name"
    return defaultdict(list, {row["name"]: row["own"] for row in catalog.rows_since(2, query, [MAX_TREND_POINTS])})


def _histogram(catalog: Catalog) -> list[tuple[int, int]]:
    """Return (lowest token count, number of text chunks) for each bin, including the empty ones."""
    query = f"SELECT tokens // {BIN_TOKENS} * {BIN_TOKENS} AS low, count(*) AS n FROM chunks WHERE table_id IS NULL AND figure_id IS NULL GROUP BY low"
    counts = {row["low"]: row["n"] for row in catalog.rows(query)}
    return [(low, counts.get(low, 0)) for low in range(0, max([550, *counts]) + 1, BIN_TOKENS)]


def _score_trends(evaluations: list[Evaluation]) -> dict[str, str]:
    """Return a trend line for each metric, over the evaluations with the same questions and judge as the latest."""
    comparable = [
        evaluation
        for evaluation in evaluations
        if (evaluation.digest, evaluation.judge_model) == (evaluations[-1].digest, evaluations[-1].judge_model)
    ]
    values: dict[str, list[float]] = defaultdict(list)
    for score in (score for evaluation in comparable[-MAX_TREND_POINTS:] for score in evaluation.scores):
        values[score.name] += [] if score.value is None else [score.value]
    return {name: trend(series) for name, series in values.items()}
