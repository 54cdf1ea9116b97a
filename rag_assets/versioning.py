"""A version's id: a hash of the file's bytes and of the code and settings that shape what is made from them."""

import hashlib
from functools import cache
from pathlib import Path

from rag_store.settings import Settings
from rag_store.vocabulary import load_vocabulary

_PROJECT = Path(__file__).parent.parent
_SHAPING_CODE = [
    *(f"rag_assets/{package}/**/*.py" for package in ("reading", "tables", "chunking", "metadata", "facts")),
    *(
        f"rag_store/{name}.py"
        for name in (
            "text",
            "identifiers",
            "dates",
            "quantities",
            "units",
            "vocabulary",
            "encoding",
            "statements",
            "quotes",
        )
    ),
    *(f"rag_store/models/{name}.py" for name in ("embedder", "windows")),
]
_SHAPING_SETTINGS = {"embedder", "case_id_patterns", "client_id_patterns", "date_order"}


@cache
def code_version() -> str:
    """Taken from the source itself, so that no change to it can be forgotten."""
    paths = sorted(path for pattern in _SHAPING_CODE for path in _PROJECT.glob(pattern))
    return _digest(*(path.read_text("utf-8") for path in paths))


def recipe(settings: Settings) -> str:
    vocabulary = load_vocabulary(settings.vocabulary_file)
    terms = f"{vocabulary.mode_of_term} {vocabulary.part_pattern.pattern}"
    return _digest(code_version(), settings.model_dump_json(include=_SHAPING_SETTINGS), terms)


def version_id(sha256: str, suffix: str, recipe_id: str, rebuilds: int = 0) -> str:
    """A forced rebuild makes another version, so that the one that answers is never written over."""
    return _digest(sha256, suffix.lower(), recipe_id, *[str(rebuilds)] * (rebuilds > 0))


def version_without(version: str, page: int) -> str:
    return _digest(version, f"without page {page}")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
