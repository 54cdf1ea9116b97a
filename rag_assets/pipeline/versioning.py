"""Version ids: a hash of a file's bytes and of everything that shapes what is made from them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version as installed_version

from rag_store.language.vocabulary import load_vocabulary
from rag_store.models.embedder import local_embedder
from rag_store.models.runtime import describe, prepare, weights_version
from rag_store.models.signature import Role
from rag_store.settings import DEFAULT_EMBEDDER, Settings


@dataclass(frozen=True)
class StageVersion:
    """The version of a stage's own code, and the installed packages whose releases can change its output."""

    number: int
    packages: tuple[str, ...] = ()


# Raise a stage's number with any change to its output: every document is then read again at its next ingest.
# A test compares each stage's output on the sample reports with what was recorded for this number.
STAGE_VERSIONS = {
    "source_file": StageVersion(1),
    "parsed_document": StageVersion(
        3,
        (
            "pymupdf",
            "pymupdf-layout",
            "camelot-py",
            "rapidocr",
            "markdown-it-py",
            "chardet",
            "openpyxl",
            "python-pptx",
            "extract-msg",
        ),
    ),
    "tables": StageVersion(3, ("pint",)),
    "figures": StageVersion(1, ("pymupdf",)),
    "chunks": StageVersion(4, ("snowballstemmer", "pint")),
    "case_facts": StageVersion(4, ("snowballstemmer",)),
    "indexed_chunks": StageVersion(2, ("snowballstemmer",)),
}
_SHAPING_SETTINGS = {"embedder", "case_id_patterns", "client_id_patterns", "date_order"}
_package_version = cache(installed_version)


def code_version(stage: str) -> str:
    """Return the stage's declared version, which is also its asset's `code_version` in Dagster."""
    return str(STAGE_VERSIONS[stage].number)


def models_of(stage: str, settings: Settings) -> dict[Role, str]:
    """Return the names of the models that the stage uses."""
    # Chunks are measured in the default embedder's tokens, whichever embedder is set.
    used: dict[str, dict[Role, str]] = {
        "chunks": {"embedder": DEFAULT_EMBEDDER},
        "case_facts": {
            "embedder": DEFAULT_EMBEDDER,
            "reader": settings.reader,
            "witness": settings.witness,
            "nli": settings.nli,
        },
        "indexed_chunks": {"embedder": local_embedder(settings)},
    }
    return used.get(stage, {})


def tool_versions(stage: str, settings: Settings) -> dict[str, str]:
    """Return the version of each package and model that the stage uses, by name. A missing model is downloaded."""
    models = {name: weights_version(role, name, settings) for role, name in models_of(stage, settings).items()}
    return {package: _package_version(package) for package in STAGE_VERSIONS[stage].packages} | models


def hub_revisions(stage: str, settings: Settings) -> dict[str, str]:
    """Return the hub's commit of each model that the stage uses. It shapes no version, as it changes with a README too."""
    revisions = {name: describe(role, name, settings).revision for role, name in models_of(stage, settings).items()}
    return {f"{name} revision": revision for name, revision in revisions.items() if revision}


def recipe(settings: Settings) -> str:
    """Return a hash of what shapes a version besides the file: stages, packages, models, settings and vocabulary."""
    prepare({model for stage in STAGE_VERSIONS for model in models_of(stage, settings).items()}, settings)
    stages = {stage: [code_version(stage), tool_versions(stage, settings)] for stage in STAGE_VERSIONS}
    vocabulary = load_vocabulary(settings.vocabulary_file)
    terms = f"{vocabulary.mode_of_term} {vocabulary.part_pattern.pattern}"
    return _digest(json.dumps(stages), settings.model_dump_json(include=_SHAPING_SETTINGS), terms)


def version_id(sha256: str, suffix: str, recipe_id: str, rebuilds: int = 0, twin: int = 0) -> str:
    """Return the id of the version that a recipe makes from a file.

    `rebuilds` counts forced rebuilds. Each gets a new id, so that the version which answers is never written over.
    `twin` does the same for another client's copy of the file.
    """
    return _digest(sha256, suffix.lower(), recipe_id, *[str(rebuilds)] * (rebuilds > 0), *[f"twin {twin}"] * (twin > 0))


def version_without(version: str, page: int) -> str:
    """Return the id of the same version with one unreadable page left out."""
    return _digest(version, f"without page {page}")


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
