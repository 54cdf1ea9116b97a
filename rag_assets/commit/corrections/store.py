"""Reading and writing corrections.json, the one file of a workspace that no ingest can make again."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from rag_store.errors import FaultbookError
from rag_store.files.atomic import write_file
from rag_store.records import Correction
from rag_store.workspace import Workspace

_CORRECTION_LIST = TypeAdapter(list[Correction])


def _path(workspace: Workspace) -> Path:
    return workspace.home / "corrections.json"


def load_corrections(workspace: Workspace) -> list[Correction]:
    """Return the stored corrections, or an empty list if there is no file. Raise FaultbookError if it is damaged."""
    path = _path(workspace)
    try:
        return _CORRECTION_LIST.validate_json(path.read_bytes()) if path.exists() else []
    except ValidationError as error:
        raise FaultbookError(f"{path} is damaged ({error.errors()[0]['msg']}); restore it from a backup.") from error


def store_corrections(workspace: Workspace, corrections: list[Correction]) -> None:
    """Write the corrections if they differ from the stored ones, leaving out the fields that each commit derives."""
    if corrections != load_corrections(workspace):
        derived = {"__all__": {"in_use", "review"}}
        write_file(
            _path(workspace), _CORRECTION_LIST.dump_json(corrections, indent=1, exclude=derived, exclude_none=False)
        )
