"""The per-document asset checks, and conversion between our check records and Dagster's results."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from rag_assets.pipeline.stages import StageResult
from rag_store.errors import FaultbookError, IndexUnavailable
from rag_store.records import Check

DOCUMENTS = dg.DynamicPartitionsDefinition(name="documents")

_CHECKS = {
    "parsed_document": {
        "min_pages": "At least 10 pages. Blocks with --strict.",
        "page_text": "Every page has text or was read by OCR. Blocks if there is no text at all.",
    },
    "tables": {"table_quality": "No table is mostly empty, has fused values or has numbers that read two ways."},
    "chunks": {
        "coverage": "Nothing in the file is unread, and each page's words and numbers are in the chunks.",
        "mean_tokens": "Text chunks average 250-500 tokens.",
        "summary_share": "Summaries are about 5% of the text.",
        "max_tokens": "No chunk is over 800 tokens. Blocks.",
        "anchors": "Every chunk has its page or locator, a summary and keywords. Blocks.",
        "structure": "The report has headings, a timeline, units and figure captions.",
        "case_fields": "The incident date can be read only one way.",
    },
    "indexed_chunks": {"index_complete": "The index holds exactly this version's chunks. Blocks."},
}


def check_specs_for(asset: str) -> list[dg.AssetCheckSpec]:
    """Return an asset's check specs. All are declared blocking, but a result blocks only if its severity is ERROR."""
    return [
        dg.AssetCheckSpec(name, asset=asset, description=description, blocking=True, partitions_def=DOCUMENTS)
        for name, description in _CHECKS.get(asset, {}).items()
    ]


def to_materialize_result(
    stage_result: StageResult, version: str, lineage: dict[str, Any]
) -> dg.MaterializeResult[Any]:
    """Return a stage's result as Dagster's, with its checks, and with the version and lineage as metadata."""
    check_results = [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=check.passed,
            severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
            description=check.detail,
            metadata={"pages": dg.MetadataValue.json(check.pages), "value": check.value},
        )
        for check in stage_result.checks
    ]
    return dg.MaterializeResult(
        metadata={"version": version, **stage_result.facts, **lineage},
        check_results=check_results,
        data_version=dg.DataVersion(version),
    )


def check_from_evaluation(evaluation: dg.AssetCheckEvaluation) -> Check:
    """Return Dagster's evaluation of an asset check as our check record."""
    return Check(
        name=evaluation.check_name,
        passed=evaluation.passed,
        detail=evaluation.description or "",
        blocking=evaluation.severity == dg.AssetCheckSeverity.ERROR,
        **{name: entry.value for name, entry in evaluation.metadata.items()},
    )


@contextmanager
def expected_errors_as_failures() -> Iterator[None]:
    """Raise an expected error as a `dg.Failure`, so that Dagster's UI and the batch show its plain cause.

    The metadata `stops_batch` is true for a full disk or an unavailable index.
    """
    try:
        yield
    except (FaultbookError, OSError) as error:
        is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise dg.Failure(
            str(error), metadata={"stops_batch": is_disk_full or isinstance(error, IndexUnavailable)}
        ) from error
