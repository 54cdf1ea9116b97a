"""The per-document asset checks, and our check records as Dagster's results and back."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from rag_assets.pipeline.stages import Done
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
        "coverage": "Each page's words and numbers are in the chunks.",
        "mean_tokens": "Text chunks average 250-500 tokens.",
        "summary_share": "Summaries are about 5% of the text.",
        "max_tokens": "No chunk is over 800 tokens. Blocks.",
        "anchors": "Every chunk has its page or locator, a summary and keywords. Blocks.",
        "structure": "The report has headings, a timeline, units and figure captions.",
        "case_fields": "The incident date can be read only one way.",
    },
    "indexed_chunks": {"index_complete": "The index holds exactly this version's chunks. Blocks."},
}


def specs_for(asset: str) -> list[dg.AssetCheckSpec]:
    """All are declared blocking; a result blocks only if its severity is ERROR."""
    return [
        dg.AssetCheckSpec(name, asset=asset, description=description, blocking=True, partitions_def=DOCUMENTS)
        for name, description in _CHECKS.get(asset, {}).items()
    ]


def to_result(done: Done, version: str, lineage: dict[str, Any]) -> dg.MaterializeResult[Any]:
    results = [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=check.passed,
            severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
            description=check.detail,
            metadata={"pages": dg.MetadataValue.json(check.pages), "value": check.value},
        )
        for check in done.checks
    ]
    return dg.MaterializeResult(
        metadata={"version": version, **done.facts, **lineage},
        check_results=results,
        data_version=dg.DataVersion(version),
    )


def from_evaluation(evaluation: dg.AssetCheckEvaluation) -> Check:
    return Check(
        name=evaluation.check_name,
        passed=evaluation.passed,
        detail=evaluation.description or "",
        blocking=evaluation.severity == dg.AssetCheckSeverity.ERROR,
        **{name: entry.value for name, entry in evaluation.metadata.items()},
    )


@contextmanager
def explained() -> Iterator[None]:
    """Gives an expected failure its plain cause, in Dagster's UI and for the batch."""
    try:
        yield
    except (FaultbookError, OSError) as error:
        is_no_room = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise dg.Failure(
            str(error), metadata={"stops_batch": is_no_room or isinstance(error, IndexUnavailable)}
        ) from error
