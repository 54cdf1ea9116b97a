"""The file types that a comparison, a brief and the register can be written as."""

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TypeVar

from rag_query.cases.brief import Brief
from rag_query.cases.comparison import Comparison
from rag_query.cases.export.text import to_csv, to_markdown
from rag_query.cases.register import Register
from rag_store.errors import UsageError

T = TypeVar("T")


def exporter_for(name: str) -> Callable[[Comparison], bytes]:
    """Return the function that turns a comparison into bytes for this file name's extension, or raise UsageError."""
    from rag_query.cases.export.office import to_docx, to_xlsx

    return _by_suffix(name, {".xlsx": to_xlsx, ".docx": to_docx, ".csv": to_csv, ".md": to_markdown})


def brief_exporter_for(name: str) -> Callable[[Brief], bytes]:
    """Return the same for a brief."""
    from rag_query.cases.export import briefs

    return _by_suffix(name, {".docx": briefs.to_docx, ".pdf": briefs.to_pdf, ".md": briefs.to_markdown})


def register_exporter_for(name: str) -> Callable[[Register], bytes]:
    """Return the same for the register of recommendations."""
    from rag_query.cases.export.office import register_to_xlsx

    return _by_suffix(name, {".xlsx": register_to_xlsx})


def _by_suffix(name: str, exporters: Mapping[str, T]) -> T:
    if (suffix := PurePath(name).suffix.lower()) not in exporters:
        raise UsageError(f"{name} must end in one of {', '.join(exporters)}.")
    return exporters[suffix]
