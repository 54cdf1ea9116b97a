"""The file types that a comparison can be written as."""

from collections.abc import Callable
from pathlib import PurePath

from rag_query.cases.comparison import Comparison
from rag_query.cases.export.text import to_csv, to_markdown
from rag_store.errors import UsageError


def exporter_for(name: str) -> Callable[[Comparison], bytes]:
    """Return the function that turns a comparison into bytes for this file name's extension, or raise UsageError."""
    from rag_query.cases.export.office import to_docx, to_xlsx

    exporters = {".xlsx": to_xlsx, ".docx": to_docx, ".csv": to_csv, ".md": to_markdown}
    if (suffix := PurePath(name).suffix.lower()) not in exporters:
        raise UsageError(f"{name} must end in one of {', '.join(exporters)}.")
    return exporters[suffix]
